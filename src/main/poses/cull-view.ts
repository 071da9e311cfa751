import { atomicAdd, Fn, If, instanceIndex, Loop, uint, uniform, vec4 } from "three/tsl";
import {
  type ArrayCamera,
  type Camera,
  type ComputeNode,
  Matrix4,
  type Node,
  type WebGPURenderer,
} from "three/webgpu";
import { StorageBuffer } from "../gpu/storage-buffer.ts";
import { type CullPlan, DRAW_WORDS, INSTANCE_COUNT, PLAN } from "./cull-plan.ts";
import type { FrameUniforms } from "./motion.ts";
import { type SlotQuads, shownPose } from "./motion-nodes.ts";
import { isAlive, kindOf } from "./record-nodes.ts";
import { largestOf } from "./sight.ts";

const WORKGROUP = 256;
const matrix = new Matrix4();

export interface CullInputs {
  renderer: WebGPURenderer;
  frame: FrameUniforms;
  plan: CullPlan;
  planBuffer: StorageBuffer<"vec4">;
  quadsOf(slot: Node<"uint">): SlotQuads;
}

/** The slots that one camera sees, by kind and level, and the indirect draws that count them. */
export class CullView {
  readonly list: StorageBuffer<"uint">;
  readonly draws: StorageBuffer<"uint">;
  /** False once the poses have moved on. */
  isFresh = false;

  /** From the layer's positions to each eye's clip space. A plain camera is both. */
  private readonly toClip = [uniform(new Matrix4()), uniform(new Matrix4())];
  private readonly slotCount = uniform(0, "uint");
  private readonly workgroups = [0, 1, 1];
  private readonly passes: ComputeNode[];

  constructor(private readonly inputs: CullInputs) {
    this.list = new StorageBuffer(inputs.renderer, "uint", "skein visible", 4 * WORKGROUP);
    this.draws = new StorageBuffer(inputs.renderer, "uint", "skein draws", inputs.plan.draws.byteLength);
    this.passes = [this.cullPass()];
  }

  /** `layerMatrix` takes the layer's positions to the scene. Does nothing if the list is right already. */
  cull(camera: Camera, layerMatrix: Matrix4, slotCount: number): void {
    const { cameras } = camera as Partial<ArrayCamera>;
    for (let i = 0; i < this.toClip.length; i++) {
      const eye = cameras?.[i] ?? cameras?.[0] ?? camera;
      matrix.multiplyMatrices(eye.matrixWorldInverse, layerMatrix).premultiply(eye.projectionMatrix);
      // With more views than that, all zeros lets everything through.
      if (cameras !== undefined && cameras.length > this.toClip.length) matrix.multiplyScalar(0);
      this.isFresh &&= matrix.equals(this.toClip[i]!.value);
      this.toClip[i]!.value.copy(matrix);
    }
    if (this.isFresh) return;
    this.isFresh = true;

    const { plan, renderer } = this.inputs;
    this.list.reserve(4 * plan.listLength);
    this.draws.reserve(4 * plan.drawWords);
    this.draws.write(0, plan.draws, 0, plan.drawWords);
    if (slotCount === 0) return;
    this.slotCount.value = slotCount;
    this.workgroups[0] = Math.ceil(slotCount / WORKGROUP);
    void renderer.compute(this.passes, this.workgroups);
  }

  dispose(): void {
    for (const resource of [...this.passes, this.list, this.draws]) resource.dispose();
  }

  private cullPass(): ComputeNode {
    const { frame, planBuffer, quadsOf } = this.inputs;
    const draws = this.draws.node.toAtomic();
    const countIn = (draw: Node<"uint">) =>
      atomicAdd(draws.element(draw.mul(uint(DRAW_WORDS)).add(uint(INSTANCE_COUNT))), uint(1));

    return Fn(() => {
      const slot = quadsOf(instanceIndex);
      const planned = (vector: number) =>
        planBuffer.node.element(kindOf(slot).mul(uint(PLAN.vectors)).add(uint(vector)));
      const pose = shownPose(slot, frame);
      const position = pose.position.toVar();
      const radius = largestOf(pose.scale).mul(planned(PLAN.range).x).toVar();
      const { pixels, isInRange } = frame.sight.judge(position, radius, planned(PLAN.range).y);
      const [left, right] = this.toClip.map((toClip) => touchesFrustum(toClip, position, radius));
      const isInView = left!.or(right!);

      If(instanceIndex.lessThan(this.slotCount).and(isAlive(slot)).and(isInRange).and(isInView), () => {
        const limits = planned(PLAN.belowPixels).toVar();
        const ofLevel = (vector: number) => {
          const { x, y, z, w } = planned(vector).toVar();
          const below = (limit: Node<"float">) => pixels.lessThan(limit);
          return uint(
            below(limits.w).select(w, below(limits.z).select(z, below(limits.y).select(y, x))),
          ).toVar();
        };
        const [listStart, firstDraw, drawCount] = [
          ofLevel(PLAN.listStart),
          ofLevel(PLAN.firstDraw),
          ofLevel(PLAN.drawCount),
        ];
        // A kind that is not culled has no draws here.
        If(drawCount.greaterThan(uint(0)), () => {
          const place = countIn(firstDraw).toVar();
          this.list.node.element(listStart.add(place)).assign(instanceIndex);
          Loop({ start: uint(1), end: drawCount, type: "uint" }, ({ i }) => {
            countIn(firstDraw.add(i));
          });
        });
      });
    })()
      .computeKernel([WORKGROUP])
      .setName("skein cull");
  }
}

/** Each side of the frustum is a sum of the matrix's rows. WebGPU's depth runs from 0 to w. */
function touchesFrustum(toClip: Node<"mat4">, centre: Node<"vec3">, radius: Node<"float">): Node<"bool"> {
  const rows = toClip.transpose().toVar();
  const [x, y, z, w] = [vec4(1, 0, 0, 0), vec4(0, 1, 0, 0), vec4(0, 0, 1, 0), vec4(0, 0, 0, 1)].map((axis) =>
    rows.mul(axis),
  ) as Rows;
  return [w.add(x), w.sub(x), w.add(y), w.sub(y), z, w.sub(z)]
    .map(
      (side): Node<"bool"> =>
        side.dot(vec4(centre, 1)).greaterThanEqual(side.xyz.length().mul(radius).negate()),
    )
    .reduce((all, side) => all.and(side));
}

type Rows = [Node<"vec4">, Node<"vec4">, Node<"vec4">, Node<"vec4">];
