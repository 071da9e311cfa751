/** How far a load has come. */
export interface ModelProgress {
  /** `parse` includes fetching the files that the model names; `prepare` is uploading and compiling. */
  stage: "download" | "parse" | "prepare";
  /** Of the whole load. It never falls, and ends at 1. */
  fraction: number;
  /** Fetched so far. */
  bytes: number;
}

/** `done` is the share of that stage. */
export type ProgressListener = (stage: ModelProgress["stage"], done: number, bytes?: number) => void;

/** The rest is compiling. */
const STAGES = { download: [0, 0.5], parse: [0.5, 0.75], prepare: [0.75, 0.9] } as const;

export function progressOf(onProgress: ((progress: ModelProgress) => void) | undefined) {
  const last: ModelProgress = { stage: "download", fraction: 0, bytes: 0 };
  function tell(next: Partial<ModelProgress>): void {
    try {
      onProgress?.({ ...Object.assign(last, next) });
    } catch (error) {
      // The work may be another load's too.
      reportError(error);
    }
  }
  const report: ProgressListener = (stage, done, bytes = last.bytes) => {
    const [from, to] = STAGES[stage];
    tell({ stage, bytes, fraction: Math.max(last.fraction, from + (to - from) * Math.min(1, done)) });
  };
  return { report, finish: () => tell({ stage: "prepare", fraction: 1 }) };
}
