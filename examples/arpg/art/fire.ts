// Flames and sparks. The GPU moves every particle, and each kind is one draw.

import { float, hash, instanceIndex, mix, time, uniform, uniformArray, uv, vec3 } from "three/tsl";
import * as THREE from "three/webgpu";
import type { Plot } from "../layout.ts";
import type { Tint, Triple } from "./shapes.ts";

export interface Fire {
  position: Triple;
  size: number;
  tint: Tint;
  /** Where its light is, if it has one. */
  lightAt?: Triple;
  /** What its light keeps to, if not to its range alone. */
  room?: Plot;
}

const TONGUES = 24;
const BURSTS = 96;
const SPARKS = 12;
const SPARK_SECONDS = 0.7;

const chance = (purpose: number) => hash(instanceIndex.add(7919 * purpose));
const scatter = vec3(chance(1), chance(2), chance(3)).sub(0.5);
const softDisc = uv().sub(0.5).length().mul(2).oneMinus().max(0).pow(1.5);

/** Two vectors for each group of particles: a place and a number, and a colour and a number. */
class Particles {
  readonly sprite: THREE.Sprite;
  protected readonly place: THREE.Node<"vec4">;
  protected readonly look: THREE.Node<"vec4">;
  protected readonly material = new THREE.SpriteNodeMaterial({
    blending: THREE.AdditiveBlending,
    depthWrite: false,
    fog: false,
    opacityNode: softDisc,
  });
  private readonly vectors: THREE.Vector4[];
  private readonly color = new THREE.Color();

  constructor(groups: number, each: number) {
    this.vectors = Array.from({ length: 2 * groups }, () => new THREE.Vector4(0, 0, 0, 0));
    const data = uniformArray<"vec4">(this.vectors, "vec4");
    const first = instanceIndex.div(each).mul(2);
    this.place = data.element(first);
    this.look = data.element(first.add(1));
    this.sprite = Object.assign(new THREE.Sprite(this.material), {
      count: groups * each,
      frustumCulled: false,
    });
  }

  protected write(
    group: number,
    { x, y, z }: THREE.Vector3Like,
    first: number,
    tint: Tint,
    second: number,
  ): void {
    const { r, g, b } = this.color.set(tint);
    this.vectors[2 * group]!.set(x, y, z, first);
    this.vectors[2 * group + 1]!.set(r, g, b, second);
  }
}

export class Flames extends Particles {
  constructor(private readonly fires: readonly Fire[]) {
    super(fires.length, TONGUES);
    const { place, look, material } = this;
    const age = time.mul(chance(4).mul(0.7).add(1.1)).add(chance(5)).fract();
    const drift = scatter.mul(vec3(0.75, 0, 0.75)).mul(age.mul(-0.7).add(1));
    material.positionNode = place.xyz.add(drift.add(vec3(0, age.pow(1.3).mul(2.1), 0)).mul(place.w));
    material.scaleNode = place.w.mul(age.oneMinus()).mul(age.mul(8).min(1)).mul(0.95);
    material.colorNode = mix(look.xyz.add(0.03), look.xyz.mul(look.xyz), age).mul(1.7).toVarying();
    for (const fire of fires) this.show(fire);
  }

  /** Call it after changing a fire's size. */
  show(fire: Fire): void {
    this.write(this.fires.indexOf(fire), new THREE.Vector3(...fire.position), fire.size, fire.tint, 0);
  }
}

export class Sparks extends Particles {
  /** In seconds. */
  readonly now = uniform(0);
  private next = 0;

  constructor() {
    super(BURSTS, SPARKS);
    const { place, look, material } = this;
    const seconds = this.now.sub(place.w).min(SPARK_SECONDS);
    const velocity = scatter.add(vec3(0, 0.55, 0)).mul(look.w);
    const flight = velocity.mul(seconds).sub(vec3(0, seconds.mul(seconds).mul(6), 0));
    material.positionNode = place.xyz.add(flight);
    material.scaleNode = float(1).sub(seconds.div(SPARK_SECONDS)).mul(chance(4).mul(0.22).add(0.1));
    material.colorNode = look.xyz.mul(3).toVarying();
  }

  burst(at: THREE.Vector3Like, tint: Tint, speed = 6): void {
    this.write(this.next++ % BURSTS, at, this.now.value, tint, speed);
  }
}
