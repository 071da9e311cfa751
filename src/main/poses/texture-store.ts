// WebGL 2: the state is a texture, and points scatter records into it. They land in order, so of a slot's
// records the last one wins.

import {
  Fn,
  instancedBufferAttribute,
  ivec2,
  screenCoordinate,
  texture,
  uint,
  vec2,
  vertexIndex,
} from "three/tsl";
import {
  InstancedBufferAttribute,
  type Node,
  type NodeMaterial,
  type Points,
  QuadMesh,
  type RenderTarget,
  type WebGPURenderer,
} from "three/webgpu";
import { RECORD_WORDS, SLOT_BITS } from "../../shared/channel/record.ts";
import { PAGE_SHIFT, PAGE_SLOTS } from "../../shared/channel/segment.ts";
import { glOf } from "../gpu/internals.ts";
import { pointPass, rawMaterial, renderInto, wordTarget } from "../gpu/point-pass.ts";
import { VertexBuffer } from "../gpu/vertex-buffer.ts";
import type { FrameUniforms } from "./motion.ts";
import { blendInto, QUAD_NAMES, type SlotQuads, STATE_QUADS, slotQuads } from "./motion-nodes.ts";
import { hasLook, isMotion, type Quad, slotOf } from "./record-nodes.ts";
import { FIRST_CAPACITY, type PageList, PoseStore, type StoreListener } from "./store.ts";

const BLEND_QUADS = 2;

/** A texture with a row for each page, and `quads` texels for each slot. */
class SlotTexture {
  target: RenderTarget;
  readonly node;

  constructor(readonly quads: number) {
    this.target = this.allocate(FIRST_CAPACITY);
    this.node = texture(this.target.texture);
  }

  allocate(slots: number): RenderTarget {
    return wordTarget(this.quads * PAGE_SLOTS, slots / PAGE_SLOTS);
  }

  replace(target: RenderTarget): void {
    this.target.dispose();
    this.target = target;
    this.node.value = target.texture;
  }

  texel(slot: Node<"uint">, quad: Node<"uint">): Node<"ivec2"> {
    const column = slot
      .bitAnd(uint(PAGE_SLOTS - 1))
      .mul(uint(this.quads))
      .add(quad);
    return ivec2(column.toInt(), slot.shiftRight(uint(PAGE_SHIFT)).toInt());
  }

  load(texel: Node<"ivec2">): Quad {
    return this.node.load(texel) as unknown as Quad;
  }
}

export class TextureStore extends PoseStore {
  private readonly state = new SlotTexture(STATE_QUADS);
  /** A pass cannot read the texture that it writes, so new blends wait here in between. */
  private readonly blends = new SlotTexture(BLEND_QUADS);
  private readonly inbox: VertexBuffer;
  private readonly blendPass: Points;
  private readonly applyPass: Points;
  private readonly copyPass: QuadMesh;

  constructor(
    private readonly renderer: WebGPURenderer,
    frame: FrameUniforms,
    listener: StoreListener,
  ) {
    const gl = glOf(renderer);
    super(listener, gl.getParameter(gl.MAX_TEXTURE_SIZE) * PAGE_SLOTS);
    this.inbox = new VertexBuffer(renderer, RECORD_WORDS, FIRST_CAPACITY);
    // Each instance reads its own record, and the next one in case that is its look.
    const quad = (index: number): Quad =>
      instancedBufferAttribute(this.inbox.data, "uvec4", RECORD_WORDS, 4 * index);
    const incoming = { place: quad(0), motion: quad(1), shape: quad(2), data: quad(3) };
    const slot = slotOf(incoming);
    const isLookPoint = vertexIndex
      .equal(uint(QUAD_NAMES.indexOf("shape")))
      .or(vertexIndex.equal(uint(QUAD_NAMES.indexOf("data"))));

    this.blendPass = this.scatterPass(this.blends, slot, isMotion(incoming), () => {
      const { offset, former } = blendInto(this.quadsOf(slot), incoming, frame, this.snap.equal(uint(1)));
      return [offset, former];
    });
    const isWritten = isMotion(incoming).and(hasLook(incoming).or(isLookPoint.not()));
    this.applyPass = this.scatterPass(this.state, slot, isWritten, () => {
      const blend = (index: number) => this.blends.load(this.blends.texel(slot, uint(index)));
      const next = { ...incoming, offset: blend(0), former: blend(1) };
      return QUAD_NAMES.map((name) => next[name]);
    });
    this.copyPass = new QuadMesh(rawMaterial(this.state.load(ivec2(screenCoordinate))));
    renderer.initRenderTarget(this.state.target);
  }

  quadsOf(slot: Node<"uint">): SlotQuads {
    return slotQuads((quad) => this.state.load(this.state.texel(slot, uint(quad))).toVar());
  }

  override dispose(): void {
    super.dispose();
    for (const { material } of [this.blendPass, this.applyPass, this.copyPass])
      (material as NodeMaterial).dispose();
    for (const resource of [
      this.blendPass.geometry,
      this.applyPass.geometry,
      this.state.target,
      this.blends.target,
      this.inbox,
    ])
      resource.dispose();
  }

  protected createPageList(): PageList {
    // One value serves a page's worth of instances.
    const numbers = new InstancedBufferAttribute(
      new Uint32Array(2 ** (SLOT_BITS - PAGE_SHIFT)),
      1,
      false,
      PAGE_SLOTS,
    );
    return {
      page: instancedBufferAttribute(numbers, "uint"),
      upload(pages) {
        numbers.array.set(pages);
        numbers.addUpdateRange(0, pages.length);
        numbers.needsUpdate = true;
      },
      dispose: () => numbers.dispose(),
    };
  }

  protected grow(slots: number): void {
    const larger = this.state.allocate(slots);
    // Only the old rows: a fetch beyond a texture's edge is undefined.
    larger.scissor.set(0, 0, larger.width, this.state.target.height);
    larger.scissorTest = true;
    renderInto(this.renderer, larger, this.copyPass, this.copyPass.camera);
    larger.scissorTest = false;
    this.state.replace(larger);
    this.blends.replace(this.blends.allocate(slots));
  }

  protected upload(to: number, words: Int32Array, first: number, count: number): void {
    this.inbox.write(to, words, first, count);
  }

  protected scatter(): void {
    this.blendPass.count = this.applyPass.count = this.count.value;
    renderInto(this.renderer, this.blends.target, this.blendPass);
    renderInto(this.renderer, this.state.target, this.applyPass);
  }

  /** Each record is an instance, with a point for each of the quads that it writes. */
  private scatterPass(
    into: SlotTexture,
    slot: Node<"uint">,
    isWritten: Node<"bool">,
    quads: () => Quad[],
  ): Points {
    const value = Fn(() =>
      quads().reduce((earlier, quad, index) => vertexIndex.equal(uint(index)).select(quad, earlier)),
    )();
    const size = vec2(into.quads * PAGE_SLOTS, this.capacity.toFloat().div(PAGE_SLOTS));
    // A point that must not be written lands outside, as does a slot past the GPU's limit.
    const texel = isWritten.select(into.texel(slot, vertexIndex), ivec2(-PAGE_SLOTS, 0));
    return pointPass(into.quads, { value, texel, size });
  }
}
