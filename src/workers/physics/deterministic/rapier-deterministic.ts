import { declareStock } from "../../serve.ts";
import { servePhysicsWorker } from "./index.ts";

declareStock("rapier-deterministic");
servePhysicsWorker();
