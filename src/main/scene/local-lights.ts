import {
  cameraViewMatrix,
  getDistanceAttenuation,
  If,
  Loop,
  normalView,
  positionView,
  positionWorld,
  renderGroup,
  smoothstep,
  uniform,
  uniformArray,
  vec4,
} from "three/tsl";
import {
  LightingNode,
  type LightsNode,
  type Node,
  type NodeBuilder,
  type PointLight,
  type SpotLight,
  Vector3,
  Vector4,
} from "three/webgpu";
import { aimOf, BOUNDS_FADE, boundsOf, type Candidate } from "./light-choice.ts";

/** Position and range; colour and decay; the cone, as a plane that is 0 at its rim and 1 at its core. */
const VECTORS = 3;
const HARDEST_EDGE = 1e-5;
const UNBOUNDED = 1e30;
const aim = new Vector3();

/**
 * Point and spot lights as data for one loop. The shader is the same whichever lights are on, holds the
 * material's lighting model once, and skips it where a light does not reach.
 */
export class LocalLights extends LightingNode {
  private readonly vectors: Vector4[];
  private readonly data;
  /** The corners of each light's bounds. With the rest, they could overfill a uniform block of WebGL 2. */
  private readonly corners: Vector3[];
  private readonly cornerData;
  private readonly count = uniform(0, "int").setGroup(renderGroup);

  constructor(capacity: number) {
    super();
    this.vectors = Array.from({ length: VECTORS * Math.max(1, capacity) }, () => new Vector4());
    this.data = uniformArray<"vec4">(this.vectors, "vec4").setGroup(renderGroup);
    this.corners = Array.from({ length: 2 * Math.max(1, capacity) }, () => new Vector3());
    this.cornerData = uniformArray<"vec3">(this.corners, "vec3").setGroup(renderGroup);
  }

  clear(): void {
    this.count.value = 0;
  }

  show(candidates: readonly Candidate<PointLight | SpotLight>[], origin: Vector3): void {
    for (let i = 0; i < candidates.length; i++) {
      const { light, weight } = candidates[i]!;
      this.confine(light, origin);
      const at = VECTORS * this.count.value++;
      this.vectors[at]!.setFromMatrixPosition(light.matrixWorld).w = light.distance;
      const color = this.vectors[at + 1]!;
      const strength = light.intensity * weight;
      color.x = light.color.r * strength;
      color.y = light.color.g * strength;
      color.z = light.color.b * strength;
      color.w = light.decay;
      const cone = this.vectors[at + 2]!.set(0, 0, 0, 1);
      if (!("isSpotLight" in light)) continue;
      const rim = Math.cos(light.angle);
      const width = Math.max(HARDEST_EDGE, Math.cos(light.angle * (1 - light.penumbra)) - rim);
      aimOf(light, aim);
      cone.x = -aim.x / width;
      cone.y = -aim.y / width;
      cone.z = -aim.z / width;
      cone.w = -rim / width;
    }
  }

  private confine(light: PointLight | SpotLight, origin: Vector3): void {
    const bounds = boundsOf(light);
    const least = this.corners[2 * this.count.value]!.setScalar(-UNBOUNDED);
    const most = this.corners[2 * this.count.value + 1]!.setScalar(UNBOUNDED);
    if (bounds === undefined) return;
    least.subVectors(bounds.min, origin).clampScalar(-UNBOUNDED, UNBOUNDED);
    most.subVectors(bounds.max, origin).clampScalar(-UNBOUNDED, UNBOUNDED);
  }

  /** The lighting model is the material's, so no build can be shared. */
  override isCacheable(): boolean {
    return false;
  }

  override setup(builder: NodeBuilder): undefined {
    const { lightsNode, context } = builder as unknown as {
      lightsNode: LightsNode;
      context: { positionView?: Node<"vec3">; positionWorld?: Node<"vec3"> };
    };
    const surface = (context.positionView ?? positionView).toVar();
    const inScene = (context.positionWorld ?? positionWorld).toVar();
    // A normal map needs derivatives, which a branch does not have.
    normalView.toVar().toStack();

    Loop({ start: 0, end: this.count, type: "int" }, ({ i }) => {
      const [place, color, cone] = [0, 1, 2].map((vector) => this.data.element(i.mul(VECTORS).add(vector)));
      // Each eye of a headset has its own view matrix.
      const toLight = cameraViewMatrix.mul(vec4(place!.xyz, 1)).xyz.sub(surface).toVar();
      const lightDistance = toLight.length().toVar();
      const lightDirection = toLight.div(lightDistance).toVar();
      const inCone = lightDirection.dot(cameraViewMatrix.mul(vec4(cone!.xyz, 0)).xyz).add(cone!.w);
      const falloff = getDistanceAttenuation({
        lightDistance,
        cutoffDistance: place!.w,
        decayExponent: color!.w,
      });
      const [least, most] = [0, 1].map((corner) => this.cornerData.element(i.mul(2).add(corner)));
      const outside = inScene.distance(inScene.max(least!).min(most!));
      const share = smoothstep(0, 1, inCone)
        .mul(smoothstep(0, BOUNDS_FADE, outside).oneMinus())
        .mul(falloff as Node<"float">)
        .toVar();
      If(share.greaterThan(0), () => {
        lightsNode.setupDirectLight(builder, this, { lightDirection, lightColor: color!.xyz.mul(share) });
      });
    });
  }
}
