import type { ChildProcess, ChildProcessWithoutNullStreams } from "node:child_process";

/** Returns a function that gives the last `characters` that `child` has written to standard error. */
export function keepStderr(child: ChildProcessWithoutNullStreams, characters: number): () => string {
  let kept = "";
  child.stderr.on("data", (text) => {
    kept = `${kept}${text}`.slice(-characters);
  });
  return () => kept.trim();
}

/** Waits for a child that has been asked to end, and kills it if that takes more than `graceMs`. */
export async function awaitEnd(child: ChildProcess, ended: Promise<unknown>, graceMs: number): Promise<void> {
  const deadline = setTimeout(() => child.kill("SIGKILL"), graceMs);
  await ended;
  clearTimeout(deadline);
}
