import RAPIER from "@dimforge/rapier3d-deterministic-compat";
import type { PhysicsEngine } from "../../../../shared/physics/engine.ts";
import type { Rapier } from "./api.ts";
import { rapierEngine } from "./engine.ts";

/** The build of Rapier that promises the same results on every processor. */
export const loadDeterministicRapier = (): Promise<PhysicsEngine> =>
  rapierEngine(RAPIER as unknown as Rapier, "deterministic");
