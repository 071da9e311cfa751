import type { Clock } from "../../shared/clock.ts";
import type { PhysicsEngine } from "../../shared/physics/engine.ts";
import type { PhysicsPort, PhysicsWorkerApi, Request } from "../../shared/physics/remote/messages.ts";
import { hostClock } from "../host-clock.ts";
import { serveWorker } from "../serve.ts";
import { PhysicsServer } from "./core/physics-server.ts";

export type EngineSource = PhysicsEngine | Promise<PhysicsEngine>;

/** Steps the worlds that `remotePhysics` makes at the other end of `port`. Returns a function that stops. */
export function servePhysics(port: PhysicsPort, engine: EngineSource): () => void {
  return serveOn(port, engine, hostClock());
}

export function servePhysicsWorkerOn(engine: EngineSource): void {
  serveWorker<PhysicsWorkerApi>(async (context) => {
    const loaded = await engine;
    return { connect: (port) => void serveOn(context.port("batch", port), loaded, context) };
  });
}

function serveOn(port: PhysicsPort, engine: EngineSource, clock: Clock): () => void {
  const server = new PhysicsServer(clock, (response) => port.postMessage(response, []));
  const hear = ({ data }: { data: Request | undefined }) => {
    if (data?.physics !== undefined) server.receive(data);
  };
  port.addEventListener("message", hear);
  port.start?.();
  Promise.resolve(engine).then(
    (loaded) => server.useEngine(loaded),
    (error) => server.failToLoad(error),
  );
  return () => {
    port.removeEventListener("message", hear);
    server.dispose();
  };
}
