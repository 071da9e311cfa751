import { clauseOf, SkeinError } from "../../../shared/errors.ts";
import type { LinkSettings, Transport, ZoneAddress } from "../../../shared/net-contract.ts";
import type { Link, NetHost } from "./host.ts";

/** A firewall that drops UDP gives no answer at all, so WebSocket joins the race after this long. */
const HEAD_START_MS = 3000;
const GIVE_UP_MS = 10_000;

/** Opens one link: WebTransport if it answers, else WebSocket. The other attempt is closed. */
export function dial(
  host: NetHost,
  address: ZoneAddress,
  { transport: choice, token, server }: LinkSettings,
): Promise<Link> {
  const waiting = transportsFor(host, address, choice, server);
  const open = new Set<Link>();
  const failures: SkeinError[] = [];

  return new Promise((resolve, reject) => {
    let isDecided = false;
    const timers = [host.after(HEAD_START_MS, tryNext), host.after(GIVE_UP_MS, giveUp)];
    tryNext();

    function tryNext(): void {
      const transport = waiting.shift();
      if (transport !== undefined) void attempt(transport);
    }

    async function attempt(transport: Transport): Promise<void> {
      let link: Link | undefined;
      try {
        link = host.dial(transport, address, token);
        open.add(link);
        await link.ready;
        decide(link);
      } catch (cause) {
        if (isDecided) return;
        if (link !== undefined) open.delete(link);
        failures.push(refusal(transport, address, server, cause));
        if (waiting.length > 0) tryNext();
        else if (open.size === 0) decide(undefined);
      }
    }

    function giveUp(): void {
      for (const link of open) failures.push(silence(link, server));
      decide(undefined);
    }

    function decide(winner: Link | undefined): void {
      if (isDecided) return;
      isDecided = true;
      for (const cancel of timers) cancel();
      for (const link of open) if (link !== winner) link.close();
      if (winner !== undefined) resolve(winner);
      else reject(combine(failures));
    }
  });
}

function transportsFor(
  host: NetHost,
  address: ZoneAddress,
  choice: Transport | "auto",
  server: string,
): Transport[] {
  const transports: Transport[] = [];
  if (choice !== "websocket" && address.webtransport && host.hasWebTransport) transports.push("webtransport");
  if (choice !== "webtransport" && address.websocket) transports.push("websocket");
  if (transports.length > 0) return transports;

  const lacksWebTransport = choice !== "websocket" && address.webtransport;
  throw new SkeinError(
    "connect-failed",
    lacksWebTransport
      ? `This browser has no WebTransport, and no WebSocket can stand in for ${address.webtransport}.`
      : `The ${server} ${address.name} offers no transport that the choice "${choice}" allows.`,
    `Give the ${server}'s ws:// or wss:// address as the "websocket" option, or connect through its /shards list.`,
  );
}

function refusal(transport: Transport, address: ZoneAddress, server: string, cause: unknown): SkeinError {
  if (transport === "websocket") {
    return new SkeinError(
      "connect-failed",
      `The WebSocket to ${address.websocket} did not open.`,
      `Check that the ${server} is running there; an https page needs wss://.`,
      { cause },
    );
  }
  // Browsers hide from scripts whether the certificate or the network was at fault.
  const suspect = address.certHash
    ? "the certificate hash is wrong or out of date"
    : "its certificate is not trusted and no certificate hash was given";
  return new SkeinError(
    "handshake-failed",
    `WebTransport to ${address.webtransport} failed (${clauseOf(cause)}): either ${suspect}, or no ${server} listens there.`,
    `Give the hash that the running ${server} printed, or connect through its /shards list, which always has the current one.`,
    { cause },
  );
}

function silence(link: Link, server: string): SkeinError {
  const protocol = link.transport === "webtransport" ? "UDP" : "TCP";
  return new SkeinError(
    "connect-failed",
    `${link.url} gave no answer in ${GIVE_UP_MS / 1000} seconds.`,
    `Check that the ${server} is running, and that no firewall drops ${protocol} to that port.`,
  );
}

function combine(failures: SkeinError[]): SkeinError {
  const [first, second] = failures as [SkeinError, SkeinError?];
  if (second === undefined) return first;
  return new SkeinError(first.code, `${first.problem} ${second.problem}`, first.fix, { cause: first.cause });
}
