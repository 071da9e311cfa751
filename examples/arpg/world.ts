import type { Runtime } from "skein3d";
import { type NavMesh, openNavigation } from "skein3d/nav";
import { openPhysics, type Physics } from "skein3d/physics";
import { Sparks } from "./art/fire.ts";
import { Clock } from "./clock.ts";
import * as crypt from "./layout.ts";

/** What every part of the game is given. */
export interface World {
  runtime: Runtime;
  physics: Physics;
  mesh: NavMesh;
  clock: Clock;
  sparks: Sparks;
}

/** Higher than anyone jumps, however low the wall looks. */
const WALL_HEIGHT = 6;

export async function openWorld(runtime: Runtime): Promise<World> {
  const [physics, mesh] = await Promise.all([
    openPhysics(runtime, { gravity: [0, -20, 0] }),
    openNavigation(runtime).then((navigation) => navigation.load("./crypt.nav")),
  ]);
  const addSolid = ({ x, z, width, depth }: crypt.Plot, bottom: number, top: number) =>
    physics.world.add({
      type: "static",
      shape: { type: "box", size: [width, top - bottom, depth] },
      position: [x, (bottom + top) / 2, z],
    });
  for (const plot of crypt.floors) addSolid(plot, -WALL_HEIGHT, 0);
  for (const plot of [...crypt.walls, ...crypt.furniture]) addSolid(plot, -WALL_HEIGHT, WALL_HEIGHT);

  const [clock, sparks] = [new Clock(runtime), new Sparks()];
  runtime.scene.add(sparks.sprite);
  runtime.on("frame", () => {
    sparks.now.value = clock.now;
  });
  return { runtime, physics, mesh, clock, sparks };
}
