import { serveSimulation } from "../../src/workers/physics/simd/index.ts";
import { tampered } from "./module.js";

serveSimulation(tampered(self.name === "faulty"));
