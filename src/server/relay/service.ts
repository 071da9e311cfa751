import type { Clock } from "../../shared/clock.ts";
import { LOCKSTEP_VERSION, type PeerMessage, type RelayMessage } from "../../shared/lockstep/messages.ts";
import { describeMisfit, STEPS_PER_TURN, TURN_MS } from "../../shared/simulation/terms.ts";
import type { Line, Service, Session } from "../zone/peer.ts";
import { Guest } from "./guest.ts";
import { EMPTY_ROOM_MS } from "./limits.ts";
import { Room } from "./room.ts";

interface RelaySettings {
  maxPeers: number;
  maxRooms: number;
  speed: number;
  evictAfterMs: number;
}

/** One game at a relay. */
export interface RoomSummary {
  module: string;
  room: string;
  players: number[];
  /** The steps that its turns so far cover. */
  steps: number;
}

type Hello = PeerMessage & { type: "hello" };
type Refusal = Omit<RelayMessage & { type: "refused" }, "type">;

/** Greets each peer, and shows it to its room. Rooms of different modules may have the same name. */
export class RelayService implements Service {
  private readonly rooms = new Map<string, Room>();
  private readonly guests = new Set<Guest>();

  constructor(
    private readonly clock: Clock,
    private readonly settings: RelaySettings,
  ) {}

  open(line: Line): Session {
    const guest = new Guest(line, this.clock, this.settings.evictAfterMs);
    this.guests.add(guest);
    guest.onMessage = (message) => {
      guest.onMessage = () => {};
      const refusal = message.type === "hello" ? this.greet(guest, message) : undefined;
      if (refusal !== undefined) guest.tell({ type: "refused", ...refusal });
    };
    return {
      receive: (bytes) => guest.receive(bytes),
      end: () => {
        this.guests.delete(guest);
        guest.end();
      },
    };
  }

  tick(): void {
    const now = this.clock.now();
    for (const guest of this.guests) guest.tick(now);
    for (const [key, room] of this.rooms) {
      room.tick(now);
      if (room.players.length === 0 && now - room.emptiedAt > EMPTY_ROOM_MS) this.rooms.delete(key);
    }
  }

  summaries(): RoomSummary[] {
    return [...this.rooms.values()].map(({ identity, name, players, log }) => ({
      module: identity.id,
      room: name,
      players,
      steps: log.next * STEPS_PER_TURN,
    }));
  }

  private greet(guest: Guest, hello: Hello): Refusal | undefined {
    if (hello.protocol !== LOCKSTEP_VERSION) {
      const problem = `The relay speaks version ${LOCKSTEP_VERSION} of the lockstep protocol, and this page speaks ${hello.protocol}.`;
      return { code: "unknown-version", problem, fix: "Use the same release of Skein for both." };
    }
    const room = this.roomFor(hello);
    const misfit = describeMisfit(room.identity, hello.identity);
    if (misfit !== undefined) {
      const fix =
        "Every peer needs the same version of the module and the same build of Rapier. Between processors, use the deterministic build.";
      return { code: "wrong-simulation", problem: `The room "${room.name}" holds ${misfit}.`, fix };
    }
    if (room.admit(guest, hello.seat)) return;
    const problem = `The room "${room.name}" is full, with ${this.settings.maxPeers} peers.`;
    return { code: "zone-full", problem, fix: "Join another room, or raise the relay's maxPeers." };
  }

  private roomFor({ room: name, identity }: Hello): Room {
    const { rooms, settings } = this;
    const key = JSON.stringify([identity.id, name]);
    const known = rooms.get(key);
    // A room that is empty holds no one back who has a newer module.
    if (known && (known.players.length > 0 || describeMisfit(known.identity, identity) === undefined))
      return known;
    rooms.delete(key);
    // There are as many rooms as clients at most, so when they have run out, one is empty.
    for (const [other, room] of rooms)
      if (rooms.size >= settings.maxRooms && room.players.length === 0) rooms.delete(other);
    const { id, version, engine, probe } = identity;
    const rules = { maxPeers: settings.maxPeers, turnMs: TURN_MS / settings.speed };
    const room = new Room(name, { id, version, engine, probe }, this.clock, rules);
    rooms.set(key, room);
    return room;
  }
}
