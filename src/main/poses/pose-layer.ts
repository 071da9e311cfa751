import { Group, type Mesh, Vector3, type WebGPURenderer } from "three/webgpu";
import { type ChannelBuffer, NO_KIND } from "../../shared/channel/header.ts";
import { PoseReader } from "../../shared/channel/reader.ts";
import { IDENTITY, RECORD_WORDS } from "../../shared/channel/record.ts";
import { PAGE_SLOTS } from "../../shared/channel/segment.ts";
import type { SkeinError } from "../../shared/errors.ts";
import { Emitter } from "../emitter.ts";
import { backendOf } from "../gpu/create-renderer.ts";
import { probe } from "../probe.ts";
import { type Appearance, defaultAppearance } from "./appearance.ts";
import { ComputeStore } from "./compute-store.ts";
import { Culler } from "./culler.ts";
import { DepthSort } from "./depth-sort.ts";
import { entitySources } from "./entity-nodes.ts";
import { centreKind } from "./kind-centre.ts";
import { KindDraw } from "./kind-draw.ts";
import { FrameUniforms, type MotionRule } from "./motion.ts";
import type { Pose } from "./pose.ts";
import type { FrameView } from "./sight.ts";
import type { PoseStore } from "./store.ts";
import { TextureStore } from "./texture-store.ts";

/** What a kind that is not culled may draw at full quality: two million triangles. */
const VERTEX_BUDGET = 6_000_000;

/** The page's end of one pose channel: it keeps the GPU's copy current, and draws each kind. */
export class PoseLayer extends Emitter<{ buffer: ChannelBuffer }> {
  readonly group = new Group();
  reader = new PoseReader();
  readonly frame: FrameUniforms;
  /** The camera's world position on the last frame. */
  readonly viewpoint = new Vector3();
  draws: readonly KindDraw[] = [];
  /** What another thread needs to read the table. */
  tableBuffers: ChannelBuffer[] = [];
  /** The channel keeps an id's 32 bits; this says how to show them. */
  hasSignedIds = false;
  /** A kind that is read from the table and never drawn. */
  hiddenKind: number | undefined;
  /** Stands in for the plain draining of each frame, to capture it or to rerun it. */
  drainInto: ((store: PoseStore) => void) | undefined;
  store!: PoseStore;
  private culler: Culler | undefined;
  private renderer!: WebGPURenderer;

  constructor(
    renderer: WebGPURenderer,
    rule: MotionRule,
    private readonly report: (error: SkeinError) => void,
  ) {
    super();
    this.frame = new FrameUniforms(rule);
    this.group.name = "Skein entities";
    this.useRenderer(renderer);
  }

  /** A second header is that of a writer that replaces a dead one. */
  attach(buffer: ChannelBuffer): void {
    if (buffer.role === "header" && this.tableBuffers.length > 0) this.forgetEntities();
    this.reader.attach(buffer);
    if (buffer.role === "ring") return;
    if (buffer.role === "index") this.tableBuffers = this.tableBuffers.filter(({ role }) => role !== "index");
    this.tableBuffers.push(buffer);
    this.emit("buffer", buffer);
  }

  setRule(rule: MotionRule): void {
    this.frame.setRule(rule);
  }

  draw(kind: number, appearance: Appearance): Mesh {
    const draw = new KindDraw(kind, appearance);
    this.draws.find((other) => other.kind === kind)?.dispose();
    this.draws = [...this.draws.filter((other) => other.kind !== kind), draw];
    this.connect(draw);
    this.group.add(draw.mesh);
    return draw.mesh;
  }

  /** Once a frame. */
  update(view: FrameView): void {
    this.viewpoint.copy(view.viewpoint);
    this.frame.update(view);
    this.group.position.subVectors(this.frame.origin, view.origin);
    if (this.drainInto === undefined) this.reader.drain(this.store);
    else this.drainInto(this.store);
    this.store.flush();
    this.culler?.update(this.draws, view.camera);

    const vertexBudget = ((VERTEX_BUDGET * view.quality.detail) / (view.headset === undefined ? 1 : 2)) | 0;
    for (let i = 0; i < this.draws.length; i++) {
      const draw = this.draws[i]!;
      if (!draw.isCulled) draw.drawAll(this.instanceCount(draw.kind), vertexBudget);
      if (!draw.isTransparent || !draw.mesh.visible || !this.group.visible) continue;
      const count = this.instanceCount(draw.kind);
      centreKind(draw, this, count);
      draw.sort?.update(count, view.camera);
    }
  }

