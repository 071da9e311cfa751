import type { Clock } from "../../../shared/clock.ts";
import { clauseOf, SkeinError } from "../../../shared/errors.ts";
import type { PhysicsEngine } from "../../../shared/physics/engine.ts";
import type { Request, Response } from "../../../shared/physics/remote/messages.ts";
import { packError } from "../../../shared/worker-contract.ts";
import { explainFailure, isTrap } from "./run-command.ts";
import { ServedWorld } from "./served-world.ts";

export type SavedWorld = ReturnType<ServedWorld["save"]>;

/** Keeps the worlds of one port. Requests that come before the engine has loaded wait, in order. */
export class PhysicsServer {
  private readonly worlds = new Map<number, ServedWorld>();
  private engine: PhysicsEngine | undefined;
  private early: Request[] = [];
  private hasEnded = false;

  constructor(
    private readonly clock: Clock,
    private readonly post: (response: Response) => void,
  ) {}

  useEngine(engine: PhysicsEngine): void {
    this.engine = engine;
    for (const request of this.early.splice(0)) this.receive(request);
  }

  failToLoad(cause: unknown): void {
    const problem = `The physics engine could not be loaded (${clauseOf(cause)}).`;
    this.end(new SkeinError("physics-failed", problem, "Check that WebAssembly is allowed here.", { cause }));
  }

  receive(request: Request): void {
    if (this.hasEnded) return;
    if (this.engine === undefined) return void this.early.push(request);
    const world = this.worlds.get(request.world);
    if (request.physics === "create") this.create(this.engine, request);
    else if (request.physics === "batch") world?.take(request.batch);
    else if (request.physics === "heard") world?.heard();
    else if (this.worlds.delete(request.world)) world?.dispose();
  }

  /** For a capture that starts in mid-run. Undefined while a world is in the middle of a batch. */
  save(): SavedWorld[] | undefined {
    const worlds = [...this.worlds.values()];
    return worlds.some(({ isInBatch }) => isInBatch) ? undefined : worlds.map((world) => world.save());
  }

  load(worlds: SavedWorld[]): void {
    for (const saved of worlds) {
      if (!this.worlds.has(saved.request.world)) this.receive(saved.request);
      this.worlds.get(saved.request.world)?.load(saved);
    }
  }

  dispose(): void {
    if (this.hasEnded) return;
    const worlds = [...this.worlds.values()];
    this.end(new SkeinError("disposed", "The physics server was stopped.", "Start a new one."));
    for (const world of worlds) world.dispose();
  }

  private create(engine: PhysicsEngine, request: Request & { physics: "create" }): void {
    try {
      const line = { post: this.post, onTrap: (error: SkeinError) => this.end(error) };
      this.worlds.set(request.world, new ServedWorld(engine, request, this.clock, line));
    } catch (thrown) {
      const error = explainFailure("createWorld", thrown);
      if (isTrap(error)) this.end(error);
      else this.post({ physics: "ended", world: request.world, error: packError(error) });
    }
  }

  private end(reason: SkeinError): void {
    this.hasEnded = true;
    for (const world of this.worlds.values()) world.stop();
    this.worlds.clear();
    this.early = [];
    this.post({ physics: "ended", error: packError(reason) });
  }
}
