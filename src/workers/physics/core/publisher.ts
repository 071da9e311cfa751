import type { ChannelBuffer } from "../../../shared/channel/header.ts";
import { NO_SLOT } from "../../../shared/channel/id-index.ts";
import { isInWorld } from "../../../shared/channel/record.ts";
import type { Motion } from "../../../shared/channel/row.ts";
import { PoseWriter } from "../../../shared/channel/writer.ts";
import { withRoom } from "../../../shared/grow.ts";
import { STEP_MS } from "../../../shared/physics/contract.ts";
import { ROTATION_AT, SPIN_AT, VELOCITY_AT } from "../../../shared/physics/engine.ts";
import { getRotation, getVector, newRotation, newVector } from "../../../shared/physics/states.ts";
import { Span } from "../../../shared/trace/tracer.ts";
import { CLASS_SHIFT } from "./body-table.ts";
import { IndexSet } from "./index-set.ts";
import type { WorldCore } from "./world-core.ts";

const PUBLISH = new Span("publish");

/**
 * When a step that was `due` and `began` at those times, and is published `now`, should be on screen. The
 * picture trails by two steps; one that is slower than that must last until the next arrives.
 */
export function showingTime(due: number, began: number, now: number): number {
  return Math.max(due, now + (now - began) - 1.5 * STEP_MS);
}

/** Writes a world's bodies to a pose channel, as published-pose.ts describes. Only what changed costs it. */
export class Publisher {
  /** Turns the clock's time into the reader's. */
  clockOffset = 0;
  private readonly writer: PoseWriter;
  private readonly changed: IndexSet;
  private readonly jumped = new IndexSet();
  /** For each index, the body that the channel has, and its slot. */
  private shown = new Int32Array(0);
  private slots = new Int32Array(0);
  private readonly motion: Motion = { x: 0, y: 0, z: 0, vx: 0, vy: 0, vz: 0, ax: 0, ay: 0, az: 0 };
  private readonly rotation = newRotation();
  private readonly vector = newVector();

  constructor(
    private readonly core: WorldCore,
    maxBodies: number,
    announce: (buffer: ChannelBuffer) => void,
  ) {
    this.writer = new PoseWriter({ maxEntities: maxBodies, announce });
    this.changed = core.bodies.watch();
    core.bodies.jumped = this.jumped;
  }

  /** Without a `time`, it corrects the step that was published last. With `jumps`, nothing is blended. */
  publish(time?: number, jumps = false): void {
    const { writer, changed } = this;
    PUBLISH.begin();
    if (time !== undefined) writer.setTime(time + this.clockOffset);
    const { handles } = this.core.bodies.columns;
    this.shown = withRoom(this.shown, handles.length);
    this.slots = withRoom(this.slots, handles.length);
    // Removals come first, so that a full world can swap bodies.
    for (let at = 0; at < changed.size; at++) this.dropIfStale(changed.items[at]!);
    for (let at = 0; at < changed.size; at++) {
      const index = changed.items[at]!;
      if (handles[index] !== 0) this.write(index, jumps || this.jumped.has(index));
    }
    changed.clear();
    this.jumped.clear();
    writer.commit();
    PUBLISH.end();
  }

  private dropIfStale(index: number): void {
    const { handles, paints } = this.core.bodies.columns;
    const shown = this.shown[index]!;
    if (shown === 0) return;
    const slot = this.slots[index]!;
    if (shown === handles[index] && this.writer.peek(slot).kind === paints[index]! >>> CLASS_SHIFT) return;
    this.writer.remove(slot);
    this.shown[index] = 0;
    this.slots[index] = NO_SLOT;
  }

  private write(index: number, jumps: boolean): void {
    const { writer, motion, vector } = this;
    const { bodies, characters } = this.core;
    const { handles, paints, scales } = bodies.columns;
    if (this.shown[index] === 0) {
      this.shown[index] = handles[index]!;
      this.slots[index] = writer.spawn(handles[index]!, paints[index]! >>> CLASS_SHIFT);
    }
    const row = jumps ? writer.teleport(this.slots[index]!) : writer.edit(this.slots[index]!);
    const at = bodies.read(index);
    const { states } = bodies;
    motion.x = states[at]!;
    motion.y = states[at + 1]!;
    motion.z = states[at + 2]!;
    motion.vx = states[at + VELOCITY_AT]!;
    motion.vy = states[at + VELOCITY_AT + 1]!;
    motion.vz = states[at + VELOCITY_AT + 2]!;
    motion.ax = states[at + SPIN_AT]!;
    motion.ay = states[at + SPIN_AT + 1]!;
    motion.az = states[at + SPIN_AT + 2]!;
    // A body that has fallen out of the world stays where it was last seen.
    if (isInWorld(motion)) row.setMotion(motion);
    row.setRotation(getRotation(states, at + ROTATION_AT, this.rotation));
    row.setColor(paints[index]!);
    row.setScale(getVector(scales, 3 * index, vector));
    const walker = characters.walkers.size > 0 ? characters.walkers.get(index) : undefined;
    if (walker === undefined) return;
    vector.x = Number(walker.isGrounded);
    vector.y = vector.z = 0;
    row.setData(vector);
  }
}
