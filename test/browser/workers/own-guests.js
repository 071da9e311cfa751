import { sandbox, serveScripts } from "../../../src/workers/script/index.ts";

serveScripts(sandbox({ functions: { depth: () => 42, secret: () => "hidden" } }));
