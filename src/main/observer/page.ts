// The page that `skein observe` opens: the real client, with its default appearance.

import { Box3, Sphere, Vector3 } from "three/webgpu";
import type { SkeinError } from "../../shared/errors.ts";
import type { Transport } from "../../shared/net-contract.ts";
import type { Observation, ObserveRequest, ObserveResult, Observer } from "../../shared/observer-contract.ts";
import { meanAndP99 } from "../../shared/summarise.ts";
import { packError } from "../../shared/worker-contract.ts";
import { createRuntime } from "../create-runtime.ts";
import { connectZone, type Zone } from "../net/zone.ts";
import type { Runtime } from "../runtime.ts";
import { copyToPlainCanvas } from "../viewer/plain-canvas.ts";

/** The first frames with entities compile shaders, which says nothing about the rest. */
const WARM_UP_FRAMES = 3;

let runtime: Runtime;
let zone: Zone;

async function observe({
  url,
  seconds,
  backend,
  entities,
  ...options
}: ObserveRequest): Promise<Observation> {
  const canvas = document.querySelector("canvas")!;
  runtime = await createRuntime({
    canvas,
    backend,
    antialias: false,
    frameBudgetMs: false,
    showErrors: false,
  });
  const errors: SkeinError[] = [];
  runtime.on("error", (error) => errors.push(error));
  runtime.start();
  await frames(1);

  zone = await connectZone(runtime, url, options);
  const transport = await new Promise<Transport>((resolve, reject) => {
    zone.on("status", (status) =>
      status.transport === null ? reject(errors.at(-1)) : resolve(status.transport),
    );
  });

  const start = performance.now();
  const costs: number[] = [];
  let warmUpEnd = WARM_UP_FRAMES;
  runtime.on("frame", (frame) => {
    if (costs.push(frame.lastMainThreadMs) < warmUpEnd && zone.count === 0) warmUpEnd++;
  });
  await new Promise((resolve) => setTimeout(resolve, 1000 * seconds));
  const fps = (1000 * costs.length) / (performance.now() - start);
  const [stats, live] = await Promise.all([zone.stats(), entities ? zone.inspectAll() : undefined]);
  // A refusal that was slow to arrive.
  if (zone.status.state !== "live" && stats.datagrams === 0) throw errors.at(-1);
  return {
    transport: zone.status.transport ?? transport,
    ...stats,
    entityCount: live?.length ?? zone.count,
    backend: runtime.backend,
    fps,
    mainThreadMs: meanAndP99(costs.length > warmUpEnd ? costs.slice(warmUpEnd) : costs),
    warnings: errors.map(({ code, message }) => ({ code, message })),
    entities: live?.sort((a, b) => a.id - b.id),
  };
}

async function frameEntities(): Promise<void> {
  const box = new Box3();
  for (const { position } of await zone.inspectAll()) box.expandByPoint(new Vector3(...position));
  if (!box.isEmpty()) {
    const { center, radius } = box.getBoundingSphere(new Sphere());
    const distance = Math.max(8, 1.9 * radius);
    runtime.setOrigin(center);
    runtime.camera.position.set(0, 0.55, 0.83).multiplyScalar(distance);
    runtime.camera.lookAt(0, 0, 0);
    runtime.camera = Object.assign(runtime.camera, { near: distance / 100, far: 4 * distance });
  }
  await frames(3);
  if (runtime.backend === "webgpu") runtime.canvas.replaceWith(await copyToPlainCanvas(runtime));
}

async function frames(count: number): Promise<void> {
  for (let frame = 0; frame < count; frame++) await new Promise(requestAnimationFrame);
}

const observer: Observer = {
  async observe(request) {
    const result: ObserveResult = await observe(request).then(
      (observation) => ({ observation }),
      (error) => ({ error: packError(error) }),
    );
    return JSON.stringify(result);
  },
  frameEntities,
};
Object.assign(globalThis, { observer });