  /** An id from the table, as the game knows it. */
  shownId(id: number): number {
    return this.hasSignedIds ? id : id >>> 0;
  }

  readPose(id: number, out: Pose): boolean {
    const { table } = this.reader;
    if (!table.readId(id)) return false;
    const { row } = table;
    out.handle = table.handle;
    out.class = row.kind;
    out.color = row.color;
    row.getPositionAt(this.frame.now.value, this.frame.horizonStamps, out.position);
    row.getVelocity(out.velocity);
    row.getAcceleration(out.acceleration);
    row.getRotation(out.rotation);
    row.getScale(out.scale);
    row.getData(out.data);
    return true;
  }

  /** Moves to a new renderer, and refills its buffers from the table. */
  restore(renderer: WebGPURenderer): void {
    this.useRenderer(renderer);
    for (const draw of this.draws) this.connect(draw);
    this.reader.refill();
  }

  dispose(): void {
    for (const draw of this.draws) draw.dispose();
    this.draws = [];
    this.culler?.dispose();
    this.store.dispose();
    this.group.removeFromParent();
    // Whatever still points at this layer must not keep the shared memory alive.
    this.reader = new PoseReader();
    this.tableBuffers = [];
    this.removeListeners();
  }

  private forgetEntities(): void {
    const { slotCount } = this.store;
    const removals = new Int32Array(slotCount * RECORD_WORDS);
    for (let slot = 0; slot < slotCount; slot++) removals[slot * RECORD_WORDS + IDENTITY] = slot;
    this.store.write(removals, 0, slotCount, true);
    for (let page = 0; page * PAGE_SLOTS < slotCount; page++) this.store.setPageKind(page, NO_KIND);
    this.store.flush();
    this.reader = Object.assign(new PoseReader(), { overflows: this.reader.overflows });
    this.tableBuffers = [];
  }

  private useRenderer(renderer: WebGPURenderer): void {
    this.renderer = renderer;
    this.culler = undefined;
    const listener = { onKindUsed: (kind: number) => this.ensureDrawn(kind), report: this.report };
    if (probe?.store !== undefined) this.store = probe.store;
    else if (backendOf(renderer) === "webgpu") {
      const store = new ComputeStore(renderer, this.frame, listener);
      this.culler = new Culler(renderer, store, this);
      this.store = store;
    } else this.store = new TextureStore(renderer, this.frame, listener);
  }

  /** Tells each of the draw's meshes where its instances come from. */
  private connect(draw: KindDraw): void {
    draw.reset(this.culler !== undefined);
    const culler = draw.isCulled ? this.culler : undefined;
    const { store } = this;
    const pages = store.pagesOf(draw.kind);
    if (draw.needsOrder && store !== probe?.store)
      draw.sort = new DepthSort(this.renderer, store, pages, this.frame);
    for (const [index, mesh] of draw.meshes.entries()) {
      const level = draw.levels[index]!;
      culler?.drive(mesh, level);
      entitySources.set(mesh, {
        draw,
        frame: this.frame,
        quads: () => culler?.quads(level) ?? store.quadsOf((draw.sort ?? pages).slot.toVar()),
      });
    }
  }

  private instanceCount(kind: number): number {
    const { pages } = this.store.pagesOf(kind);
    const last = pages.length - 1;
    return last < 0 ? 0 : last * PAGE_SLOTS + this.reader.table.header!.pageTops[pages[last]!]!;
  }

  private ensureDrawn(kind: number): void {
    if (kind === this.hiddenKind || this.draws.some((draw) => draw.kind === kind)) return;
    const appearance = defaultAppearance(kind);
    this.draw(kind, appearance);
    this.draws.at(-1)!.owned.push(appearance.material);
  }
}
