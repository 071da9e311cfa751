import type { Runtime } from "skein3d";
import { autoInstance, manageLights } from "skein3d/scene";
import { bloom } from "three/addons/tsl/display/BloomNode.js";
import { pass } from "three/tsl";
import * as THREE from "three/webgpu";
import { type Fire, Flames } from "./art/fire.ts";
import { addFurniture } from "./art/furniture.ts";
import { shaft } from "./art/glows.ts";
import { addMasonry } from "./art/masonry.ts";
import { stone } from "./art/materials.ts";
import { Shapes } from "./art/shapes.ts";
import { braziers, isChasm, type Plot, tiles } from "./layout.ts";

const NIGHT = 0x090d18;
const SUN = {
  dusk: new THREE.Color(0x9cc4f0).multiplyScalar(2.4),
  dawn: new THREE.Color(0xffd2a0).multiplyScalar(4),
};
const BEAM_HEIGHT = 11;
const BELOW_THE_FLOOR = new THREE.Box3(new THREE.Vector3(-99, -99, -99), new THREE.Vector3(99, -0.3, 99));
/** A torch lights the top of a wall this far in. */
const INTO_WALLS = 1.2;

/** The crypt and its lights. There are some forty, of which Skein uses those that matter. */
export class Scenery {
  /** Where the spot light goes: to whatever the hero should do next. */
  readonly beacon = new THREE.Vector3();
  isDawn = false;
  private isBeaconLit = true;
  private readonly flames: Flames;
  private readonly torches: { fire: Fire; light: THREE.PointLight }[];
  private readonly sun = new THREE.DirectionalLight(SUN.dusk, 1);
  private readonly spot = new THREE.SpotLight(0xbcd6ff, 0, 16, Math.atan(2.6 / BEAM_HEIGHT), 0.6);
  private readonly beam = shaft(2, BEAM_HEIGHT, 0x9fc4ff);
  private readonly braziers = braziers.map(
    ({ x, z }): Fire => ({ position: [x, 1.3, z], size: 0, tint: 0xff8a2a, lightAt: [x, 4.2, z] }),
  );

  constructor(runtime: Runtime, hasEffects: boolean) {
    const { scene } = runtime;
    const [shapes, fires] = [new Shapes(), [...this.braziers]];
    addMasonry(shapes);
    addFurniture(shapes, fires);
    this.flames = new Flames(fires);
    this.torches = fires.flatMap((fire) =>
      fire.lightAt
        ? { fire, light: pointLight(0xff9a3c, 0, fire.lightAt, fire.room && boxOver(fire.room)) }
        : [],
    );
    const hazes = tiles
      .filter(
        (tile) =>
          isChasm(tile) &&
          (tile.row === 11 ? tile.column % 6 === 2 : tile.column === 9 && tile.row % 5 === 4),
      )
      .map(({ x, z }) => pointLight(0x22e0a8, 22, [x, -1.8, z], BELOW_THE_FLOOR));

    this.spot.position.y = BEAM_HEIGHT;
    this.beam.add(this.spot, this.spot.target);
    this.sun.position.set(-26, 25, 1);
    this.sun.castShadow = true;
    scene.add(shapes.toMesh(stone), this.flames.sprite, this.beam, this.sun, ...hazes);
    scene.add(new THREE.HemisphereLight(0x6488b8, 0x3a302c, 0.8), ...this.torches.map(({ light }) => light));
    scene.background = new THREE.Color(NIGHT);
    scene.fog = new THREE.Fog(NIGHT, 26, 62);

    runtime.renderer.shadowMap.enabled = true;
    runtime.renderer.toneMapping = THREE.ACESFilmicToneMapping;
    runtime.renderer.toneMappingExposure = 1.15;
    manageLights(runtime, { shadow: hasEffects && { distance: 45 } });
    autoInstance(runtime);
    if (hasEffects) addBloom(runtime);
    runtime.on("frame", ({ time, delta }) => this.animate(time / 1000, delta));
  }

  /** Without a place, the spot light fades. */
  pointTo(place: THREE.Vector3Like | undefined): void {
    this.isBeaconLit = place !== undefined;
    if (place) this.beacon.set(place.x, 0, place.z);
  }

  /** The first `count` burn. */
  lightBraziers(count: number): void {
    for (const [index, fire] of this.braziers.entries()) {
      fire.size = index < count ? 1.35 : 0;
      this.flames.show(fire);
    }
  }

  private animate(seconds: number, delta: number): void {
    for (let index = 0; index < this.torches.length; index++) {
      const { fire, light } = this.torches[index]!;
      const flicker = 0.09 * Math.sin(11 * seconds + 5 * index) + 0.06 * Math.sin(23 * seconds + index);
      light.intensity = 44 * fire.size * (1 + flicker);
    }
    this.beam.position.lerp(this.beacon, Math.min(1, 3 * delta));
    const { material } = this.beam;
    material.opacity = THREE.MathUtils.damp(material.opacity, Number(this.isBeaconLit), 3, delta);
    this.spot.intensity = 600 * material.opacity;
    this.beam.visible = material.opacity > 0.01;
    this.sun.color.lerp(this.isDawn ? SUN.dawn : SUN.dusk, Math.min(1, 0.8 * delta));
  }
}

function pointLight(
  tint: number,
  intensity: number,
  position: number[],
  bounds?: THREE.Box3,
): THREE.PointLight {
  const light = new THREE.PointLight(tint, intensity, 13, 1.8);
  light.position.fromArray(position);
  light.userData.bounds = bounds;
  return light;
}

function boxOver({ x, z, width, depth }: Plot): THREE.Box3 {
  return new THREE.Box3()
    .setFromCenterAndSize(new THREE.Vector3(x, 0, z), new THREE.Vector3(width, 20, depth))
    .expandByScalar(INTO_WALLS);
}

function addBloom(runtime: Runtime): void {
  const picture = pass(runtime.scene, runtime.camera).getTextureNode();
  const glowing = picture.add(bloom(picture, 0.3, 0.3, 1));
  let pipeline = new THREE.RenderPipeline(runtime.renderer, glowing);
  runtime.on("renderer", (renderer) => {
    pipeline = new THREE.RenderPipeline(renderer, glowing);
  });
  runtime.render = () => pipeline.render();
}
