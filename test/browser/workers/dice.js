import { serveWorker } from "../../../src/workers/serve.ts";
import { dice } from "../../support/dice-thread.js";

serveWorker((context) => dice(context));
