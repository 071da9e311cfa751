import { SkeinError } from "../../shared/errors.ts";
import type { GuestRequest, SpawnOptions } from "../../shared/guests/contract.ts";
import type { GuestFault, GuestNode, GuestProperties, GuestValue } from "../../shared/guests/terms.ts";
import type { Guests } from "./guests.ts";

/** A loaded ELF file. Its guests share its code. */
export class GuestProgram {
  private isLoaded = true;

  /** @internal */
  constructor(
    private readonly guests: Guests,
    private readonly number: number,
  ) {}

  /** Resolves once the guest has started, and its `_ready` has run. If either faults, it rejects and leaves nothing. */
  async spawn(options: SpawnOptions = {}): Promise<Guest> {
    if (!this.isLoaded) throw new SkeinError("disposed", "This program was disposed.", "Load it again.");
    const guest = new Guest(this.guests, this.guests.nextNumber(), this);
    try {
      await Promise.all([
        this.guests.send("spawnGuest", guest.id, this.number, options),
        guest.ask({ kind: "start" }),
      ]);
      return guest;
    } catch (error) {
      guest.dispose();
      throw error;
    }
  }

  /** Ends its guests too. */
  dispose(): void {
    for (const guest of this.guests.live.values()) if (guest.program === this) guest.dispose();
    if (this.isLoaded) this.guests.tell("unloadProgram", this.number);
    this.isLoaded = false;
  }
}

/** The page's handle on one guest, which is also an entity. */
export class Guest {
  /** Why it was stopped. Its entity stays where it is. */
  fault: GuestFault | null = null;

  /** @internal */
  constructor(
    private readonly guests: Guests,
    /** Its entity's id. */
    readonly id: number,
    readonly program: GuestProgram,
  ) {
    guests.live.set(id, this);
  }

  /** Calls are made in order, between its steps. Rejects with `guest-faulted` if it faults. */
  call(name: string, ...values: GuestValue[]): Promise<GuestValue> {
    return this.ask({ kind: "call", name, values });
  }

  /** A copy of its node's properties. */
  get(): Promise<GuestNode> {
    return this.guests.send("readGuest", this.id);
  }

  /** Changes properties of its node, or adds them. */
  set(properties: GuestProperties): Promise<void> {
    return this.guests.send("changeGuest", this.id, properties);
  }

  /** Its whole state, once the calls before this one are done. */
  snapshot(): Promise<Uint8Array> {
    return this.ask({ kind: "snapshot" }) as Promise<Uint8Array>;
  }

  /** Takes a snapshot of any guest with the same program and memory limits. It revives one that has faulted. */
  async restore(snapshot: Uint8Array): Promise<void> {
    await this.guests.send("restoreGuest", this.id, snapshot);
    this.fault = null;
  }

  /** Ends it at once, whatever it is doing. Calls that were waiting reject. */
  dispose(): void {
    if (!this.guests.live.delete(this.id)) return;
    this.guests.tell("removeGuest", this.id);
    this.guests.tickets.cancel(
      new SkeinError("disposed", "This guest was disposed.", "Spawn another."),
      this.id,
    );
  }

  /** @internal */
  ask(request: GuestRequest): Promise<GuestValue> {
    return this.guests.tickets.issue(this.id, (ticket) =>
      this.guests.send("askGuest", this.id, ticket, request),
    );
  }
}
