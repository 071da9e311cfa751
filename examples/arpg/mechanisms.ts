import type { Body } from "skein3d/physics";
import { MathUtils, type Mesh } from "three/webgpu";
import { CRATE_SIZE, crate, drawbridge, GATE_HEIGHT, portcullis, pressurePlate } from "./art/props.ts";
import * as crypt from "./layout.ts";
import { play } from "./sound.ts";
import type { World } from "./world.ts";

const SWING_SECONDS = 1.4;

/** A way that opens and shuts. Its mesh leads its collider, and its route is open only while both are clear. */
export class Passage {
  /** From 0, shut, to 1. */
  private openness = 0;
  private wantsOpen = false;

  constructor(
    private readonly world: World,
    private readonly route: string,
    object: Mesh,
    pose: (openness: number) => void,
  ) {
    pose(0);
    world.runtime.scene.add(object);
    world.physics.attach(object, { type: "kinematic", shape: "box" });
    world.runtime.on("frame", ({ delta }) => {
      if (this.openness === Number(this.wantsOpen)) return;
      this.openness = MathUtils.clamp(
        this.openness + (this.wantsOpen ? delta : -delta) / SWING_SECONDS,
        0,
        1,
      );
      pose(MathUtils.smoothstep(this.openness, 0, 1));
      world.mesh.setRouteEnabled(route, this.openness === 1);
    });
  }

  get isOpen(): boolean {
    return this.world.mesh.isRouteEnabled(this.route);
  }

  get isOpening(): boolean {
    return this.wantsOpen;
  }

  setOpen(wantsOpen: boolean): void {
    if (wantsOpen !== this.wantsOpen) play("rumble");
    this.wantsOpen = wantsOpen;
  }
}

/** The gate, the crates, and the drawbridge, which is down while its crate is on the plate. */
export class Mechanisms {
  readonly gate: Passage;
  readonly bridge: Passage;
  readonly crates: { body: Body; object: Mesh; home: crypt.Tile }[];
  /** The one on rails. */
  readonly weight: Mechanisms["crates"][number];

  constructor(private readonly world: World) {
    const { runtime, physics } = world;
    const [bars, planks, plate, model] = [portcullis(), drawbridge(), pressurePlate(), crate()];
    this.gate = new Passage(world, "gate", bars, (openness) =>
      bars.position.set(crypt.gate.x, -(GATE_HEIGHT + 0.1) * openness, crypt.gate.z),
    );
    planks.position.set(crypt.bridge.x, 0, crypt.bridge.z - crypt.bridge.depth / 2);
    this.bridge = new Passage(world, "bridge", planks, (openness) =>
      planks.rotation.set(1.3 * (openness - 1), 0, 0),
    );

    this.crates = crypt.tilesOf("Cc").map((home) => {
      const object = model.clone();
      object.position.set(home.x, CRATE_SIZE / 2, home.z);
      runtime.scene.add(object);
      const locks = home.kind === "C" ? { lockPosition: "z", lockRotation: "xyz" } : { lockRotation: "xz" };
      return {
        home,
        object,
        body: physics.attach(object, { shape: "box", mass: 12, linearDamping: 5, ...locks }),
      };
    });
    this.weight = this.crates.find(({ home }) => home.kind === "C")!;

    plate.position.copy(crypt.at(crypt.plate));
    runtime.scene.add(plate);
    const sensor = physics.world.add({
      type: "sensor",
      shape: { type: "box", size: [0.4, 1, 0.4] },
      position: plate.position,
    });
    physics.on("trigger", ({ a, b, started }) => {
      if (a === sensor && b === this.weight.body) this.bridge.setOpen(started);
    });
    runtime.on("frame", () => this.weight.object.position.y < -4 && this.put(this.weight, this.weight.home));
  }

  reset(): void {
    this.gate.setOpen(false);
    for (const each of this.crates) this.put(each, each.home);
  }

  put({ body, object }: Mechanisms["weight"], { x, z }: { x: number; z: number }): void {
    const { world } = this.world.physics;
    world.teleport(body, object.position.set(x, CRATE_SIZE / 2, z), [0, 0, 0, 1]);
    world.setVelocity(body, [0, 0, 0]);
  }
}
