import { SkeinError } from "../../shared/errors.ts";
import { type Answers, answersTo, type Query } from "../../shared/nav/nav-records.ts";
import { MAX_WAITING_QUERIES } from "../../shared/nav/nav-terms.ts";
import type { NavLine } from "./nav-line.ts";

interface Pending {
  mesh: number;
  unanswered: number;
  onAnswers(answers: Answers): void;
  settle(error?: SkeinError): void;
}

/** The queries that the nav worker has yet to answer. */
export class PendingQueries {
  private readonly byTicket = new Map<number, Pending>();
  private lastTicket = 0;
  private waiting = 0;

  constructor(private readonly line: NavLine) {}

  /** Gives `request` its ticket. The answers come in order, in as many parts as the worker takes turns. */
  ask(request: Query, signal: AbortSignal | undefined, onAnswers: Pending["onAnswers"]): Promise<void> {
    return new Promise((resolve, reject) => {
      const { mesh } = request;
      const count = answersTo(request);
      if (signal?.aborted) throw cancelled(signal);
      if (count === 0) return resolve();
      if (this.waiting + count > MAX_WAITING_QUERIES) throw tooMany(this.waiting + count);
      const ticket = (this.lastTicket + 1) >>> 0;
      this.lastTicket = request.ticket = ticket;
      this.line.send(request);

      const cancel = () => {
        // With no room to say so, the worker answers in vain, which does no harm.
        this.line.trySend({ type: "cancel", ticket });
        pending.settle(cancelled(signal!));
      };
      const pending: Pending = {
        mesh,
        unanswered: count,
        onAnswers,
        settle: (error) => {
          this.waiting -= pending.unanswered;
          this.byTicket.delete(ticket);
          signal?.removeEventListener("abort", cancel);
          if (error) reject(error);
          else resolve();
        },
      };
      signal?.addEventListener("abort", cancel);
      this.byTicket.set(ticket, pending);
      this.waiting += count;
    });
  }

  receive(answers: Answers): void {
    const pending = this.byTicket.get(answers.ticket);
    if (pending === undefined) return;
    pending.onAnswers(answers);
    pending.unanswered -= answers.statuses.length;
    this.waiting -= answers.statuses.length;
    if (pending.unanswered === 0) pending.settle();
  }

  rejectAll(mesh: number, error: SkeinError): void {
    for (const pending of this.byTicket.values()) if (pending.mesh === mesh) pending.settle(error);
  }
}

function cancelled({ reason }: AbortSignal): SkeinError {
  return new SkeinError("cancelled", "The query was cancelled.", "Its signal was aborted.", {
    cause: reason,
  });
}

function tooMany(count: number): SkeinError {
  return new SkeinError(
    "queue-full",
    `${count} queries would be waiting, and the limit is ${MAX_WAITING_QUERIES}.`,
    "Wait for some answers before asking more.",
  );
}
