import type { PhysicsEngine } from "../../shared/physics/engine.ts";
import type { PhysicsPort, PhysicsWorkerApi, Request } from "../../shared/physics/remote/messages.ts";
import { hostClock } from "../host-clock.ts";
import { serveWorker } from "../serve.ts";
import { PhysicsServer, type SavedWorld } from "./core/physics-server.ts";

export type EngineSource = PhysicsEngine | Promise<PhysicsEngine>;

/** Steps the worlds that `remotePhysics` makes at the other end of `port`. Returns a function that stops. */
export function servePhysics(port: PhysicsPort, engine: EngineSource): () => void {
  const server = new PhysicsServer(hostClock(), (response) => port.postMessage(response, []));
  const stopListening = listen(port, server);
  Promise.resolve(engine).then(
    (loaded) => server.useEngine(loaded),
    (error) => server.failToLoad(error),
  );
  return () => {
    stopListening();
    server.dispose();
  };
}

type Start = [port: PhysicsPort, worlds?: SavedWorld[]];

export function servePhysicsWorkerOn(engine: EngineSource): void {
  serveWorker<PhysicsWorkerApi & { snapshot(): Start | undefined; resume(...start: Start): void }>(
    async (context) => {
      let given: PhysicsPort;
      let port: PhysicsPort;
      const server = new PhysicsServer(context, (response) => port.postMessage(response, []));
      server.useEngine(await engine);

      function connect(...[pagePort, worlds = []]: Start): void {
        given = pagePort;
        port = context.port("batch", pagePort);
        listen(port, server);
        server.load(worlds);
      }

      function snapshot(): Start | undefined {
        const worlds = server.save();
        return worlds && [given, worlds];
      }

      return { connect, snapshot, resume: connect };
    },
  );
}

function listen(port: PhysicsPort, server: PhysicsServer): () => void {
  const hear = ({ data }: { data: Request | undefined }) => {
    if (data?.physics !== undefined) server.receive(data);
  };
  port.addEventListener("message", hear);
  port.start?.();
  return () => port.removeEventListener("message", hear);
}
