import { SkeinError } from "../../../../shared/errors.ts";
import type { GuestNews, GuestRequest } from "../../../../shared/guests/contract.ts";
import type { GuestFault, GuestValue } from "../../../../shared/guests/terms.ts";
import { packError } from "../../../../shared/worker-contract.ts";
import type { Guest } from "./guest.ts";

const MOST_WAITING = 1024;
const STEP_FUNCTIONS = ["_physics_process", "_process"];

interface Ticketed {
  readonly ticket: number;
  readonly request: GuestRequest;
}

export interface SavedResident {
  readonly waiting: Ticketed[];
  readonly answering: number | undefined;
  readonly missedSeconds: number;
  readonly state: Uint8Array | GuestFault;
}

/** A guest in the worker: it takes the page's requests in order, and steps when it has none. */
export class Resident {
  private waiting: Ticketed[] = [];
  /** The ticket of the work in hand. A step has none. */
  private answering: number | undefined;
  private missedSeconds = 0;

  constructor(
    readonly id: number,
    readonly guest: Guest,
    private readonly tell: (news: GuestNews) => void,
  ) {}

  ask(ticket: number, request: GuestRequest): void {
    if (this.waiting.length === MOST_WAITING)
      throw new SkeinError(
        "queue-full",
        `${MOST_WAITING} calls are waiting for this guest.`,
        "Await some of them.",
      );
    this.waiting.push({ ticket, request });
  }

  /** A busy guest misses the step, and its next is that much longer. Returns whether work is left over. */
  step(seconds: number, budget: number): boolean {
    const { guest } = this;
    if (guest.fault) return false;
    this.missedSeconds += seconds;
    if (guest.isBusy || this.waiting[0]?.request.kind === "start") return false;
    const name = STEP_FUNCTIONS.find((each) => guest.has(each));
    const delta = this.missedSeconds;
    this.missedSeconds = 0;
    return name !== undefined && this.attempt(() => guest.beginStep(name, delta)) && this.work(budget);
  }

  /** Does one piece of work, or `budget` instructions of it. Returns whether there is more. */
  work(budget: number): boolean {
    const { guest, waiting } = this;
    this.attempt(() => {
      if (!guest.isBusy) this.take(waiting.shift());
      if (guest.isBusy && guest.run(budget)) this.answer(guest.result);
    });
    return guest.isBusy || waiting.length > 0;
  }

  /** Requests that were waiting go on to the restored guest. One that was under way is lost. */
  restore(snapshot: Uint8Array): void {
    this.guest.restore(snapshot);
    this.missedSeconds = 0;
    this.refuse(new SkeinError("cancelled", "The guest was restored during this call.", "Call it again."));
  }

  save(): SavedResident {
    const { guest } = this;
    let snapshot: Uint8Array | undefined;
    if (!guest.fault) this.attempt(() => (snapshot = guest.snapshot()));
    const { waiting, answering, missedSeconds } = this;
    return { waiting, answering, missedSeconds, state: snapshot ?? guest.fault! };
  }

  load({ waiting, answering, missedSeconds, state }: SavedResident): void {
    if (state instanceof Uint8Array) this.guest.restore(state);
    else this.guest.stop(state);
    this.waiting = waiting;
    this.answering = answering;
    this.missedSeconds = missedSeconds;
  }

  private take(next: Ticketed | undefined): void {
    if (!next) return;
    const { guest } = this;
    const { request } = next;
    this.answering = next.ticket;
    if (request.kind === "snapshot") this.answer(guest.snapshot());
    else if (request.kind === "call") guest.begin(request.name, ...request.values);
    else if (guest.fault || guest.has("_ready")) guest.begin("_ready");
    else this.answer(null);
  }

  private attempt(action: () => void): boolean {
    const { guest } = this;
    const earlier = guest.fault;
    try {
      action();
      return true;
    } catch (error) {
      if (!(error instanceof SkeinError)) throw error;
      if (guest.fault && !earlier) this.tell({ kind: "fault", id: this.id, fault: guest.fault });
      this.refuse(error);
      return false;
    }
  }

  private answer(value: GuestValue): void {
    if (this.answering !== undefined) this.tell({ kind: "answer", ticket: this.answering, value });
    this.answering = undefined;
  }

  private refuse(error: SkeinError): void {
    if (this.answering !== undefined)
      this.tell({ kind: "refusal", ticket: this.answering, error: packError(error) });
    this.answering = undefined;
  }
}
