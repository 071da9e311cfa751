import { WORLD_RADIUS } from "../../shared/channel/record.ts";
import { SkeinError } from "../../shared/errors.ts";
import { RECORDS_PER_AVATAR } from "../../shared/humanoid/contract.ts";
import { isWhole } from "../../shared/is-whole.ts";
import { ENCODERS, EntityState, type WireLimits } from "../../shared/wire/encode.ts";
import { type DialectName, TICKS_PER_SECOND } from "../../shared/zone-terms.ts";
import { AvatarCast } from "../avatars/cast.ts";
import type { AvatarSource } from "../avatars/source.ts";
import { Players } from "../players/players.ts";
import { explainBadField, findBadField } from "./check-entity.ts";
import { Faults, sourceThrew } from "./faults.ts";
import { type EntitySource, MAX_ENTITIES } from "./source.ts";

/** A metre short of the edge, which rounding could otherwise cross. */
const PACKED_LIMITS: WireLimits = { maxId: 2 ** 32 - 1, maxCoordinate: WORLD_RADIUS - 1 };

/** The source's entities, the players' and then any bones, tick by tick, checked against what the wire can carry. */
export class World {
  tick = 0;
  sourceCount = 0;
  count = 0;
  /** Filled by `read`. */
  readonly entity = new EntityState();
  readonly players: Players;
  readonly avatars: AvatarCast;
  private firstBone = 0;
  private readonly faults = new Faults();
  private readonly limits: WireLimits;

  /** Reads every entity once, and throws at the first fault. Later faults go to `onFault`, each kind once. */
  constructor(
    private readonly source: EntitySource,
    private readonly dialect: DialectName,
    onFault: (error: SkeinError) => void,
    avatars: AvatarSource = { count: 0, read() {} },
  ) {
    this.limits = dialect === "packed" ? PACKED_LIMITS : ENCODERS[dialect];
    this.players = new Players(source, this.faults);
    this.avatars = new AvatarCast(avatars, this.faults, dialect === "xr-grid");
    this.readCount();
    for (let index = 0; index < this.count; index++) this.read(index);
    this.faults.survive(onFault);
  }

  advance(): void {
    this.tick++;
    this.faults.guard("step()", () => this.source.step?.(1 / TICKS_PER_SECOND, this.players.playing));
    this.avatars.advance();
    this.readCount();
  }

  /** False if the entity cannot be sent. */
  read(index: number): boolean {
    const { entity, limits } = this;
    entity.reset(index);
    // Bound, not closed over: a closure here would cost every healthy entity an allocation.
    try {
      if (index < this.sourceCount) this.source.read(index, entity);
      else if (index < this.firstBone) this.readOfPlayers(index - this.sourceCount);
      else this.avatars.readRecord(index - this.firstBone, entity);
    } catch (cause) {
      this.faults.report("read", sourceThrew.bind(null, `read(${index})`, cause));
      return false;
    }
    const field = findBadField(entity, limits);
    if (field) this.faults.report(field, explainBadField.bind(null, field, entity, index, limits));
    return !field;
  }

  /** Whether the source has an entity with this id. It reads them all. */
  sourceHas(id: number): boolean {
    const count = Math.min(this.sourceCount, this.source.count);
    for (let index = 0; index < count; index++) if (this.read(index) && this.entity.id === id) return true;
    return false;
  }

  /** The entity just read has the id of an earlier one. */
  reportDuplicate(index: number): void {
    const problem = `The entity at index ${index} has the id ${this.entity.id}, as an earlier one has, so it is left out.`;
    const fix = "Give each its own id, and leave those of players to the zone.";
    this.faults.report("duplicate", () => new SkeinError("bad-source", problem, fix));
  }

  /** A player can swim, reach or build past the world's edge, and that is no fault of the source's. */
  private readOfPlayers(index: number): void {
    const { position } = this.entity;
    const edge = this.limits.maxCoordinate;
    this.players.read(index, this.entity);
    position.x = Math.max(-edge, Math.min(edge, position.x));
    position.y = Math.max(-edge, Math.min(edge, position.y));
    position.z = Math.max(-edge, Math.min(edge, position.z));
  }

  private readCount(): void {
    const { count } = this.source;
    const isValid = isWhole(count, 0, MAX_ENTITIES);
    this.sourceCount = isValid ? count : 0;
    this.firstBone = this.sourceCount + this.players.countEntities();
    this.count = this.firstBone + (this.dialect === "packed" ? 0 : RECORDS_PER_AVATAR * this.avatars.count);
    if (!isValid) this.faults.report("count", () => badCount(count));
  }
}

function badCount(count: number): SkeinError {
  return new SkeinError(
    count > MAX_ENTITIES ? "entity-limit" : "bad-source",
    `The source's count is ${count}.`,
    `Keep it a whole number from 0 to ${MAX_ENTITIES}.`,
  );
}
