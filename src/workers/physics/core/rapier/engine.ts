import { splitParts } from "../../../../shared/parts.ts";
import type { PhysicsEngine, RapierBuild } from "../../../../shared/physics/engine.ts";
import type { Rapier, World } from "./api.ts";
import { RapierSolver } from "./solver.ts";

/** Loading a build again would replace the memory under its live worlds. */
const loaded = new WeakMap<Rapier, Promise<PhysicsEngine>>();

export function rapierEngine(R: Rapier, build: RapierBuild): Promise<PhysicsEngine> {
  if (!loaded.has(R)) loaded.set(R, load(R, build));
  return loaded.get(R)!;
}

async function load(R: Rapier, build: RapierBuild): Promise<PhysicsEngine> {
  await R.init();
  return {
    name: `Rapier ${R.version()} ${build}`,
    createSolver({ x, y, z }, stepSeconds) {
      const world = new R.World({ x, y, z });
      world.timestep = stepSeconds;
      return new RapierSolver(R, world);
    },
    restoreSolver(snapshot) {
      const [bytes, handles, arrivals] = splitParts(snapshot, 3) as [Uint8Array, Uint8Array, Uint8Array];
      const lists = [new Float64Array(aligned(handles)), new Set(new Int32Array(aligned(arrivals)))] as const;
      const world = restoreWorld(R, bytes);
      if (!world) throw new Error("Rapier cannot read the snapshot");
      return new RapierSolver(R, world, ...lists);
    },
  };
}

/** `World.restoreSnapshot` leaves its wrappers to the garbage collector, which a long replay never lets run. */
function restoreWorld(R: Rapier, bytes: Uint8Array): World | undefined {
  const pipeline = new R.SerializationPipeline();
  const parts = pipeline.raw.deserializeAll(bytes);
  const world = parts && R.World.fromRaw(parts);
  parts?.free();
  pipeline.free();
  return world;
}

const aligned = (bytes: Uint8Array) => new Uint8Array(bytes).buffer;
