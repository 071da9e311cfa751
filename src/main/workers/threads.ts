// The page's workers, for whoever profiles them.

import type { Remote, transfer } from "comlink";
import type { WorkerShell } from "../../shared/worker-contract.ts";

/** A profiler that is bundled apart has a comlink of its own, so it must use this `mark` to transfer anything. */
export type ShellUse<Value> = (shell: Remote<WorkerShell>, mark: typeof transfer) => Promise<Value>;

export interface Thread {
  /** Several workers may have the same. */
  readonly name: string;
  /** Of its file, where that is known. */
  readonly url: string | undefined;
  useShell<Value>(use: ShellUse<Value>): Promise<Value>;
}

export interface ThreadWatcher {
  /** A new worker gets no call until this has settled, so nothing that it does is missed. */
  onStart?(thread: Thread): unknown;
  onEnd?(thread: Thread): void;
}

const shared = globalThis as Record<
  symbol,
  { threads: Set<Thread>; watchers: Set<ThreadWatcher> } | undefined
>;
const KEY = Symbol.for("skein.threads");
// Global, so that a profiler that is bundled apart from the game finds the same ones.
shared[KEY] ??= { threads: new Set(), watchers: new Set() };
const { threads, watchers } = shared[KEY];

export const runningThreads: ReadonlySet<Thread> = threads;

/** Of those that start and end from now on. Returns a function that stops watching. */
export function watchThreads(watcher: ThreadWatcher): () => void {
  watchers.add(watcher);
  return () => void watchers.delete(watcher);
}

export async function welcomeThread(thread: Thread): Promise<void> {
  threads.add(thread);
  // A profiler's trouble is not the game's.
  if (watchers.size > 0)
    await Promise.allSettled([...watchers].map(async (watcher) => watcher.onStart?.(thread)));
}

export function dismissThread(thread: Thread): void {
  if (threads.delete(thread)) for (const watcher of [...watchers]) watcher.onEnd?.(thread);
}
