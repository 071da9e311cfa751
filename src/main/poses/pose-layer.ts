import { Group, Mesh, Vector3, type WebGPURenderer } from "three/webgpu";
import type { ChannelBuffer } from "../../shared/channel/header.ts";
import { PoseReader } from "../../shared/channel/reader.ts";
import { PAGE_SLOTS } from "../../shared/channel/segment.ts";
import type { SkeinError } from "../../shared/errors.ts";
import type { Vec3 } from "../../shared/vectors.ts";
import { Emitter } from "../emitter.ts";
import { backendOf } from "../gpu/create-renderer.ts";
import { type Appearance, checkAppearance, defaultAppearance } from "./appearance.ts";
import { AttributeStore } from "./attribute-store.ts";
import { ComputeStore } from "./compute-store.ts";
import { entityMaterial } from "./entity-material.ts";
import { type EntitySource, entitySources } from "./entity-nodes.ts";
import { FrameUniforms, type MotionRule } from "./motion.ts";
import type { Pose } from "./pose.ts";
import type { PoseStore } from "./store.ts";

/** Below two instances three.js shares one shader among meshes, though each reads its own buffers. */
const FEWEST_INSTANCES = 2;

export interface KindDraw extends EntitySource {
  mesh: Mesh;
  /** What was made for this draw alone, and is freed with it. */
  owned: { dispose(): void }[];
}

/** The page's end of one pose channel: it keeps the GPU's copy current, and has one mesh for each kind. */
export class PoseLayer extends Emitter<{ buffer: ChannelBuffer }> {
  readonly group = new Group();
  readonly reader = new PoseReader();
  readonly frame: FrameUniforms;
  readonly draws: KindDraw[] = [];
  /** The camera's world position on the last frame. */
  readonly viewpoint = new Vector3();
  /** What another thread needs to read the table. */
  tableBuffers: ChannelBuffer[] = [];
  /** The channel keeps an id's 32 bits; this says how to show them. */
  hasSignedIds = false;
  private store: PoseStore;

  constructor(
    renderer: WebGPURenderer,
    rule: MotionRule,
    private readonly report: (error: SkeinError) => void,
  ) {
    super();
    this.frame = new FrameUniforms(rule);
    this.store = this.createStore(renderer);
    this.group.name = "Skein entities";
  }

  attach(buffer: ChannelBuffer): void {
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
    checkAppearance(appearance);
    const { geometry, material, castShadow = true, receiveShadow = true } = appearance;
    const views = [material].flat().map(entityMaterial);
    const mesh = new Mesh(geometry, Array.isArray(material) ? views : views[0]);
    // three.js would cull by the bounds of one model at the origin; only the GPU knows the poses.
    Object.assign(mesh, { castShadow, receiveShadow, frustumCulled: false, count: FEWEST_INSTANCES });
    mesh.name = `Class ${kind}`;

    const replaced = this.draws.findIndex((draw) => draw.kind === kind);
    if (replaced !== -1) discard(this.draws.splice(replaced, 1)[0]!);
    const draw = { kind, mesh, owned: views, frame: this.frame, instances: this.store.instancesOf(kind) };
    entitySources.set(mesh, draw);
    this.draws.push(draw);
    this.group.add(mesh);
    return mesh;
  }

  /** Once a frame. `viewpoint` and `sceneOrigin` are in world coordinates. */
  update(frame: { readonly time: number }, viewpoint: Vec3, sceneOrigin: Vec3): void {
    this.viewpoint.copy(viewpoint);
    this.frame.update(frame, viewpoint);
    this.group.position.subVectors(this.frame.origin, sceneOrigin);
    this.reader.drain(this.store);
    this.store.flush();

    const { header } = this.reader.table;
    for (let i = 0; i < this.draws.length; i++) {
      const { mesh, instances } = this.draws[i]!;
      const last = instances.pages.length - 1;
      const count = last < 0 ? 0 : last * PAGE_SLOTS + header!.pageTops[instances.pages[last]!]!;
      mesh.count = Math.max(FEWEST_INSTANCES, count);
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
    this.store = this.createStore(renderer);
    for (const draw of this.draws) draw.instances = this.store.instancesOf(draw.kind);
    this.reader.refill();
  }

  dispose(): void {
    for (const draw of this.draws.splice(0)) discard(draw);
    this.store.dispose();
    this.group.removeFromParent();
    this.tableBuffers = [];
    this.removeListeners();
  }

  private createStore(renderer: WebGPURenderer): PoseStore {
    const onKindUsed = (kind: number) => this.ensureDrawn(kind);
    return backendOf(renderer) === "webgpu"
      ? new ComputeStore(renderer, this.frame, onKindUsed, this.report)
      : new AttributeStore(renderer, this.frame, onKindUsed);
  }

  private ensureDrawn(kind: number): void {
    if (this.draws.some((draw) => draw.kind === kind)) return;
    const appearance = defaultAppearance(kind);
    this.draw(kind, appearance);
    this.draws.at(-1)!.owned.push(appearance.material);
  }
}

function discard({ mesh, owned }: KindDraw): void {
  mesh.removeFromParent();
  for (const resource of owned) resource.dispose();
}
