// What `skein profile` and the scripts that it puts into a page agree on.

import type { RerunResult } from "../capture/rerun.ts";
import type { CallResult } from "../worker-contract.ts";

/** About ten minutes of a usual thread. Memory that is never written costs nothing. */
export const AGENT_RING_ENTRIES = 2 ** 20;

interface AgentStatus {
  hasDrawn: boolean;
  /** Those that have started so far, main included. */
  threads: string[];
  errors: string[];
}

/** The global `skeinAgent`. Tracing is on from before the page's first script. */
export interface Agent {
  status(): AgentStatus;
  /** The `Track`s between two times of the page's clock, as JSON. */
  tracks(from: number, to: number): string;
}

/** The global `skeinCapturer`, which is there only when a capture is wanted. */
export interface Capturer {
  /** Captures the next thread of this name from its start-up. */
  expect(thread: string): void;
  /** Of a thread that is running. `module` is the URL of `skein3d/profiler` as built with the page's own three.js, if there is one. */
  start(thread: string, module?: string): Promise<CallResult>;
  /** It gives the file's length. */
  stop(): Promise<CallResult>;
  /** A part of the file, in Base64. */
  read(start: number, end: number): string;
}

/** The global `skeinRerun`. It calls the global `skeinBeforeRerun` once the thread is ready. */
export type RerunInPage = (options: { realTime: boolean; hasOwnWorker: boolean }) => Promise<CallResult>;
export type RerunOutcome = { result: RerunResult; from: number; to: number };
