// WebGL 2 has no compute: main applies records to its own copy, and uploads the ranges that changed.

import { instancedBufferAttribute } from "three/tsl";
import { InstancedInterleavedBuffer, type WebGPURenderer } from "three/webgpu";
import { RECORD_WORDS } from "../../shared/channel/record.ts";
import { PoseRow } from "../../shared/channel/row.ts";
import { PAGE_SHIFT, PAGE_SLOTS } from "../../shared/channel/segment.ts";
import { withRoom } from "../../shared/grow.ts";
import { glBufferOf, glOf } from "../gpu/internals.ts";
import { applyRecord } from "./blend.ts";
import { STATE_WORDS } from "./blend-layout.ts";
import type { FrameUniforms } from "./motion.ts";
import { type SlotQuads, slotQuads } from "./motion-nodes.ts";
import { KindInstances, PoseStore } from "./store.ts";

const PAGE_STATE_WORDS = PAGE_SLOTS * STATE_WORDS;
/** The unit of upload, in instances: small enough to follow scattered changes, large enough for few calls. */
const RUN_SHIFT = 6;
const RUN_WORDS = STATE_WORDS << RUN_SHIFT;
const RUNS_PER_PAGE = PAGE_SLOTS >> RUN_SHIFT;

export class AttributeStore extends PoseStore<AttributeInstances> {
  private readonly record = new PoseRow(new Int32Array(0));

  constructor(
    private readonly renderer: WebGPURenderer,
    private readonly frame: FrameUniforms,
    onKindUsed: (kind: number) => void,
  ) {
    super(onKindUsed);
  }

  write(words: Int32Array, first: number, count: number, snap: boolean): void {
    const { record, owners, positions, frame } = this;
    record.words = words;
    for (let i = first; i < first + count; i++) {
      record.at = i * RECORD_WORDS;
      const { slot } = record;
      const page = slot >> PAGE_SHIFT;
      const owner = owners[page];
      if (owner === undefined) continue;
      applyRecord(owner.edit((positions[page]! << PAGE_SHIFT) + (slot % PAGE_SLOTS)), record, frame, snap);
    }
  }

  flush(): void {
    for (let i = 0; i < this.kinds.length; i++) this.kinds[i]!.flush();
  }

  protected createInstances(): AttributeInstances {
    return new AttributeInstances(this.renderer);
  }
}

/** One kind's state as one interleaved, instanced vertex buffer. */
class AttributeInstances extends KindInstances {
  private row = new PoseRow(new Int32Array(PAGE_STATE_WORDS));
  private readonly data = new InstancedInterleavedBuffer(new Uint32Array(this.row.words.buffer), STATE_WORDS);
  private readonly nodes = slotQuads((quad) =>
    instancedBufferAttribute(this.data, "uvec4", STATE_WORDS, 4 * quad),
  );
  private dirtyRuns = new Uint8Array(RUNS_PER_PAGE);
  private isDirty = false;
  private hasGrown = false;

  constructor(private readonly renderer: WebGPURenderer) {
    super();
  }

  quads(): SlotQuads {
    return this.nodes;
  }

  edit(instance: number): PoseRow {
    this.dirtyRuns[instance >> RUN_SHIFT] = 1;
    this.isDirty = true;
    this.row.at = instance * STATE_WORDS;
    return this.row;
  }

  addPage(position: number): void {
    const words = withRoom(this.row.words, (position + 1) * PAGE_STATE_WORDS);
    if (words !== this.row.words) {
      this.row = new PoseRow(words);
      this.data.array = new Uint32Array(words.buffer);
      this.dirtyRuns = withRoom(this.dirtyRuns, Math.ceil(words.length / RUN_WORDS));
      this.hasGrown = true;
    }
    words.fill(0, position * PAGE_STATE_WORDS, (position + 1) * PAGE_STATE_WORDS);
    this.markPage(position);
  }

  movePage(from: number, to: number): void {
    this.row.words.copyWithin(to * PAGE_STATE_WORDS, from * PAGE_STATE_WORDS, (from + 1) * PAGE_STATE_WORDS);
    this.markPage(to);
  }

  flush(): void {
    if (!this.isDirty) return;
    const buffer = glBufferOf(this.renderer, this.data);
    if (buffer !== undefined) {
      const gl = glOf(this.renderer);
      // The copy target, because three.js tracks what is bound to the others.
      gl.bindBuffer(gl.COPY_WRITE_BUFFER, buffer);
      if (this.hasGrown) gl.bufferData(gl.COPY_WRITE_BUFFER, this.data.array, gl.DYNAMIC_DRAW);
      else this.uploadDirtyRuns(gl);
      gl.bindBuffer(gl.COPY_WRITE_BUFFER, null);
    }
    this.dirtyRuns.fill(0);
    this.isDirty = this.hasGrown = false;
  }

  dispose(): void {
    glOf(this.renderer).deleteBuffer(glBufferOf(this.renderer, this.data) ?? null);
  }

  private markPage(position: number): void {
    this.dirtyRuns.fill(1, position * RUNS_PER_PAGE, (position + 1) * RUNS_PER_PAGE);
    this.isDirty = true;
  }

  private uploadDirtyRuns(gl: WebGL2RenderingContext): void {
    const { dirtyRuns } = this;
    for (let start = dirtyRuns.indexOf(1); start !== -1; ) {
      let end = start + 1;
      while (end < dirtyRuns.length && dirtyRuns[end] === 1) end++;
      const from = start * RUN_WORDS;
      gl.bufferSubData(gl.COPY_WRITE_BUFFER, 4 * from, this.data.array, from, (end - start) * RUN_WORDS);
      start = dirtyRuns.indexOf(1, end);
    }
  }
}
