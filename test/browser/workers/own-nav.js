import { serveNav } from "../../../src/workers/nav/index.ts";

// As in an engine that cannot wait on shared memory without blocking.
Atomics.waitAsync = undefined;
serveNav();
