import { isInWorld } from "../../shared/channel/record.ts";
import { copyBody } from "../../shared/movement.ts";
import { PROBE_BYTES } from "../../shared/wire/datagram.ts";
import type { RecordEncoder } from "../../shared/wire/encode.ts";
import { readCommand } from "../../shared/wire/player-command.ts";
import { FIRST_BONE_ID, FIRST_PLAYER_ID, RECORD_BYTES } from "../../shared/wire/record.ts";
import { TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import type { ZonePlayer } from "../players/player.ts";
import type { Line, Service, Session } from "../zone/peer.ts";
import type { World } from "../zone/world.ts";
import { BATCH_RECORDS, Feed } from "./feed.ts";

const PLAYER_SILENCE_TICKS = 3 * TICKS_PER_SECOND;
/** A frozen tab still acknowledges datagrams, and queues them without bound. Only its probes stop. */
const PROBE_SILENCE_TICKS = 3 * TICKS_PER_SECOND;
const PROBES_TO_RELY_ON = 2;

/** A zone's 100-byte dialects: every entity at every tick, as far as a client's budget goes. */
export class RecordService implements Service {
  private readonly feed: Feed;
  private readonly sessions = new Set<RecordSession>();

  constructor(
    private readonly world: World,
    encoder: RecordEncoder,
  ) {
    this.feed = new Feed(world, encoder);
  }

  open(line: Line): Session {
    const session = new RecordSession(line, this.world, () => this.sessions.delete(session));
    this.sessions.add(session);
    return session;
  }

  tick(): void {
    for (const session of this.sessions) session.dropSilentPlayer();
    this.feed.advance();
    for (const session of this.sessions) session.send(this.feed);
  }
}

class RecordSession implements Session {
  /** Its first command decides who a client is, for good. */
  private id: number | undefined;
  private player: ZonePlayer | undefined;
  private heardAt = 0;
  private probes = 0;
  private probedAt = 0;
  /** Where not everything fits, each tick goes on where the last ended. */
  private nextBatch = 0;

  constructor(
    private readonly line: Line,
    private readonly world: World,
    private readonly onEnd: () => void,
  ) {}

  receive(bytes: Uint8Array): boolean {
    const { players, tick } = this.world;
    if (bytes.length === PROBE_BYTES) {
      this.probes++;
      this.probedAt = tick;
      return true;
    }
    const record = readCommand(bytes);
    if (record === undefined || !isInWorld(record.body)) return false;
    const id = FIRST_PLAYER_ID + record.player;
    this.id ??= id;
    if (id !== this.id) return false;
    this.player ??= this.claim(id);
    if (this.player === undefined) return false;
    this.heardAt = tick;
    players.setPlaying(this.player, true);
    copyBody(record.body, this.player.body);
    players.track(this.player, record.tracking);
    players.obey(this.player, record.command);
    return true;
  }

  /** Its number is freed too: a connection that a page has left can linger, while the page wants to play again. */
  dropSilentPlayer(): void {
    const { players, tick } = this.world;
    if (this.player === undefined || tick - this.heardAt <= PLAYER_SILENCE_TICKS) return;
    players.unseat(this.player);
    this.player = undefined;
  }

  send(feed: Feed): void {
    const { line } = this;
    // A client that has not taken the last tick misses this one, so at most one tick is ever queued.
    if (line.isBusy) return;
    if (this.probes >= PROBES_TO_RELY_ON && this.world.tick - this.probedAt > PROBE_SILENCE_TICKS) return;
    const affordable = Math.floor(line.bytesPerSecond / TICKS_PER_SECOND / (BATCH_RECORDS * RECORD_BYTES));
    const datagrams: Uint8Array[] = [];
    for (let left = Math.min(Math.max(1, affordable), feed.batchCount); left > 0; left--) {
      if (this.nextBatch >= feed.batchCount) this.nextBatch = 0;
      datagrams.push(...feed.batch(this.nextBatch++).fitting(line.maxDatagramBytes));
    }
    line.send(datagrams);
  }

  end(): void {
    if (this.player) this.world.players.unseat(this.player);
    this.onEnd();
  }

  private claim(id: number): ZonePlayer | undefined {
    const { world } = this;
    const isFree = id < FIRST_BONE_ID && !world.players.isSeated(id) && !world.sourceHas(id);
    if (isFree) return world.players.seat(this.line.user, () => {}, id);
    this.line.refuse("connection-refused", `player ${id - FIRST_PLAYER_ID} is taken or out of range`);
    return undefined;
  }
}
