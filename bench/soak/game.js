import { serveSimulation } from "../../src/workers/physics/simd/index.ts";
import simulation from "./simulation.js";

serveSimulation(simulation);
