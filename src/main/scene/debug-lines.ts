import {
  Box3,
  BufferAttribute,
  BufferGeometry,
  Color,
  type ColorRepresentation,
  LineBasicNodeMaterial,
  LineSegments,
  type Object3D,
  Vector3,
} from "three/webgpu";
import { SkeinError } from "../../shared/errors.ts";
import { withRoom } from "../../shared/grow.ts";
import { asVec3, type Vec3, type VectorLike } from "../../shared/vectors.ts";
import type { Runtime } from "../runtime.ts";
import { SceneFeature } from "./scene-feature.ts";

/** How a debug line looks. */
export interface DebugLineStyle {
  /** Default white. */
  color?: ColorRepresentation;
  /** Default true. False draws it over everything. */
  depthTest?: boolean;
}

/** For each frame, with and without depth test. It also bounds what gathers while no frame is drawn. */
const MOST_LINES = 1_000_000;
const PLAIN: DebugLineStyle = {};
const scratch = { box: new Box3(), from: new Vector3(), to: new Vector3(), color: new Color() };

/** Lines in world coordinates that show for one frame. */
export function createDebugLines(runtime: Runtime): DebugLines {
  return new DebugLines(runtime);
}

/** Draws lines for the next frame only. */
export class DebugLines extends SceneFeature {
  private readonly tested: LineList;
  private readonly onTop: LineList;

  /** @internal */
  constructor(runtime: Runtime) {
    super(runtime);
    this.tested = new LineList(runtime, true);
    this.onTop = new LineList(runtime, false);
    const stop = runtime.on("view", () => {
      this.tested.flush();
      this.onTop.flush();
    });
    this.live(stop, () => {
      this.tested.dispose();
      this.onTop.dispose();
    });
    runtime.scene.add(this.tested.object, this.onTop.object);
  }

  line(
    from: VectorLike,
    to: VectorLike,
    { color = 0xffffff, depthTest = true }: DebugLineStyle = PLAIN,
  ): void {
    const list = depthTest ? this.tested : this.onTop;
    list.add(asVec3(from, scratch.from), asVec3(to, scratch.to), scratch.color.set(color));
  }

  /** The twelve edges of a box, or of the box round an object and its children. */
  bounds(what: { min: VectorLike; max: VectorLike } | Object3D, style?: DebugLineStyle): void {
    const { box, from, to } = scratch;
    if ("isObject3D" in what) {
      what.updateWorldMatrix(true, false);
      box.setFromObject(what).translate(this.runtime.origin);
    } else box.set(from.copy(asVec3(what.min, from)), to.copy(asVec3(what.max, to)));
    if (box.isEmpty()) return;
    for (let corner = 0; corner < 8; corner++) {
      for (let axis = 1; axis < 8; axis <<= 1) {
        if ((corner & axis) === 0)
          this.line(cornerOf(box, corner, from), cornerOf(box, corner | axis, to), style);
      }
    }
  }
}

function cornerOf({ min, max }: Box3, corner: number, out: Vector3): Vector3 {
  out.x = corner & 1 ? max.x : min.x;
  out.y = corner & 2 ? max.y : min.y;
  out.z = corner & 4 ? max.z : min.z;
  return out;
}

/** Lines gather in arrays of their own, so those that come after `flush` wait for the next frame. */
class LineList {
  readonly object: LineSegments<BufferGeometry, LineBasicNodeMaterial>;
  /** Floats are relative to the first point, which keeps them exact far from the origin. */
  private readonly anchor = new Vector3();
  private positions = new Float32Array(0);
  private colors = new Float32Array(0);
  private length = 0;
  private readonly range = { start: 0, count: 0 };

  constructor(
    private readonly runtime: Runtime,
    depthTest: boolean,
  ) {
    const style = { vertexColors: true, depthTest, depthWrite: false, transparent: true, fog: false };
    this.object = new LineSegments(new BufferGeometry(), new LineBasicNodeMaterial(style));
    Object.assign(this.object, { name: "Skein debug lines", frustumCulled: false, visible: false });
    this.object.renderOrder = depthTest ? 999 : 1000;
    this.object.layers.enableAll();
    this.object.raycast = () => {};
  }

  add(from: Vec3, to: Vec3, color: Color): void {
    if (!Number.isFinite(from.x + from.y + from.z + to.x + to.y + to.z)) return;
    if (this.length === 6 * MOST_LINES) return;
    if (this.length === 0) this.anchor.copy(from);
    this.positions = withRoom(this.positions, this.length + 6);
    this.colors = withRoom(this.colors, this.length + 6);
    this.addPoint(from, color);
    this.addPoint(to, color);
    if (this.length < 6 * MOST_LINES) return;
    const problem = `A frame has ${MOST_LINES} debug lines, and no more are drawn.`;
    this.runtime.report(
      new SkeinError("queue-full", problem, "Draw fewer, and only while frames are drawn."),
    );
  }

  flush(): void {
    const { object, length } = this;
    this.length = 0;
    object.visible = length > 0;
    if (length === 0) return;
    object.position.subVectors(this.anchor, this.runtime.origin);
    object.geometry.setDrawRange(0, length / 3);
    this.upload("position", this.positions, length);
    this.upload("color", this.colors, length);
  }

  dispose(): void {
    this.object.removeFromParent();
    this.object.geometry.dispose();
    this.object.material.dispose();
  }

  private addPoint(point: Vec3, color: Color): void {
    const { positions, length, anchor } = this;
    positions[length] = point.x - anchor.x;
    positions[length + 1] = point.y - anchor.y;
    positions[length + 2] = point.z - anchor.z;
    color.toArray(this.colors, length);
    this.length += 3;
  }

  private upload(name: string, values: Float32Array, length: number): void {
    const { geometry } = this.object;
    let attribute = geometry.getAttribute(name) as BufferAttribute | undefined;
    // three.js fixes a buffer's size at its first use.
    if (attribute === undefined || attribute.array.length < length) {
      attribute?.dispose();
      attribute = new BufferAttribute(new Float32Array(3 * Math.ceil(values.length / 3)), 3);
      geometry.setAttribute(name, attribute);
    }
    for (let i = 0; i < length; i++) attribute.array[i] = values[i]!;
    this.range.count = length;
    attribute.updateRanges[0] = this.range;
    attribute.needsUpdate = true;
  }
}
