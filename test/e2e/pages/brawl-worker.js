import { serveSimulation } from "../../../src/workers/physics/simd/index.ts";
import { brawl } from "../../support/physics/brawl-simulation.js";

serveSimulation(brawl());
