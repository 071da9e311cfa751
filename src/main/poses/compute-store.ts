// WebGPU: the ring's bytes go to the GPU untouched, and a compute pass scatters them to their slots.

import { atomicLoad, atomicMax, atomicStore, Fn, If, instanceIndex, uint, uniform } from "three/tsl";
import type { ComputeNode, Node, WebGPURenderer } from "three/webgpu";
import { NO_KIND } from "../../shared/channel/header.ts";
import { RECORD_BYTES, RECORD_WORDS } from "../../shared/channel/record.ts";
import { PAGE_SHIFT, PAGE_SLOTS } from "../../shared/channel/segment.ts";
import { SkeinError } from "../../shared/errors.ts";
import { withRoom } from "../../shared/grow.ts";
import { deviceOf } from "../gpu/internals.ts";
import { StorageBuffer } from "../gpu/storage-buffer.ts";
import { STATE_QUADS, STATE_WORDS } from "./blend-layout.ts";
import type { FrameUniforms } from "./motion.ts";
import { blendInto, recordQuads, type SlotQuads, slotQuads } from "./motion-nodes.ts";
import { slotOf } from "./record-nodes.ts";
import { KindInstances, PoseStore } from "./store.ts";

const STATE_BYTES = 4 * STATE_WORDS;
const FIRST_CAPACITY = 2 ** 14;
const LARGEST_INBOX = 2 ** 20;
const WORKGROUP = 64;

export class ComputeStore extends PoseStore<PagedInstances> {
  private readonly state: StorageBuffer<"uvec4">;
  /** For each slot, one more than the index of its last record in the inbox; else 0. */
  private readonly claims: StorageBuffer<"uint">;
  private readonly inbox: StorageBuffer<"uvec4">;
  private readonly count = uniform(0, "uint");
  private readonly snap = uniform(0, "uint");
  private readonly capacity = uniform(FIRST_CAPACITY, "uint");
  private readonly passes: ComputeNode[];
  private readonly workgroups = [0, 1, 1];
  private readonly slotLimit: number;

  constructor(
    private readonly renderer: WebGPURenderer,
    frame: FrameUniforms,
    onKindUsed: (kind: number) => void,
    private readonly report: (error: SkeinError) => void,
  ) {
    super(onKindUsed);
    const { maxBufferSize, maxStorageBufferBindingSize } = deviceOf(renderer).limits;
    const pageLimit = Math.min(maxBufferSize, maxStorageBufferBindingSize) / (STATE_BYTES * PAGE_SLOTS);
    this.slotLimit = Math.floor(pageLimit) * PAGE_SLOTS;
    this.state = new StorageBuffer(renderer, "uvec4", "skein state", FIRST_CAPACITY * STATE_BYTES);
    this.claims = new StorageBuffer(renderer, "uint", "skein claims", FIRST_CAPACITY * 4);
    this.inbox = new StorageBuffer(renderer, "uvec4", "skein inbox", FIRST_CAPACITY * RECORD_BYTES);
    this.passes = this.scatterPasses(frame);
  }

  override setPageKind(page: number, kind: number): void {
    const needed = (page + 1) * PAGE_SLOTS;
    if (needed > this.slotLimit) {
      if (kind !== NO_KIND) this.report(overGpuLimit(this.slotLimit));
      return;
    }
    if (needed > this.capacity.value) {
      const slots = Math.min(this.slotLimit, 2 ** Math.ceil(Math.log2(needed)));
      this.state.grow(slots * STATE_BYTES);
      this.claims.grow(slots * 4);
      this.capacity.value = slots;
    }
    super.setPageKind(page, kind);
  }

  write(words: Int32Array, first: number, count: number, snap: boolean): void {
    for (let done = 0; done < count; ) {
      if (this.count.value === LARGEST_INBOX) this.scatter();
      const used = this.count.value;
      const part = Math.min(count - done, LARGEST_INBOX - used);
      this.inbox.reserve((used + part) * RECORD_BYTES);
      this.inbox.write(used * RECORD_WORDS, words, (first + done) * RECORD_WORDS, part * RECORD_WORDS);
      this.count.value = used + part;
      this.snap.value = snap ? 1 : 0;
      done += part;
    }
  }

