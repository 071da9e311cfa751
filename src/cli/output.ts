// Results go to standard output, and everything else to standard error.

import type { Endpoint } from "../server/zone/endpoint.ts";
import { type ErrorCode, messageOf, SkeinError } from "../shared/errors.ts";

export const EXIT_NO = 1;
export const EXIT_BAD_INPUT = 2;

const BAD_INPUT_CODES: ReadonlySet<ErrorCode> = new Set([
  "bad-argument",
  "bad-datagram",
  "bad-domain",
  "bad-file",
  "bad-record",
  "build-failed",
  "entity-limit",
  "level-too-large",
  "listen-failed",
  "nothing-walkable",
  "port-in-use",
  "unknown-version",
  "wrong-simulation",
]);

/** Prints a command's one result: as a line of JSON, or as the lines that `forPeople` gives. */
export function printResult<T>(
  result: T,
  json: boolean | undefined,
  forPeople: (result: T) => string[],
): void {
  console.log(json ? JSON.stringify(result) : forPeople(result).join("\n"));
}

/** Labels and values in two columns. */
export function labelled(rows: [label: string, value: string][]): string[] {
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map(([label, value]) => `  ${label.padEnd(width)}  ${value}`);
}

/** The ways to reach a zone or a relay, for `labelled`. */
export function addressRows({ url, certHash, websocket, shardsUrl }: Endpoint): [string, string][] {
  return [
    ["WebTransport", url === websocket ? "off" : url],
    ["Certificate", certHash ?? (websocket.startsWith("wss:") ? "from its files" : "none")],
    ["WebSocket", websocket],
    ["Discovery", shardsUrl],
  ];
}

/** Text from a file, a page or a server must not steer the terminal. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, " ");
}

export function printProgress(text: string): void {
  console.error(text);
}

export function printWarning(warning: string | Error): void {
  console.error(`warning: ${messageOf(warning)}`);
}

/** Prints one message, and returns the exit code. `SKEIN_DEBUG=1` adds the stack. */
export function printFailure(error: unknown): number {
  console.error(process.env.SKEIN_DEBUG ? error : `error: ${messageOf(error)}`);
  return error instanceof SkeinError && BAD_INPUT_CODES.has(error.code) ? EXIT_BAD_INPUT : EXIT_NO;
}
