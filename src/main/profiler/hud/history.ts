import { TraceReader } from "../../../shared/trace/trace-ring.ts";
import { between, endOf, GPU_TRACK, readEntries, type Track } from "../../../shared/trace/track.ts";
import type { TracedRing, Tracing } from "../tracing.ts";

/** The last seconds of every track. */
export class History {
  private readonly followed = new Map<TracedRing, { reader: TraceReader; track: Track }>();

  constructor(
    private readonly tracing: Tracing,
    private readonly keptMs: number,
  ) {}

  /** Reads what is new, and forgets what is old. */
  update(now: number): void {
    const { followed, tracing } = this;
    for (const ring of followed.keys()) if (!tracing.rings.has(ring)) followed.delete(ring);
    for (const ring of tracing.rings) {
      const { id, name, buffer } = ring;
      const { reader, track } = followed.get(ring) ?? {
        reader: new TraceReader(buffer),
        track: { id, name, entries: [] },
      };
      followed.set(ring, { reader, track });
      const entries = readEntries(reader, track.entries);
      const firstKept = entries.findIndex((entry) => endOf(entry) >= now - this.keptMs);
      entries.splice(0, firstKept < 0 ? entries.length : firstKept);
    }
  }

  /** A copy, of the tracks that have anything. The GPU's results are few and come late, so all of those stay. */
  since(time: number): Track[] {
    const tracks = [...this.followed.values()].map(({ track }) => track);
    return tracks
      .filter(({ entries }) => entries.length > 0)
      .map((track) => between(track, track.name === GPU_TRACK ? 0 : time, Infinity));
  }
}
