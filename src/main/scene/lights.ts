import type { DirectionalLight, Light, Node, PointLight, SpotLight } from "three/webgpu";
import { checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import type { Runtime } from "../runtime.ts";
import { editRenderLists, type RenderContext, type RenderList } from "./drawing-pipeline.ts";
import { LightChoice } from "./light-choice.ts";
import { LocalLights } from "./local-lights.ts";
import { SceneFeature } from "./scene-feature.ts";
import { type ShadowOptions, Sun } from "./sun.ts";

/** For `manageLights`. */
export interface LightOptions {
  /** How many point lights are used. Default 8. */
  points?: number;
  /** How many spot lights are used. Default 4. */
  spots?: number;
  /** How long a light takes to gain or lose its place. Default 0.3. */
  fadeSeconds?: number;
  /** The shadow of the chosen directional light, if its `castShadow` is set. False leaves it out of shaders. */
  shadow?: ShadowOptions | false;
}

const MOST_LIGHTS = 64;

/**
 * Lights the scene with the directional, point and spot lights that matter most: by `light.userData.priority`,
 * then by influence on the picture. Adding, removing or choosing lights compiles no shader.
 * A point or spot light keeps to `light.userData.bounds`, a `Box3` in the world, if it has one.
 */
export function manageLights(runtime: Runtime, options: LightOptions = {}): Lights {
  return new Lights(runtime, options);
}

/** The choice of lights, and the sun's shadow. */
export class Lights extends SceneFeature {
  private readonly suns = new LightChoice<DirectionalLight>(1);
  private readonly points: LightChoice<PointLight>;
  private readonly spots: LightChoice<SpotLight>;
  private readonly sun: Sun;
  private readonly local: LocalLights;
  private readonly fadeSeconds: number;
  private isStale = true;

  /** @internal */
  constructor(runtime: Runtime, { points = 8, spots = 4, fadeSeconds = 0.3, shadow = {} }: LightOptions) {
    super(runtime);
    this.points = new LightChoice(checkInteger("points", points, 0, MOST_LIGHTS));
    this.spots = new LightChoice(checkInteger("spots", spots, 0, MOST_LIGHTS));
    this.fadeSeconds = checkRange("fadeSeconds", fadeSeconds, 0, 60);
    this.sun = new Sun(shadow);
    this.local = new LocalLights(2 * (points + spots));
    const freeShadow = () => this.sun.light.dispose();
    this.live(
      editRenderLists(runtime, "manageLights", this),
      runtime.on("view", () => {
        this.isStale = true;
      }),
      // three.js remembers the frame on which it drew a shadow, and a new renderer counts from 0 again.
      runtime.on("renderer", freeShadow),
      freeShadow,
    );
  }

  /** The lights chosen for the last frame: the directional one, then points, then spots, each with the best first. */
  get chosen(): Light[] {
    return [this.suns, this.points, this.spots].flatMap(({ chosen }) => chosen.map(({ light }) => light));
  }

  /** Changes the settings that are given. It compiles no shader. */
  setShadow(options: ShadowOptions): void {
    if (!this.sun.light.castShadow) {
      throw new SkeinError(
        "bad-argument",
        "These lights were made with shadow: false.",
        "Leave that option out.",
      );
    }
    this.sun.setShadow(options);
  }

  /** @internal Swaps the lights that three.js found for the two that never change. */
  edit({ lightsArray: lights }: RenderList, context: RenderContext): void {
    if (context.clippingContext.shadowPass) return;
    const view = this.runtime.frozenView;
    let kept = 0;
    for (let i = 0; i < lights.length; i++) {
      const light = lights[i]!;
      const choice = this.choiceFor(light);
      if (choice === undefined) lights[kept++] = light;
      else if (this.isStale) choice.offer(light as Light, view);
    }
    lights[kept++] = this.sun.light;
    lights[kept++] = this.local;
    lights.length = kept;
    if (this.isStale) this.settle();
  }

  private settle(): void {
    const { suns, points, spots, local, runtime } = this;
    const step = this.fadeSeconds === 0 ? 1 : runtime.frame.delta / this.fadeSeconds;
    this.isStale = false;
    suns.settle(step);
    points.settle(step);
    spots.settle(step);
    this.sun.setShadowType(runtime.renderer.shadowMap.type);
    this.sun.show(suns.shown, runtime.frozenView);
    local.clear();
    local.show(points.shown, runtime.origin);
    local.show(spots.shown, runtime.origin);
  }

  /** None for a light that needs shader code of its own, which is left to three.js. */
  private choiceFor(light: Light | Node): LightChoice<Light> | undefined {
    const { type, castShadow, map, colorNode, iesMap, aspect } = light as unknown as Record<string, unknown>;
    if (colorNode) return undefined;
    if (type === "DirectionalLight") return this.suns;
    if (castShadow || map || iesMap !== undefined || aspect !== undefined) return undefined;
    return type === "PointLight" ? this.points : type === "SpotLight" ? this.spots : undefined;
  }
}
