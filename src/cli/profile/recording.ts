import type { RerunResult } from "../../shared/capture/rerun.ts";
import type { Track } from "../../shared/trace/track.ts";
import type { CpuProfile } from "./cpu-profile.ts";

/** What a run gives, whether of a page or of a capture. */
export interface Recording {
  /** On the tracks' clock. */
  from: number;
  to: number;
  tracks: Track[];
  /** By the names of their tracks, and with source names. */
  profiles: Map<string, CpuProfile>;
  capture?: Uint8Array;
  rerun?: RerunResult;
}

export function onlyThread(recording: Recording, thread: string): Recording {
  return {
    ...recording,
    tracks: recording.tracks.filter(({ name }) => name === thread),
    profiles: new Map([...recording.profiles].filter(([name]) => name === thread)),
  };
}
