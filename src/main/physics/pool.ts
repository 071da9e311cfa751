import { checkChoice, checkInteger, type SkeinError } from "../../shared/errors.ts";
import type { PhysicsHost, PhysicsWorld } from "../../shared/physics/contract.ts";
import type { WorldOptions } from "../../shared/physics/descriptions.ts";
import { RAPIER_BUILDS, type RapierBuild } from "../../shared/physics/engine.ts";
import type { PhysicsWorkerApi } from "../../shared/physics/remote/messages.ts";
import { PortHost } from "../../shared/physics/remote/remote-physics.ts";
import type { MeteredThread } from "../frame-meter.ts";
import { checkIsolation } from "../isolation.ts";
import { startWorker, type WorkerHandle } from "../workers/start-worker.ts";

export interface PhysicsWorkerOptions {
  /** Default `simd`. Only `deterministic` promises the same results on every processor. */
  build?: RapierBuild;
  /** Starts the worker: one that calls `servePhysicsWorker`, or Skein's own where a bundler does not find it. */
  worker?: () => Worker;
}

/** For `startPhysicsPool`. */
export interface PhysicsPoolOptions extends PhysicsWorkerOptions {
  /** Default: one for each core but two, and at most 8. */
  workers?: number;
}

const MAX_WORKERS = 64;
const WORKERS: Record<RapierBuild, () => Worker> = {
  simd: () =>
    new Worker(new URL("../../workers/physics/simd/rapier-simd.ts", import.meta.url), {
      type: "module",
      name: "physics",
    }),
  deterministic: () =>
    new Worker(new URL("../../workers/physics/deterministic/rapier-deterministic.ts", import.meta.url), {
      type: "module",
      name: "physics",
    }),
};

interface Member {
  worker: WorkerHandle<PhysicsWorkerApi>;
  host: PortHost;
  port: MessagePort;
}

/** Starts workers for several worlds. It needs no runtime, so it also serves a page that draws nothing. */
export function startPhysicsPool(options: PhysicsPoolOptions = {}): Promise<PhysicsPool> {
  return startPool(options, true);
}

/** @internal Only a pool that outlasts its worlds has a use for a new worker in place of a dead one. */
export async function startPool(options: PhysicsPoolOptions, isLasting: boolean): Promise<PhysicsPool> {
  const { workers = Math.max(1, Math.min(8, navigator.hardwareConcurrency - 2)), build = "simd" } = options;
  checkIsolation();
  checkInteger("workers", workers, 1, MAX_WORKERS);
  const create = options.worker ?? WORKERS[checkChoice("build", build, RAPIER_BUILDS)];
  const names = Array.from({ length: workers }, (_, index) =>
    workers === 1 ? "physics" : `physics ${index + 1}`,
  );
  const results = await Promise.allSettled(names.map((name) => startMember(name, create, isLasting)));
  const pool = new PhysicsPool(
    results.flatMap((result) => (result.status === "fulfilled" ? result.value : [])),
  );
  const failure = results.find((result) => result.status === "rejected");
  if (failure === undefined) return pool;
  pool.dispose();
  throw failure.reason;
}

/** Workers that share the stepping of several worlds. */
export class PhysicsPool implements PhysicsHost<"remote"> {
  private readonly members: Member[];
  private readonly threads = new WeakMap<PhysicsWorld, MeteredThread>();

  /** @internal */
  constructor(members: Member[]) {
    this.members = members;
  }

  /** On the worker that has the fewest worlds. A worker that crashes takes only its own with it, and is replaced. */
  createWorld(options?: WorldOptions): PhysicsWorld<"remote"> {
    const load = ({ host }: Member) => (host.hasEnded ? Number.POSITIVE_INFINITY : host.worldCount);
    const { host, worker } = this.members.reduce((best, other) => (load(other) < load(best) ? other : best));
    const world = host.createWorld(options);
    this.threads.set(world, worker);
    return world;
  }

  /** Ends the workers, and their worlds. */
  dispose(): void {
    for (const { worker, host, port } of this.members) {
      host.dispose();
      port.close();
      worker.dispose();
    }
  }

  /** @internal */
  threadOf(world: PhysicsWorld): MeteredThread | undefined {
    return this.threads.get(world);
  }
}

async function startMember(name: string, create: () => Worker, isLasting: boolean): Promise<Member> {
  const member = {} as Member;
  function connect(): Promise<void> {
    const { port1: port, port2 } = new MessageChannel();
    Object.assign(member, { port, host: new PortHost(port) });
    return member.worker.call("connect", [port2], [port2]);
  }
  function onCrash(error: SkeinError): void {
    member.host.end(error);
    member.port.close();
  }
  function onRestart(error: SkeinError): void {
    onCrash(error);
    // It fails only if this worker ends too, which the host is told of.
    connect().catch(() => {});
  }
  const loss = "Its worlds are lost.";
  member.worker = await startWorker({ name, create, loss, onCrash, ...(isLasting && { onRestart }) });
  await connect().catch((error) => {
    member.worker.dispose();
    throw error;
  });
  return member;
}
