import RAPIER from "@dimforge/rapier3d-simd-compat";
import type { PhysicsEngine } from "../../../../shared/physics/engine.ts";
import { rapierEngine } from "./engine.ts";

/** Rapier's fastest build. */
export const loadSimdRapier = (): Promise<PhysicsEngine> => rapierEngine(RAPIER, "simd");
