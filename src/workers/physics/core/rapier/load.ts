import { checkChoice } from "../../../../shared/errors.ts";
import { type PhysicsEngine, RAPIER_BUILDS, type RapierBuild } from "../../../../shared/physics/engine.ts";

/** Fetches and starts one build of Rapier. */
export async function loadRapier(build: RapierBuild = "simd"): Promise<PhysicsEngine> {
  if (checkChoice("build", build, RAPIER_BUILDS) === "simd")
    return (await import("./simd.ts")).loadSimdRapier();
  return (await import("./deterministic.ts")).loadDeterministicRapier();
}

/** The build that a `PhysicsEngine`'s name ends with. */
export function buildNamedIn(engineName: string): RapierBuild | undefined {
  return RAPIER_BUILDS.find((build) => engineName.endsWith(build));
}
