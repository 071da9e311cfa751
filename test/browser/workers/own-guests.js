import { sandbox, serveScripts } from "../../../src/workers/script/guests-worker/index.ts";

serveScripts(sandbox({ functions: { depth: () => 42, secret: () => "hidden" } }));
