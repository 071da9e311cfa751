import type { GuestValue } from "../../shared/guests/terms.ts";

interface Waiting {
  readonly guest: number;
  resolve(value: GuestValue): void;
  reject(error: unknown): void;
}

/** Requests whose answers come later, as news. */
export class Tickets {
  private readonly waiting = new Map<number, Waiting>();
  private last = 0;

  issue(guest: number, send: (ticket: number) => Promise<void>): Promise<GuestValue> {
    const ticket = ++this.last;
    return new Promise((resolve, reject) => {
      this.waiting.set(ticket, { guest, resolve, reject });
      send(ticket).catch((error) => this.take(ticket)?.reject(error));
    });
  }

  take(ticket: number): Waiting | undefined {
    const waiting = this.waiting.get(ticket);
    this.waiting.delete(ticket);
    return waiting;
  }

  /** Those of one guest, or all. */
  cancel(reason: Error, guest?: number): void {
    for (const [ticket, waiting] of this.waiting)
      if (guest === undefined || waiting.guest === guest) this.take(ticket)!.reject(reason);
  }
}
