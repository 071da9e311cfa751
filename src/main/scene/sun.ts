import { Fn, float, mix, renderGroup, smoothstep, texture, uniform, vec2 } from "three/tsl";
import {
  type DepthTexture,
  DirectionalLight,
  type Node,
  PCFShadowMap,
  type ShadowMapType,
  Vector3,
} from "three/webgpu";
import { checkInteger, checkRange } from "../../shared/errors.ts";
import type { FrozenView } from "../frozen-view.ts";
import { aimOf, type Candidate } from "./light-choice.ts";
import { ShadowFit } from "./shadow-fit.ts";

/** The sun's shadow. */
export interface ShadowOptions {
  /** How far in front of the camera there are shadows, in metres. Default 50. */
  distance?: number;
  /** Texels along each side of the map. Default 2048. */
  resolution?: number;
  /** Moves each surface towards the sun, in metres, so that it does not shade itself. Default 0. */
  bias?: number;
  /** The same along its normal. Default: one and a half texels. */
  normalBias?: number;
}

/** Casters count up to this many metres beyond the shadowed region, towards the sun. */
const CASTER_REACH = 500;
const aim = new Vector3();

/** The one directional light that shaders know. It takes after the chosen one. */
export class Sun {
  readonly light = new DirectionalLight(0xffffff, 0);
  private readonly settings: ShadowOptions & { distance: number; resolution: number; bias: number } = {
    distance: 50,
    resolution: 2048,
    bias: 0,
  };
  private readonly fit = new ShadowFit();
  private readonly toSun = new Vector3(0, 1, 0);
  private readonly texel = uniform(0).setGroup(renderGroup);
  private readonly filter = boxFilter(this.texel);

  constructor(shadow: ShadowOptions | false) {
    this.light.name = "Skein sun";
    this.light.castShadow = shadow !== false;
    this.setShadow(shadow || {});
  }

  setShadow(options: ShadowOptions): void {
    const { settings } = this;
    const { distance = settings.distance, resolution = settings.resolution, bias = settings.bias } = options;
    const { normalBias = settings.normalBias } = options;
    checkRange("The shadow's distance", distance, 0.1, 100_000);
    checkInteger("The shadow's resolution", resolution, 64, 8192);
    checkRange("The shadow's bias", bias, -100, 100);
    checkRange("The shadow's normalBias", normalBias ?? 0, -100, 100);
    Object.assign(settings, { distance, resolution, bias, normalBias });
    this.light.shadow.mapSize.setScalar(resolution);
    this.texel.value = 1 / resolution;
  }

  /** Any other type that the game gives its renderer keeps three.js's filter. */
  setShadowType(type: ShadowMapType): void {
    (this.light.shadow as { filterNode: unknown }).filterNode = type === PCFShadowMap ? this.filter : null;
  }

  /** While one light gives way to another, this is a blend of both. */
  show(candidates: readonly Candidate<DirectionalLight>[], view: FrozenView): void {
    const { light, toSun } = this;
    const { color, shadow } = light;
    let total = 0;
    for (let i = 0; i < candidates.length; i++) total += candidates[i]!.weight;
    color.setScalar(0);
    shadow.intensity = 0;
    if (total > 0) toSun.setScalar(0);
    for (let i = 0; total > 0 && i < candidates.length; i++) {
      const { light: source, weight } = candidates[i]!;
      const share = weight / Math.max(1, total);
      color.r += source.color.r * source.intensity * share;
      color.g += source.color.g * source.intensity * share;
      color.b += source.color.b * source.intensity * share;
      toSun.addScaledVector(aimOf(source, aim), -weight);
      if (source.castShadow) shadow.intensity += (source.shadow.intensity * weight) / total;
    }
    if (!(toSun.lengthSq() > 0)) toSun.set(0, 1, 0);
    toSun.normalize();
    light.intensity = 1;
    shadow.autoUpdate = shadow.intensity > 0;
    if (candidates.length > 0) shadow.camera.layers.mask = candidates[0]!.light.shadow.camera.layers.mask;
    this.place(view);
  }

  private place(view: FrozenView): void {
    const { light, fit, settings, toSun } = this;
    const { shadow, target } = light;
    const { camera } = shadow;
    fit.update(view, toSun, settings);
    const { radius } = fit;
    target.position.subVectors(fit.centre, view.origin);
    light.position.copy(target.position).addScaledVector(toSun, radius + CASTER_REACH);
    light.updateMatrixWorld();
    target.updateMatrixWorld();
    camera.up.copy(fit.up);
    camera.right = camera.top = radius;
    camera.left = camera.bottom = -radius;
    camera.near = 0;
    camera.far = 2 * radius + CASTER_REACH;
    camera.updateProjectionMatrix();
    shadow.bias = -settings.bias / camera.far;
    shadow.normalBias = settings.normalBias ?? (3 * radius) / settings.resolution;
  }
}

/** 3x3 PCF. three.js's own turns its samples by screen position, so edges crawl when the camera moves. */
function boxFilter(texel: Node<"float">) {
  return Fn(({ depthTexture, shadowCoord }: { depthTexture: DepthTexture; shadowCoord: Node<"vec3"> }) => {
    const taps = [-1, 0, 1].flatMap((x) =>
      [-1, 0, 1].map((y) => {
        const tap = texture(depthTexture, shadowCoord.xy.add(vec2(x, y).mul(texel)));
        return tap.compare(shadowCoord.z) as unknown as Node<"float">;
      }),
    );
    const lit = taps.reduce((sum, tap) => sum.add(tap)).div(taps.length);
    // Shadows fade out at the map's edge instead of being cut off.
    const { x, y } = shadowCoord.xy.sub(0.5).abs();
    return mix(lit, float(1), smoothstep(0.47, 0.5, x.max(y)));
  });
}
