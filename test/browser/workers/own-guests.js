import { serveGuests } from "../../../src/workers/script/guests-worker/index.ts";

serveGuests({ functions: { depth: () => 42, secret: () => "hidden" } });
