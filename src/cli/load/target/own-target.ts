import { fork } from "node:child_process";
import { once } from "node:events";
import { awaitEnd } from "../../../server/children.ts";
import { packageFile } from "../../../server/package-files.ts";
import type { ZoneServerOptions } from "../../../server/zone/options.ts";
import { SkeinError } from "../../../shared/errors.ts";
import { type PackedError, unpackError } from "../../../shared/worker-contract.ts";
import type { Entry } from "../../dev/entry.ts";

export interface OwnTargetOrder {
  server: ZoneServerOptions;
  /** A page to serve, beside both a zone and a relay. */
  entry: Entry | undefined;
  isRelay: boolean;
}

export type OwnTargetAnswer = { url: string } | { error: PackedError };

const STOP_MS = 1500;

/** In a process of its own, so that the command's work does not count in its ticks. */
export async function startOwnTarget(
  order: OwnTargetOrder,
): Promise<{ url: string; close(): Promise<void> }> {
  // In a process group of its own, so that Ctrl-C does not stop it before the last reading.
  const child = fork(packageFile("dist/load-target.js"), { detached: true, stdio: ["ignore", 2, 2, "ipc"] });
  const exited = once(child, "exit");
  const close = async () => {
    if (child.connected) child.disconnect();
    await awaitEnd(child, exited, STOP_MS);
  };

  child.send(order);
  const [answer] = (await Promise.race([once(child, "message"), exited.then(() => [])])) as OwnTargetAnswer[];
  if (answer && "url" in answer) return { url: answer.url, close };
  await close();
  if (answer) throw unpackError(answer.error);
  throw new SkeinError(
    "listen-failed",
    "The target's process ended as it started.",
    "See its message above.",
  );
}