  flush(): void {
    if (this.count.value > 0) this.scatter();
    for (let i = 0; i < this.kinds.length; i++) this.kinds[i]!.flush();
  }

  override dispose(): void {
    super.dispose();
    for (const resource of [...this.passes, this.state, this.claims, this.inbox]) resource.dispose();
  }

  protected createInstances(): PagedInstances {
    return new PagedInstances(this.renderer, (slot) => this.quadsOf(slot));
  }

  private scatter(): void {
    this.workgroups[0] = Math.ceil(this.count.value / WORKGROUP);
    void this.renderer.compute(this.passes, this.workgroups);
    this.count.value = 0;
  }

  private stateQuad(slot: Node<"uint">, quad: number) {
    return this.state.node.element(slot.mul(uint(STATE_QUADS)).add(uint(quad)));
  }

  quadsOf(slot: Node<"uint">): SlotQuads {
    return slotQuads((quad) => this.stateQuad(slot, quad).toVar());
  }

  /**
   * A frame's inbox holds many batches, and so perhaps several records of one slot. Each record is a
   * whole state, so the first pass elects the last one, and only that one is applied by the second.
   */
  private scatterPasses(frame: FrameUniforms): ComputeNode[] {
    const claims = this.claims.node.toAtomic();
    const ticket = instanceIndex.add(uint(1));
    const incoming = () =>
      recordQuads((quad) =>
        this.inbox.node.element(instanceIndex.mul(uint(RECORD_WORDS / 4)).add(uint(quad))),
      );
    const forEachRecord = (name: string, body: (slot: Node<"uint">) => void) =>
      Fn(() => {
        const slot = slotOf(incoming()).toVar();
        If(instanceIndex.lessThan(this.count).and(slot.lessThan(this.capacity)), () => body(slot));
      })()
        .computeKernel([WORKGROUP])
        .setName(name);

    const elect = forEachRecord("skein elect", (slot) => {
      atomicMax(claims.element(slot), ticket);
    });
    const apply = forEachRecord("skein apply", (slot) => {
      If(atomicLoad(claims.element(slot)).equal(ticket), () => {
        atomicStore(claims.element(slot), uint(0));
        const record = incoming();
        const { offset, former } = blendInto(this.quadsOf(slot), record, frame, this.snap.equal(uint(1)));
        const next = { ...record, offset: offset.toVar(), former: former.toVar() };
        const stored = slotQuads((quad) => this.stateQuad(slot, quad));
        for (const name of Object.keys(stored) as (keyof SlotQuads)[]) stored[name].assign(next[name]);
      });
    });
    return [elect, apply];
  }
}

/** Finds each instance's slot through a list of the kind's pages. */
class PagedInstances extends KindInstances {
  private readonly pageList: StorageBuffer<"uint">;
  private staged = new Int32Array(64);
  private hasChanged = false;

  constructor(
    renderer: WebGPURenderer,
    private readonly quadsOf: (slot: Node<"uint">) => SlotQuads,
  ) {
    super();
    this.pageList = new StorageBuffer(renderer, "uint", "skein pages", this.staged.byteLength);
  }

  quads(): SlotQuads {
    const page = this.pageList.node.element(instanceIndex.shiftRight(uint(PAGE_SHIFT)));
    return this.quadsOf(
      page
        .shiftLeft(uint(PAGE_SHIFT))
        .add(instanceIndex.bitAnd(uint(PAGE_SLOTS - 1)))
        .toVar(),
    );
  }

  addPage(): void {
    this.hasChanged = true;
  }

  movePage(): void {
    this.hasChanged = true;
  }

  flush(): void {
    if (!this.hasChanged) return;
    this.hasChanged = false;
    this.staged = withRoom(this.staged, this.pages.length);
    this.pageList.reserve(this.staged.byteLength);
    this.staged.set(this.pages);
    this.pageList.write(0, this.staged, 0, this.pages.length);
  }

  dispose(): void {
    this.pageList.dispose();
  }
}

function overGpuLimit(slotLimit: number): SkeinError {
  return new SkeinError(
    "entity-limit",
    `This GPU's buffers hold ${slotLimit} entities, so the rest are not drawn.`,
    'Send fewer, or use the "webgl2" back end.',
  );
}
