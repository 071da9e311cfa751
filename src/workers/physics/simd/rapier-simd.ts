import { servePhysicsWorker } from "./index.ts";

servePhysicsWorker();
