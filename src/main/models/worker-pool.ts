import { unlessAborted } from "../pacer.ts";
import type { Runtime } from "../runtime.ts";
import { type Methods, startWorker, type WorkerHandle } from "../workers/start-worker.ts";

/** Long enough for the next of a row of models, and no longer: a worker keeps the memory that it has grown to. */
const IDLE_MS = 3000;
const MOST_WORKERS = 4;

interface Member<Api extends Methods<Api>> {
  handle: WorkerHandle<Api>;
  crashed: Promise<never>;
  idleTimer?: number;
}

/** Workers of one kind, each with one job at a time, so that ending a worker cancels just that job. */
export class WorkerPool<Api extends Methods<Api>> {
  private readonly idle = new Set<Member<Api>>();
  private vacancy = Promise.withResolvers<void>();
  private free = Math.max(2, Math.min(MOST_WORKERS, navigator.hardwareConcurrency - 1));

  constructor(
    private readonly runtime: Runtime,
    private readonly name: string,
    private readonly create: () => Worker,
  ) {}

  async use<Result>(
    signal: AbortSignal,
    work: (worker: WorkerHandle<Api>) => Promise<Result>,
  ): Promise<Result> {
    while (this.free === 0) await unlessAborted(this.vacancy.promise, signal);
    this.free--;
    let member: Member<Api> | undefined;
    try {
      member = this.wake() ?? (await this.start());
      signal.throwIfAborted();
      const result = await unlessAborted(Promise.race([work(member.handle), member.crashed]), signal);
      this.park(member);
      return result;
    } catch (error) {
      member?.handle.dispose();
      throw error;
    } finally {
      this.free++;
      this.vacancy.resolve();
      this.vacancy = Promise.withResolvers();
    }
  }

  /** Those at work are ended by their signals. */
  dispose(): void {
    while (this.idle.size > 0) this.wake()!.handle.dispose();
  }

  private async start(): Promise<Member<Api>> {
    const { promise: crashed, reject: onCrash } = Promise.withResolvers<never>();
    const { name, create, runtime } = this;
    const loss = "Any model that it was reading is lost.";
    const member = { handle: await startWorker<Api>({ name, create, runtime, loss, onCrash }), crashed };
    crashed.catch(() => this.idle.delete(member));
    return member;
  }

  private wake(): Member<Api> | undefined {
    const member = [...this.idle].at(-1);
    if (member === undefined) return undefined;
    this.idle.delete(member);
    clearTimeout(member.idleTimer);
    return member;
  }

  private park(member: Member<Api>): void {
    this.idle.add(member);
    member.idleTimer = setTimeout(() => this.idle.delete(member) && member.handle.dispose(), IDLE_MS);
  }
}
