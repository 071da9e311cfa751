import { serveScripts } from "../../../src/workers/script/index.ts";

serveScripts();
