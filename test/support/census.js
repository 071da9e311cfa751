// Counts what a page or a worker holds. Each function is sent there as text, so it uses nothing from outside itself.

/** Run it before anything else, and call `census()` after a collection. It keeps nothing alive. */
export function installCensus() {
  const held = {};
  const known = new WeakSet();
  const released = new WeakSet();
  function note(kind, thing) {
    if (thing && !known.has(thing)) held[kind].push(new WeakRef(thing));
    if (thing) known.add(thing);
  }
  function after(owner, name, hear) {
    if (owner?.[name] === undefined) return;
    const tell = (result, self, given) => {
      hear(result, self, given);
      return result;
    };
    owner[name] = new Proxy(owner[name], {
      apply: (real, self, given) => tell(real.apply(self, given), self, given),
      construct: (real, given, heir) => tell(Reflect.construct(real, given, heir), undefined, given),
    });
  }
  function track(kind, owner, name, pick = (made) => made) {
    held[kind] ??= [];
    after(owner, name, (...call) => note(kind, pick(...call)));
  }
  const releaseBy = (owner, name) => after(owner, name, (_, self, [given]) => released.add(given ?? self));

  track("workers", globalThis, "Worker");
  releaseBy(globalThis.Worker?.prototype, "terminate");
  for (const name of ["ResizeObserver", "MutationObserver", "IntersectionObserver", "PerformanceObserver"]) {
    track("observers", globalThis[name]?.prototype, "observe", (_, self) => self);
    releaseBy(globalThis[name]?.prototype, "disconnect");
  }
  for (const name of ["Buffer", "Texture", "QuerySet"]) {
    track(`gpu${name}s`, globalThis.GPUDevice?.prototype, `create${name}`);
    releaseBy(globalThis[`GPU${name}`]?.prototype, "destroy");
  }
  for (const name of ["Buffer", "Texture", "Framebuffer", "Program", "VertexArray"]) {
    track(`gl${name}s`, globalThis.WebGL2RenderingContext?.prototype, `create${name}`);
    releaseBy(globalThis.WebGL2RenderingContext?.prototype, `delete${name}`);
  }

  track("wasmMemories", WebAssembly, "Memory");
  after(WebAssembly, "instantiate", async (made) => {
    const { instance = await made } = await made;
    for (const value of Object.values(instance.exports ?? {}))
      if (value instanceof WebAssembly.Memory) note("wasmMemories", value);
  });

  track("sharedBuffers", globalThis, "SharedArrayBuffer");
  function findShared(value, depth) {
    if (value instanceof SharedArrayBuffer) note("sharedBuffers", value);
    else if (value?.constructor === Object && depth > 0)
      for (const inner of Object.values(value)) findShared(inner, depth - 1);
  }
  const data = Object.getOwnPropertyDescriptor(MessageEvent.prototype, "data");
  after(data, "get", (value) => findShared(value, 4));
  Object.defineProperty(MessageEvent.prototype, "data", data);

  const timers = new Set();
  const { setTimeout } = globalThis;
  globalThis.setTimeout = (action, ...rest) => {
    const id = setTimeout((...given) => timers.delete(id) && action(...given), ...rest);
    timers.add(id);
    return id;
  };
  after(globalThis, "setInterval", (id) => timers.add(id));
  for (const name of ["clearTimeout", "clearInterval"])
    after(globalThis, name, (_, __, [id]) => timers.delete(id));

  globalThis.census = () => {
    const counts = { timers: timers.size };
    const bytes = {};
    for (const kind of Object.keys(held)) {
      const things = held[kind].map((weak) => weak.deref()).filter((thing) => thing && !released.has(thing));
      held[kind] = things.map((thing) => new WeakRef(thing));
      counts[kind] = things.length;
      bytes[kind] = things.reduce(
        (sum, thing) => sum + (thing.size ?? (thing.buffer ?? thing).byteLength),
        0,
      );
    }
    return { counts, bytes };
  };
}
