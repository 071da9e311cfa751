import { servePhysicsWorker } from "../../../src/workers/physics/simd/index.ts";
import { toyEngine } from "../../support/physics/toy-engine.js";

servePhysicsWorker(toyEngine);
addEventListener("message", ({ data }) => {
  if (data === "crash") throw new Error("asked to");
});
