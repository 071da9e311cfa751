import { withRoom } from "../../../../shared/grow.ts";
import { STATE_FLOATS } from "../../../../shared/physics/engine.ts";
import { type Difference, MAX_BODIES_NAMED } from "../../../../shared/simulation/terms.ts";
import type { BodyTable } from "../body-table.ts";
import { HASH_START, hashFloats, hashWord } from "../hash.ts";
import type { IndexSet } from "../index-set.ts";

// A trace is what each step of one check changed: the step, the hash of all bodies, the module's hash and a
// count; then that many pairs of a handle and its new hash.
const ENTRY_HEAD = 4;
const TRACES_KEPT = 128;
const TRACE_BYTES_KEPT = 32 * 2 ** 20;

/** Hashes every step, at a cost for each body that moved, and remembers enough to say where two runs parted. */
export class Ledger {
  /** Plain data, which a snapshot holds as it is. */
  totals = blankTotals();
  private readonly changed: IndexSet;
  private trace = new Int32Array(1024);
  private traceLength = 0;
  private readonly traces = new Map<number, Int32Array>();

  constructor(private readonly bodies: BodyTable) {
    this.changed = bodies.watch();
  }

  /** The steps since the last check or restore. Good until the next step. */
  get openTrace(): Int32Array {
    return this.trace.subarray(0, this.traceLength);
  }

  traceOf(check: number): Int32Array | undefined {
    return this.traces.get(check);
  }

  restore(totals = blankTotals()): void {
    this.totals = totals;
    this.traceLength = 0;
  }

  /** After a restore that only undid the last step: the trace before that step still holds. */
  reopenTrace(length: number): void {
    this.traceLength = length;
  }

  record(step: number, moduleHash: number): void {
    const { bodies, changed, totals } = this;
    const { handles } = bodies.columns;
    totals.hashes = withRoom(totals.hashes, handles.length);
    totals.handles = withRoom(totals.handles, handles.length);
    const head = this.traceLength;
    const trace = withRoom(this.trace, head + ENTRY_HEAD + 2 * changed.size);
    let end = head + ENTRY_HEAD;
    for (let at = 0; at < changed.size; at++) {
      const index = changed.items[at]!;
      const handle = handles[index]!;
      const hash =
        handle && hashFloats(hashWord(HASH_START, handle), bodies.states, bodies.read(index), STATE_FLOATS);
      if (hash === totals.hashes[index]) continue;
      // A sum, so that a body at rest need not be read again.
      totals.sum = (totals.sum + hash - totals.hashes[index]!) | 0;
      trace[end++] = handle || totals.handles[index]!;
      trace[end++] = totals.hashes[index] = hash;
      totals.handles[index] = handle;
    }
    changed.clear();
    trace.set([step, totals.sum, moduleHash, (end - head - ENTRY_HEAD) / 2], head);
    this.trace = trace;
    this.traceLength = end;
    totals.chain = hashWord(hashWord(totals.chain, totals.sum), moduleHash);
  }

  /** The checksum of every step since the last check. */
  closeCheck(step: number): number {
    const { traces, totals } = this;
    traces.delete(step);
    traces.set(step, this.openTrace.slice());
    this.traceLength = 0;
    let bytes = [...traces.values()].reduce((total, trace) => total + trace.byteLength, 0);
    for (const [oldest, trace] of traces) {
      if (traces.size <= 4 || (traces.size <= TRACES_KEPT && bytes <= TRACE_BYTES_KEPT)) break;
      bytes -= trace.byteLength;
      traces.delete(oldest);
    }
    const checksum = totals.chain >>> 0;
    totals.chain = HASH_START;
    return checksum;
  }
}

function blankTotals() {
  return { sum: 0, chain: HASH_START, hashes: new Int32Array(0), handles: new Int32Array(0) };
}

/** Over the steps that both traces have. One may be another peer's, so nothing in it is trusted. */
export function firstDifference(ours: Int32Array, theirs: Int32Array): Difference | undefined {
  const others = entriesOf(theirs);
  for (const [step, own] of entriesOf(ours)) {
    const other = others.get(step);
    if (other === undefined || (own[1] === other[1] && own[2] === other[2])) continue;
    const [mine, yours] = [hashesIn(own), hashesIn(other)];
    const moved = own[1] === other[1] ? [] : [...new Set([...mine.keys(), ...yours.keys()])];
    const bodies = moved.filter((body) => mine.get(body) !== yours.get(body)).sort((a, b) => a - b);
    return { step, bodies: bodies.slice(0, MAX_BODIES_NAMED), state: own[2] !== other[2] };
  }
}

function entriesOf(trace: Int32Array): Map<number, Int32Array> {
  const entries = new Map<number, Int32Array>();
  for (let at = 0; at + ENTRY_HEAD <= trace.length && entries.size < 1000; ) {
    const end = at + ENTRY_HEAD + 2 * Math.max(0, trace[at + 3]!);
    entries.set(trace[at]!, trace.subarray(at, end));
    at = end;
  }
  return entries;
}

function hashesIn(entry: Int32Array): Map<number, number> {
  const hashes = new Map<number, number>();
  for (let at = ENTRY_HEAD; at + 1 < entry.length; at += 2) hashes.set(entry[at]!, entry[at + 1]!);
  return hashes;
}
