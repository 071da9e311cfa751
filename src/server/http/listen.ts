import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { checkInteger, messageOf, SkeinError } from "../../shared/errors.ts";

export const LOOPBACK = "127.0.0.1";

export async function listen(server: Server, port: number, host: string): Promise<AddressInfo> {
  checkInteger("The port", port, 0, 65535);
  // Node takes an empty host to mean every interface.
  if (!host)
    throw new SkeinError("bad-argument", "The host is empty.", `Give an address such as ${LOOPBACK}.`);
  try {
    await once(server.listen(port, host), "listening");
    return server.address() as AddressInfo;
  } catch (cause) {
    if ((cause as NodeJS.ErrnoException).code === "EADDRINUSE") throw portInUse("TCP", port, host);
    throw new SkeinError(
      "listen-failed",
      `Cannot listen on port ${port} of ${host} (${messageOf(cause)}).`,
      "Give one of this machine's addresses as the host, and a port above 1023.",
      { cause },
    );
  }
}

export function portInUse(protocol: "TCP" | "UDP", port: number, host: string): SkeinError {
  return new SkeinError(
    "port-in-use",
    `${protocol} port ${port} of ${host} is in use by another program.`,
    "Stop that program, or choose another port with --port (0 picks a free one).",
  );
}

/** Calls `start` with each port in turn until one is free. */
export async function onFirstFreePort<T>(ports: number[], start: (port: number) => Promise<T>): Promise<T> {
  for (const port of ports.slice(0, -1)) {
    try {
      return await start(port);
    } catch (error) {
      if (!(error instanceof SkeinError && error.code === "port-in-use")) throw error;
    }
  }
  return start(ports.at(-1)!);
}

export function isEveryInterface(address: string): boolean {
  return address === "0.0.0.0" || address === "::";
}

/** How a URL on this machine names a server that listens on `address`. */
export function urlHostname(address: string): string {
  if (isEveryInterface(address)) return LOOPBACK;
  return isIPv6(address) ? `[${address}]` : address;
}

export async function closeServer(server: Server): Promise<void> {
  const closed = new Promise((resolve) => server.close(resolve));
  server.closeAllConnections();
  await closed;
}
