import { declareStock } from "../../serve.ts";
import { servePhysicsWorker } from "./index.ts";

declareStock("rapier-simd");
servePhysicsWorker();
