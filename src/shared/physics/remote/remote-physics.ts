import { SkeinError } from "../../errors.ts";
import { unpackError } from "../../worker-contract.ts";
import { settleWorld } from "../checked-world.ts";
import type { PhysicsHost, PhysicsWorld } from "../contract.ts";
import type { WorldOptions } from "../descriptions.ts";
import type { PhysicsPort, Request, Response } from "./messages.ts";
import { RemoteWorld } from "./remote-world.ts";

/** Makes worlds at the other end of a port. */
export interface RemotePhysics extends PhysicsHost<"remote"> {
  /** Disposes its worlds, and stops listening. The port stays yours to close. */
  dispose(): void;
}

/** Makes worlds that live at the other end of `port`, where `servePhysics` runs. */
export function remotePhysics(port: PhysicsPort): RemotePhysics {
  return new PortHost(port);
}

export class PortHost implements RemotePhysics {
  private readonly worlds = new Map<number, RemoteWorld>();
  private nextId = 0;
  private ending: SkeinError | undefined;

  constructor(private readonly port: PhysicsPort) {
    port.addEventListener("message", this.hear);
    port.addEventListener("error", this.hearOfCrash);
    port.start?.();
  }

  get worldCount(): number {
    return this.worlds.size;
  }

  get hasEnded(): boolean {
    return this.ending !== undefined;
  }

  createWorld(options?: WorldOptions): PhysicsWorld<"remote"> {
    if (this.ending !== undefined) throw this.ending;
    const id = this.nextId++;
    const world = new RemoteWorld(id, settleWorld(options), this.post);
    this.worlds.set(id, world);
    return world;
  }

  dispose(): void {
    for (const world of [...this.worlds.values()]) world.dispose();
    this.end(new SkeinError("disposed", "This physics host was disposed.", "Start a new one."));
  }

  end(reason: SkeinError): void {
    this.ending ??= reason;
    for (const world of [...this.worlds.values()]) world.end(reason);
    this.port.removeEventListener("message", this.hear);
    this.port.removeEventListener("error", this.hearOfCrash);
  }

  private readonly post = (request: Request, transfer: ArrayBuffer[] = []): void => {
    if (request.physics === "dispose") this.worlds.delete(request.world);
    this.port.postMessage(request, transfer);
  };

  private readonly hear = ({ data }: { data: Response | undefined }): void => {
    // The port may carry the game's own messages too.
    if (data?.physics === undefined) return;
    const world = this.worlds.get(data.world ?? -1);
    if (data.physics !== "ended") world?.hear(data);
    else if (data.world === undefined) this.end(unpackError(data.error) as SkeinError);
    else world?.end(unpackError(data.error) as SkeinError);
  };

  private readonly hearOfCrash = ({ message }: { message?: string }): void => {
    const problem = `The physics worker ${message ? `crashed: ${message}` : "could not be loaded"}.`;
    this.end(new SkeinError("worker-crashed", problem, "Check its file, and start it again."));
  };
}
