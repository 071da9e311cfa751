import { COLLECTION_CALLS } from "./collections.ts";
import { HEAP_CALLS } from "./heap.ts";
import type { HostCalls } from "./host.ts";
import { MATHS_CALLS } from "./maths.ts";
import { NODE_CALLS } from "./nodes.ts";
import { VALUE_CALLS } from "./values.ts";

/** godot-sandbox's calls start here. Lower numbers are Linux's. */
export const FIRST_HOST_CALL = 480;

export const HOST_CALLS: HostCalls = {
  ...HEAP_CALLS,
  ...VALUE_CALLS,
  ...COLLECTION_CALLS,
  ...MATHS_CALLS,
  ...NODE_CALLS,
};
