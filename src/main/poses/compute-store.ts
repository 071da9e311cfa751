// WebGPU: the state is a storage buffer, and compute passes scatter records into it.

import { atomicLoad, atomicMax, atomicStore, Fn, If, instanceIndex, uint } from "three/tsl";
import type { ComputeNode, Node, WebGPURenderer } from "three/webgpu";
import { RECORD_BYTES, RECORD_WORDS } from "../../shared/channel/record.ts";
import { PAGE_SHIFT, PAGE_SLOTS } from "../../shared/channel/segment.ts";
import { deviceOf } from "../gpu/internals.ts";
import { StorageBuffer } from "../gpu/storage-buffer.ts";
import type { FrameUniforms } from "./motion.ts";
import { blendInto, type SlotQuads, STATE_QUADS, slotQuads } from "./motion-nodes.ts";
import { hasLook, isMotion, slotOf } from "./record-nodes.ts";
import { FIRST_CAPACITY, type PageList, PoseStore, type StoreListener } from "./store.ts";

const STATE_BYTES = 16 * STATE_QUADS;
const WORKGROUP = 64;

export class ComputeStore extends PoseStore {
  private readonly state: StorageBuffer<"uvec4">;
  /** For each slot, one more than the index of its last motion record in the inbox, then of its last with a look. */
  private readonly claims: StorageBuffer<"uint">;
  private readonly inbox: StorageBuffer<"uvec4">;
  private readonly passes: ComputeNode[];
  private readonly workgroups = [0, 1, 1];

  constructor(
    private readonly renderer: WebGPURenderer,
    frame: FrameUniforms,
    listener: StoreListener,
  ) {
    const { maxBufferSize, maxStorageBufferBindingSize } = deviceOf(renderer).limits;
    const pageLimit = Math.min(maxBufferSize, maxStorageBufferBindingSize) / (STATE_BYTES * PAGE_SLOTS);
    super(listener, Math.floor(pageLimit) * PAGE_SLOTS);
    this.state = new StorageBuffer(renderer, "uvec4", "skein state", FIRST_CAPACITY * STATE_BYTES);
    this.claims = new StorageBuffer(renderer, "uint", "skein claims", FIRST_CAPACITY * 8);
    this.inbox = new StorageBuffer(renderer, "uvec4", "skein inbox", FIRST_CAPACITY * RECORD_BYTES);
    this.passes = this.scatterPasses(frame);
  }

  quadsOf(slot: Node<"uint">): SlotQuads {
    return slotQuads((quad) => this.stateQuad(slot, quad).toVar());
  }

  override dispose(): void {
    super.dispose();
    for (const resource of [...this.passes, this.state, this.claims, this.inbox]) resource.dispose();
  }

  protected createPageList(): PageList {
    const numbers = new StorageBuffer(this.renderer, "uint", "skein pages", 256);
    return {
      page: numbers.node.element(instanceIndex.shiftRight(uint(PAGE_SHIFT))),
      upload(pages) {
        numbers.reserve(4 * pages.length);
        numbers.write(0, Int32Array.from(pages), 0, pages.length);
      },
      dispose: () => numbers.dispose(),
    };
  }

  protected grow(slots: number): void {
    this.state.grow(slots * STATE_BYTES);
    this.claims.grow(slots * 8);
  }

  protected upload(to: number, words: Int32Array, first: number, count: number): void {
    this.inbox.reserve((to + count) * RECORD_BYTES);
    this.inbox.write(to * RECORD_WORDS, words, first * RECORD_WORDS, count * RECORD_WORDS);
  }

  protected scatter(): void {
    this.workgroups[0] = Math.ceil(this.count.value / WORKGROUP);
    void this.renderer.compute(this.passes, this.workgroups);
  }

  private stateQuad(slot: Node<"uint">, quad: number) {
    return this.state.node.element(slot.mul(uint(STATE_QUADS)).add(uint(quad)));
  }

  /**
   * A frame's inbox holds many batches, and so perhaps several records of one slot. The first pass elects
   * the last motion and the last look, and only those are applied by the second.
   */
  private scatterPasses(frame: FrameUniforms): ComputeNode[] {
    const claims = this.claims.node.toAtomic();
    const motionClaim = (slot: Node<"uint">) => claims.element(slot.mul(uint(2)));
    const lookClaim = (slot: Node<"uint">) => claims.element(slot.mul(uint(2)).add(uint(1)));
    const quadOf = (record: Node<"uint">, quad: number) =>
      this.inbox.node.element(record.mul(uint(RECORD_WORDS / 4)).add(uint(quad)));
    const record = { place: quadOf(instanceIndex, 0), motion: quadOf(instanceIndex, 1) };
    // Also the index of the look record that follows.
    const ticket = instanceIndex.add(uint(1));

    const forEachMotion = (name: string, body: (slot: Node<"uint">) => void) =>
      Fn(() => {
        const slot = slotOf(record).toVar();
        If(instanceIndex.lessThan(this.count).and(isMotion(record)).and(slot.lessThan(this.capacity)), () =>
          body(slot),
        );
      })()
        .computeKernel([WORKGROUP])
        .setName(name);

    const elect = forEachMotion("skein elect", (slot) => {
      atomicMax(motionClaim(slot), ticket);
      If(hasLook(record), () => {
        atomicMax(lookClaim(slot), ticket);
      });
    });
    const apply = forEachMotion("skein apply", (slot) => {
      If(atomicLoad(motionClaim(slot)).equal(ticket), () => {
        const { offset, former } = blendInto(this.quadsOf(slot), record, frame, this.snap.equal(uint(1)));
        const stored = slotQuads((quad) => this.stateQuad(slot, quad));
        stored.offset.assign(offset);
        stored.former.assign(former);
        stored.place.assign(record.place);
        stored.motion.assign(record.motion);

        const look = atomicLoad(lookClaim(slot)).toVar();
        If(look.notEqual(uint(0)), () => {
          stored.shape.assign(quadOf(look, 0));
          stored.data.assign(quadOf(look, 1));
        });
        atomicStore(motionClaim(slot), uint(0));
        atomicStore(lookClaim(slot), uint(0));
      });
    });
    return [elect, apply];
  }
}
