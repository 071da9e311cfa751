import { SkeinError } from "../errors.ts";
import { withRoom } from "../grow.ts";
import { JOINT_TYPES } from "./check-joint.ts";
import { refusal } from "./check-values.ts";
import type { BodyType, JointType } from "./descriptions.ts";

// A handle is an index under a generation. An index whose generations are used up is never used again, so
// a stale handle can never name a newer body.
const INDEX_BITS = 20;
const INDEX_LIMIT = 1 << INDEX_BITS;
const LAST_GENERATION = 2 ** (31 - INDEX_BITS) - 1;

export const indexOf = (handle: number): number => handle & (INDEX_LIMIT - 1);
export const generationOf = (handle: number): number => handle >> INDEX_BITS;

export type HandleType = BodyType | "character" | JointType;
export const ANY_BODY = ["dynamic", "static", "kinematic", "sensor", "character"] as const;
const TYPES: readonly (HandleType | undefined)[] = [undefined, ...ANY_BODY, ...JOINT_TYPES];

const emptyTable = () => ({
  generations: new Int32Array(256),
  /** Indices of `TYPES`; 0 is free. */
  types: new Uint8Array(256),
  partCounts: new Int32Array(256),
  top: 0,
  free: [] as number[],
  bodyCount: 0,
  jointEnds: new Map<number, [number, number]>(),
  jointsOfBody: new Map<number, Set<number>>(),
});
export type HandleTable = ReturnType<typeof emptyTable>;

/** Hands out a world's handles, and knows which are live, so that a stale one never reaches an engine. */
export class Handles {
  private table = emptyTable();

  constructor(private readonly limit: number) {}

  get bodyCount(): number {
    return this.table.bodyCount;
  }

  /** Plain data, for a snapshot. */
  get state(): HandleTable {
    return this.table;
  }

  set state(table: HandleTable) {
    this.table = table;
  }

  typeOf(handle: number): HandleType | undefined {
    const { generations, types } = this.table;
    const index = indexOf(handle);
    return (generations[index]! << INDEX_BITS) + index === handle ? TYPES[types[index]!] : undefined;
  }

  partCount(body: number): number {
    return this.table.partCounts[indexOf(body)]!;
  }

  /** Throws unless `handle` is live and of one of the `allowed` types. */
  expect(call: string, handle: number, allowed: readonly HandleType[]): HandleType {
    const type = this.typeOf(handle);
    if (type === undefined) throw staleHandle(call, handle);
    if (allowed.includes(type)) return type;
    const noun = (JOINT_TYPES as string[]).includes(type) ? "joint" : "body";
    throw refusal(call, `${handle} is a ${type} ${noun}`, `This call takes: ${allowed.join(", ")}.`);
  }

  reserve(call: string, count: number): void {
    const { bodyCount, jointEnds, free, top } = this.table;
    const live = bodyCount + jointEnds.size;
    if (live + count <= this.limit && count <= free.length + INDEX_LIMIT - top) return;
    throw new SkeinError(
      "entity-limit",
      `${call}: the world holds ${live} bodies and joints, and ${count} more would pass its limit of ${this.limit}.`,
      "Remove some, or raise maxBodies.",
    );
  }

  /** The caller has called `reserve`. */
  takeBody(type: HandleType, partCount: number): number {
    const body = this.take(type);
    this.table.partCounts[indexOf(body)] = partCount;
    this.table.bodyCount++;
    return body;
  }

  takeJoint(type: JointType, a: number, b: number): number {
    const joint = this.take(type);
    const { jointEnds, jointsOfBody } = this.table;
    jointEnds.set(joint, [a, b]);
    for (const body of [a, b])
      jointsOfBody.set(body, (jointsOfBody.get(body) ?? new Set<number>()).add(joint));
    return joint;
  }

  /** A body takes its joints along. It does nothing for a handle that is gone already. */
  release(handle: number): void {
    if (this.typeOf(handle) === undefined) return;
    const { table } = this;
    const ends = table.jointEnds.get(handle);
    if (ends === undefined) {
      for (const joint of table.jointsOfBody.get(handle) ?? []) this.release(joint);
      table.jointsOfBody.delete(handle);
      table.bodyCount--;
    } else {
      for (const body of ends) table.jointsOfBody.get(body)!.delete(handle);
      table.jointEnds.delete(handle);
    }
    const index = indexOf(handle);
    table.types[index] = 0;
    if (table.generations[index]! < LAST_GENERATION) table.free.push(index);
  }

  private take(type: HandleType): number {
    const { table } = this;
    const index = table.free.pop() ?? table.top++;
    table.generations = withRoom(table.generations, table.top);
    table.types = withRoom(table.types, table.top);
    table.partCounts = withRoom(table.partCounts, table.top);
    table.types[index] = TYPES.indexOf(type);
    return (++table.generations[index]! << INDEX_BITS) + index;
  }
}

export function staleHandle(call: string, handle: unknown): SkeinError {
  return new SkeinError(
    "stale-handle",
    `${call}: ${String(handle)} is not a live handle of this world.`,
    "It may have been removed: ask world.has() first.",
  );
}
