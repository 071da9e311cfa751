import type { Mesh } from "three/webgpu";
import { KIND_COUNT } from "../../shared/channel/record.ts";
import { checkInteger, checkRange, SkeinError } from "../../shared/errors.ts";
import {
  type GuestNews,
  SANDBOX,
  type SandboxApi,
  type SandboxNotice,
} from "../../shared/guests/contract.ts";
import type { GuestFault, GuestProperties, GuestValue } from "../../shared/guests/terms.ts";
import type { ScriptApi } from "../../shared/script-contract.ts";
import { unpackError } from "../../shared/worker-contract.ts";
import { EntityFeed, openFeed } from "../entity-feed.ts";
import type { Appearance } from "../poses/appearance.ts";
import { interpolated } from "../poses/motion.ts";
import type { FileSource } from "../read-file.ts";
import type { Runtime } from "../runtime.ts";
import { type Guest, GuestProgram } from "./guest.ts";
import { type LoadProgramOptions, readProgramFile } from "./program-file.ts";
import { Tickets } from "./tickets.ts";

/** For `openGuests`. */
export interface GuestsOptions {
  /** How often each guest's `_physics_process` is called. Default 0.05. */
  stepSeconds?: number;
  /** Starts a worker of your own, whose file calls `serveGuests({ functions })`. */
  worker?: () => Worker;
}

/** What guests tell of. */
export interface GuestEvents {
  /** What a guest printed. It is the guest's text: show it as text. */
  output: { guest: Guest; text: string; isError: boolean };
  message: { guest: Guest; name: string; values: GuestValue[] };
  /** With no listener, the runtime reports it as `guest-faulted`. */
  fault: { guest: Guest; fault: GuestFault };
}

type Api = ScriptApi & SandboxApi;

const createGuestsWorker = () =>
  new Worker(new URL("../../workers/script/guests.ts", import.meta.url), {
    type: "module",
    name: "guests",
  });

/** Starts a script worker that runs guests. */
export function openGuests(
  runtime: Runtime,
  { stepSeconds = 0.05, worker }: GuestsOptions = {},
): Promise<Guests> {
  return openFeed(
    runtime,
    () => new Guests(runtime, interpolated(checkRange("stepSeconds", stepSeconds, 0.001, 60))),
    (guests) => guests.open(worker ?? createGuestsWorker, stepSeconds),
  );
}

/** The page's handle on the guests in a script worker, and on their entities. */
export class Guests extends EntityFeed<GuestEvents, Api, SandboxNotice> {
  /** @internal */
  readonly live = new Map<number, Guest>();
  /** @internal */
  readonly tickets = new Tickets();
  private lastNumber = 0;

  /** Loads a static RV64 ELF file. */
  async load(source: FileSource, options: LoadProgramOptions = {}): Promise<GuestProgram> {
    const number = this.nextNumber();
    await this.send("loadProgram", number, ...(await readProgramFile(source, options)));
    return new GuestProgram(this, number);
  }

  /** Sets how a class (0 to 255) is drawn. Returns the mesh, for `visible`, `layers` and `renderOrder`. */
  draw(entityClass: number, appearance: Appearance): Mesh {
    return this.layer.draw(checkInteger("The entity class", entityClass, 0, KIND_COUNT - 1), appearance);
  }

  /** The guest whose entity has that id. */
  guest(id: number): Guest | null {
    return this.live.get(id) ?? null;
  }

  /** Makes an object that guests can be given, or changes some of its properties. Null removes it. */
  setObject(name: string, properties: GuestProperties | null): Promise<void> {
    return this.send("setObject", name, properties);
  }

  /** A copy of an object's properties, as guests have left them. */
  async getObject(name: string): Promise<GuestProperties | null> {
    return (await this.send("readObject", name)) ?? null;
  }

  /** @internal */
  async open(create: () => Worker, stepSeconds: number): Promise<void> {
    await this.startWorker({
      name: "guests",
      create,
      loss: "Its guests are lost.",
      onNotice: (notice) => this.receive(notice),
    });
    this.whenDisposed(() => {
      this.live.clear();
      this.tickets.cancel(this.worker.failure!);
    });
    await this.send("need", SANDBOX);
    await this.send("openSandbox", stepSeconds);
  }

  /** @internal */
  nextNumber(): number {
    return ++this.lastNumber;
  }

  /** @internal */
  send<Name extends keyof Api>(method: Name, ...parameters: Parameters<Api[Name]>) {
    return this.worker.call(method, parameters);
  }

  /** @internal For what can fail only because the worker has ended. */
  tell<Name extends keyof Api>(method: Name, ...parameters: Parameters<Api[Name]>): void {
    this.send(method, ...parameters).catch(() => {});
  }

  private receive(notice: SandboxNotice): void {
    if (Array.isArray(notice)) for (const news of notice) this.hear(news);
    else this.layer.attach(notice);
  }

  private hear(news: GuestNews): void {
    if (news.kind === "answer") this.tickets.take(news.ticket)?.resolve(news.value);
    else if (news.kind === "refusal") this.tickets.take(news.ticket)?.reject(unpackError(news.error));
    else this.hearOfGuest(news);
  }

  private hearOfGuest(news: Extract<GuestNews, { id: number }>): void {
    const guest = this.live.get(news.id);
    if (!guest) return;
    if (news.kind === "output") this.emit("output", { guest, text: news.text, isError: news.isError });
    else if (news.kind === "message") this.emit("message", { guest, name: news.name, values: news.values });
    else {
      guest.fault = news.fault;
      if (this.hasListeners("fault")) this.emit("fault", { guest, fault: news.fault });
      else
        this.runtime.report(
          new SkeinError("guest-faulted", news.fault.message, "Only that guest has stopped."),
        );
    }
  }
}
