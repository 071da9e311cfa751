import { NO_SLOT } from "../../../shared/channel/id-index.ts";
import { KIND_COUNT } from "../../../shared/channel/record.ts";
import type { PoseWriter } from "../../../shared/channel/writer.ts";
import type { SkeinError } from "../../../shared/errors.ts";
import { withRoom } from "../../../shared/grow.ts";
import type { ZoneStats } from "../../../shared/net-contract.ts";
import type { Triple, Vec3 } from "../../../shared/vectors.ts";
import { PAYLOAD_WORDS } from "../../../shared/wire/record.ts";
import type { ZoneEntity } from "../../../shared/zone-terms.ts";
import type { BoneReader } from "./avatars/bone-reader.ts";
import { ChangeLog } from "./change-log.ts";

/** Further than this from where it could be, an entity jumps instead of gliding. */
export const LONGEST_BLEND_METRES = 8;

const Tenancy = { vacant: 0, unsignedId: 1, signedId: 2 } as const;

const scale = { x: 1, y: 1, z: 1 };

/** Who is in the pose channel, whatever the dialect, and the count of what has happened. */
export class Roster {
  readonly stats: ZoneStats = {
    dialect: null,
    datagrams: 0,
    bytes: 0,
    records: 0,
    rejected: 0,
    outdated: 0,
    refused: 0,
    lost: 0,
    roundTripMs: null,
    bufferMs: null,
  };
  /** By class: 1 turns an entity along its velocity. */
  readonly facesVelocity = new Uint8Array(KIND_COUNT);
  changes: ChangeLog | undefined;
  /** While the page draws avatars. */
  bones: BoneReader | undefined;

  private ids = new Int32Array(0);
  private tenancies = new Uint8Array(0);
  private readonly warned = new Set<SkeinError["code"]>();

  constructor(
    readonly writer: PoseWriter,
    readonly warn: (error: SkeinError) => void,
  ) {}

  has(slot: number): boolean {
    return this.tenancies[slot]! > Tenancy.vacant;
  }

  idOf(slot: number): number {
    return this.tenancies[slot] === Tenancy.signedId ? this.ids[slot]! : this.ids[slot]! >>> 0;
  }

  *liveSlots(): Generator<number> {
    for (let slot = 0; slot < this.writer.slotCount; slot++) if (this.has(slot)) yield slot;
  }

  /** `NO_SLOT` if there is no room. */
  spawn(id: number, entityClass: number): number {
    const { writer } = this;
    if (!writer.hasRoomFor(entityClass)) {
      this.stats.refused++;
      if (this.isFirst("entity-limit")) this.warn(writer.limitError());
      return NO_SLOT;
    }
    const slot = writer.spawn(id, entityClass);
    this.ids = withRoom(this.ids, writer.slotCount);
    this.tenancies = withRoom(this.tenancies, writer.slotCount);
    this.ids[slot] = id;
    this.tenancies[slot] = id < 0 ? Tenancy.signedId : Tenancy.unsignedId;
    this.changes?.spawn(id, entityClass);
    return slot;
  }

  remove(slot: number): void {
    this.changes?.remove(this.idOf(slot));
    this.tenancies[slot] = Tenancy.vacant;
    this.writer.remove(slot);
  }

  /** A hidden entity has no size. */
  setHidden(slot: number, isHidden: boolean): void {
    this.writer.peek(slot).getScale(scale);
    if ((scale.x === 0) === isHidden) return;
    scale.x = scale.y = scale.z = isHidden ? 0 : 1;
    this.writer.teleport(slot).setScale(scale);
  }

  clear(): void {
    for (let slot = 0; slot < this.writer.slotCount; slot++) if (this.has(slot)) this.remove(slot);
    this.writer.commit();
    this.bones?.troupe.clear();
  }

  watchChanges(enabled: boolean): void {
    const changes = enabled ? new ChangeLog() : undefined;
    this.changes = changes;
    if (changes === undefined) return;
    for (const slot of this.liveSlots()) changes.spawn(this.idOf(slot), this.writer.peek(slot).kind);
  }

  /** As the pose channel has it: rounded, with no tick and none of the game's fields. */
  describe(slot: number): ZoneEntity {
    const row = this.writer.peek(slot);
    const triple = (read: (out: Vec3) => void): Triple => {
      const out = { x: 0, y: 0, z: 0 };
      read.call(row, out);
      return [out.x, out.y, out.z];
    };
    const rotation = { x: 0, y: 0, z: 0, w: 1 };
    row.getRotation(rotation);
    const [, owner, flags] = triple(row.getData);
    return {
      id: this.idOf(slot),
      class: row.kind,
      owner,
      flags,
      tick: 0,
      position: triple(row.getPosition),
      velocity: triple(row.getVelocity),
      acceleration: triple(row.getAcceleration),
      rotation: [rotation.x, rotation.y, rotation.z, rotation.w],
      payload: [((row.kind << 24) | (owner << 8) | flags) >>> 0, ...Array(PAYLOAD_WORDS - 1).fill(0)],
    };
  }

  /** Each kind of fault is reported once; the counters tell the rest. */
  isFirst(code: SkeinError["code"]): boolean {
    if (this.warned.has(code)) return false;
    this.warned.add(code);
    return true;
  }
}
