// A snapshot may come from a file or another peer. The world trusts its books, so they are checked first: an index
// that names no body would trap the engine, and a wrong count could ask for any amount of memory.

import { isWhole } from "../../../../shared/is-whole.ts";
import { generationOf, type HandleTable, indexOf } from "../../../../shared/physics/handles.ts";
import type { Vec3 } from "../../../../shared/vectors.ts";
import type { Walker } from "../characters.ts";
import type { WorldCore } from "../world-core.ts";
import type { Ledger } from "./ledger.ts";

export interface SavedGame {
  core: ReturnType<WorldCore["save"]>;
  handles: HandleTable;
  totals: Ledger["totals"];
  random: Int32Array<ArrayBuffer>;
  stateSize: number;
  players: readonly number[];
  state: unknown;
}

/** Far beyond any size or speed that a world accepts, and far from overflowing a float when squared. */
const LARGEST_NUMBER = 1e9;
const MOST_TOUCHES = 2 ** 20;

const isCount = (value: number, most?: number) => isWhole(value, 0, most);
const isModest = (value: unknown) => typeof value === "number" && Math.abs(value) <= LARGEST_NUMBER;
const isVector = ({ x, y, z }: Vec3) => [x, y, z].every(isModest);
/** Unlike `every`, `findIndex` sees the holes of a sparse list. */
const isListOf = <Item>(list: readonly Item[], test: (item: Item) => boolean) =>
  Array.isArray(list) && list.findIndex((item) => !test(item)) === -1;
const isMapOf = <Key, Value>(map: Map<Key, Value>, test: (key: Key, value: Value) => boolean) =>
  map instanceof Map && [...map].every(([key, value]) => test(key, value));

/** Throws unless its parts are of the right kinds, and agree on which bodies and joints there are. */
export function checkSavedGame(saved: SavedGame): SavedGame {
  const { core, handles, totals, random, stateSize, players } = saved;
  const isSound =
    areArraysSound(saved) &&
    areHandlesSound(handles, core.columns) &&
    isCoreSound(core) &&
    [totals.sum, totals.chain].every(Number.isInteger) &&
    random.length === 4 &&
    isCount(stateSize) &&
    isListOf(players, isCount);
  if (!isSound) throw new RangeError("its parts do not agree");
  return saved;
}

/** Two that shared a buffer would write over each other. */
function areArraysSound({ core, handles, totals, random }: SavedGame): boolean {
  const { columns } = core;
  const words = [
    ...[columns.handles, columns.paints, core.awake, core.collisions.words],
    ...[handles.generations, handles.partCounts, totals.hashes, totals.handles, random],
  ];
  const buffers = [...words, columns.scales, handles.types].map(({ buffer }) => buffer);
  return (
    words.every((each) => each instanceof Int32Array) &&
    columns.scales instanceof Float32Array &&
    handles.types instanceof Uint8Array &&
    new Set(buffers).size === buffers.length
  );
}

function areHandlesSound(table: HandleTable, columns: SavedGame["core"]["columns"]): boolean {
  const { generations, types, partCounts, top, free, bodyCount, jointEnds, jointsOfBody } = table;
  const bodies = columns.handles;
  const isBody = (handle: number) => handle > 0 && bodies[indexOf(handle)] === handle;
  const isLive = (handle: number) =>
    indexOf(handle) < top &&
    types[indexOf(handle)]! > 0 &&
    generations[indexOf(handle)] === generationOf(handle);
  return (
    isCount(top, Math.min(generations.length, types.length, partCounts.length)) &&
    isCount(columns.top, Math.min(top, bodies.length)) &&
    bodies.every(
      (body, index) => body === 0 || (index < columns.top && indexOf(body) === index && isLive(body)),
    ) &&
    isMapOf(jointEnds, (joint, ends) => isLive(joint) && !isBody(joint) && isListOf(ends, isLive)) &&
    types.filter(Boolean).length === bodyCount + jointEnds.size &&
    isMapOf(
      jointsOfBody,
      (_, joints) => joints instanceof Set && [...joints].every((each) => jointEnds.has(each)),
    ) &&
    isListOf(free, (index) => isCount(index, top - 1) && types[index] === 0) &&
    new Set(free).size === free.length
  );
}

function isCoreSound(core: SavedGame["core"]): boolean {
  const { columns, awake, walkers, touches, collisions } = core;
  const isIndex = (index: number) => isCount(index, columns.top - 1);
  const hasBody = (index: number) => isIndex(index) && columns.handles[index] !== 0;
  return (
    isCount(core.steps, 2 ** 31) &&
    isModest(core.gravityY) &&
    isListOf(core.forces, (each) => typeof each === "number") &&
    isMapOf(core.joints, (index, joint) => isCount(index) && isCount(joint)) &&
    columns.scales.every(Number.isFinite) &&
    awake.every(isIndex) &&
    isMapOf(walkers, (index, walker) => hasBody(index) && isWalker(walker)) &&
    isMapOf(touches, (_, own) =>
      isMapOf(own, (key, count) => isCount(key) && isCount(count, MOST_TOUCHES)),
    ) &&
    collisions.words.length % 4 === 0 &&
    isCount(collisions.dropped)
  );
}

function isWalker({ spec, velocity, drift, ownMove = drift, jumpSpeed, footing }: Walker): boolean {
  const { radius, height, flatness, stepHeight, stickDistance, pushStrength, turnRate } = spec;
  return (
    [pushStrength, turnRate].every((rate) => typeof rate === "number" && rate >= 0) &&
    [velocity, drift, ownMove].every(isVector) &&
    [radius, height, flatness, stepHeight, stickDistance, jumpSpeed, footing].every(isModest)
  );
}
