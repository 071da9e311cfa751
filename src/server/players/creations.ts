import type { Vec3 } from "../../shared/vectors.ts";
import type { EntityState } from "../../shared/wire/encode.ts";
import { FIRST_ASSET_ID, FIRST_KNOT_ID } from "../../shared/wire/record.ts";
import { ENTITY_CLASSES } from "../../shared/zone-terms.ts";
import type { ZonePlayer } from "./player.ts";

const KNOTS_PER_STROKE = 50;
const CREATIONS_PER_PLAYER = 200;
/** They take the upper half of their class's ids, and leave the lower half to the source. */
const ID_COUNT = 500_000;

interface Creation extends Vec3 {
  maker: ZonePlayer;
  id: number;
  class: number;
  /** Knots only. */
  stroke?: number;
  /** The payload's first three words. */
  words: [number, number, number];
}

/** The pen knots and assets that players have placed. They last until their maker leaves or makes too many. */
export class Creations {
  private all: Creation[] = [];
  private made = 0;

  get count(): number {
    return this.all.length;
  }

  read(index: number, out: EntityState): void {
    const creation = this.all[index]!;
    const { words } = creation;
    out.id = creation.id;
    out.class = creation.class;
    out.owner = (words[0] >>> 8) & 0xffff;
    out.flags = words[0] & 0xff;
    out.payload[1] = words[1];
    out.payload[2] = words[2];
    out.position.x = creation.x;
    out.position.y = creation.y;
    out.position.z = creation.z;
  }

  addKnot(maker: ZonePlayer, stroke: number, color: number): void {
    this.makeRoom(KNOTS_PER_STROKE, (other) => other.maker === maker && other.stroke === stroke);
    this.add(FIRST_KNOT_ID, maker.body, {
      maker,
      class: ENTITY_CLASSES.effect,
      stroke,
      words: [stroke, color, 0],
    });
  }

  addAsset(maker: ZonePlayer, asset: bigint, position: Vec3): void {
    const [high, low] = [Number(asset >> 32n), Number(asset & 0xffffffffn)];
    this.add(FIRST_ASSET_ID, position, { maker, class: ENTITY_CLASSES.asset, words: [low, high, low] });
  }

  removeAllOf(maker: ZonePlayer): void {
    this.all = this.all.filter((creation) => creation.maker !== maker);
  }

  private add(firstId: number, { x, y, z }: Vec3, rest: Omit<Creation, "id" | keyof Vec3>): void {
    this.makeRoom(CREATIONS_PER_PLAYER, ({ maker }) => maker === rest.maker);
    if (this.all.length >= ID_COUNT) return;
    let id = this.nextId(firstId);
    // One busy player goes round all the ids in an hour, and must not take over another's.
    while (this.made > ID_COUNT && this.all.some((other) => other.id === id)) id = this.nextId(firstId);
    this.all.push({ ...rest, id, x, y, z });
  }

  private nextId(firstId: number): number {
    return firstId + ID_COUNT + (this.made++ % ID_COUNT);
  }

  private makeRoom(limit: number, counts: (creation: Creation) => boolean): void {
    if (this.all.filter(counts).length >= limit) this.all.splice(this.all.findIndex(counts), 1);
  }
}
