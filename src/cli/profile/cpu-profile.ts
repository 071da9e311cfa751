// V8's sampled profiles, and whom they blame.

export interface CallFrame {
  functionName: string;
  url: string;
  /** From 0, like the column. */
  lineNumber: number;
  columnNumber: number;
}

interface ProfileNode {
  id: number;
  callFrame: CallFrame;
  children?: number[];
  positionTicks?: unknown;
}

/** Times are microseconds. */
export interface CpuProfile {
  nodes: ProfileNode[];
  startTime: number;
  endTime: number;
  samples: number[];
  timeDeltas: number[];
}

export interface FunctionTime {
  name: string;
  /** As `file:line`. Empty for the engine's own work. */
  source: string;
  selfMs: number;
}

/** Waiting, and the browser's own work outside any script. */
const NOT_BUSY = new Set(["(root)", "(idle)", "(program)"]);

/** Each function's own time, the largest first. That of a built-in is its caller's. */
export function functionTimes({ nodes, samples, timeDeltas }: CpuProfile): FunctionTime[] {
  const byId = new Map(nodes.map((node) => [node.id, node]));
  const parents = new Map(nodes.flatMap((node) => (node.children ?? []).map((child) => [child, node])));
  const times = new Map<string, FunctionTime>();
  for (const [at, id] of samples.entries()) {
    const sampled = byId.get(id)!;
    // The first sample's time is that which the sampler took to start.
    if (at === 0 || NOT_BUSY.has(sampled.callFrame.functionName)) continue;
    let blamed: ProfileNode | undefined = sampled;
    while (blamed !== undefined && isBuiltIn(blamed.callFrame)) blamed = parents.get(blamed.id);
    const { functionName, url, lineNumber } = (blamed ?? sampled).callFrame;
    // V8 names a function twice if it is assigned twice, as Emscripten's are.
    const name = functionName.replace(/^(.+\..+)\.\1$/, "$1") || "(anonymous)";
    const source = /^(wasm:|$)/.test(url) ? "" : `${url}:${lineNumber + 1}`;
    const time = times.get(`${name} ${source}`) ?? { name, source, selfMs: 0 };
    time.selfMs += Math.max(0, timeDeltas[at]!) / 1000;
    times.set(`${name} ${source}`, time);
  }
  return [...times.values()].sort((a, b) => b.selfMs - a.selfMs);
}

/** WebAssembly without names counts too: the function that called it says more than its number. */
function isBuiltIn({ functionName, url }: CallFrame): boolean {
  return (
    url === "" ||
    url.startsWith("node:") ||
    /^(wasm-function\[|\$func\d|js-to-wasm|wasm-to-js)/.test(functionName)
  );
}
