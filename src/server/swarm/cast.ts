// Who is who. An entity's school, class and id follow from its index alone, so the count can change freely.

import type { EntityState } from "../../shared/wire/encode.ts";
import { FIRST_ASSET_ID, FIRST_BONE_ID, FIRST_KNOT_ID, FIRST_PLAYER_ID } from "../../shared/wire/record.ts";
import { ENTITY_CLASSES } from "../../shared/zone-terms.ts";

const { npc, player, prop, effect, bone, asset } = ENTITY_CLASSES;

export const SCHOOL_SIZE = 300;
/** Every tenth entity is an extra: anything but a jellyfish. */
export const EXTRA_EVERY = 10;
/** The index of a school's player within the school. */
export const PLAYER_SEAT = EXTRA_EVERY - 1;

/** A school's 30 extras. All classes come early, so that a small swarm has them too. */
const EXTRAS = Uint8Array.from([
  ...[player, prop, effect, bone, asset, effect, bone, effect, bone, effect],
  ...Array.from({ length: 20 }, (_, extra) => (extra % 2 === 0 && extra < 18 ? prop : effect)),
]);
/** How many earlier extras of the school have the same class. */
const RANKS = EXTRAS.map((kind, extra) => EXTRAS.slice(0, extra).filter((other) => other === kind).length);

const BUBBLES_PER_SCHOOL = EXTRAS.filter((kind) => kind === effect).length;
const BONES_PER_PLAYER = 56;
const NPC_ID_COUNT = 100_000;
const FIRST_FURTHER_NPC_ID = 5_000_000;
const BUBBLE_RGBA = 0xbfe8ffff;

export function schoolOf(index: number): number {
  return (index / SCHOOL_SIZE) | 0;
}

export function isJellyfish(index: number): boolean {
  return index % EXTRA_EVERY !== EXTRA_EVERY - 1;
}

export function classOf(index: number): number {
  return isJellyfish(index) ? npc : EXTRAS[extraOf(index)]!;
}

/** Numbers the extras of one class within a school, from 0. */
export function rankOf(index: number): number {
  return RANKS[extraOf(index)]!;
}

/** Sets id, class, owner, flags and payload as a V-Sekai zone would. */
export function identify(index: number, out: EntityState): void {
  const school = schoolOf(index);
  out.class = classOf(index);
  switch (out.class) {
    case player:
      out.id = FIRST_PLAYER_ID + school;
      out.owner = school;
      break;
    case effect:
      // Pen knots are the only effects that the protocol numbers.
      out.id = FIRST_KNOT_ID + BUBBLES_PER_SCHOOL * school + rankOf(index);
      out.payload[1] = BUBBLE_RGBA;
      break;
    case bone:
      out.id = FIRST_BONE_ID + BONES_PER_PLAYER * school + rankOf(index);
      out.owner = school;
      out.flags = rankOf(index) << 2;
      break;
    case asset:
      // The asset's id is the school's number. Word 0 repeats its low 24 bits.
      out.id = FIRST_ASSET_ID + school;
      out.owner = school >> 8;
      out.flags = school & 0xff;
      out.payload[2] = school;
      break;
    default:
      out.id = index < NPC_ID_COUNT ? index : FIRST_FURTHER_NPC_ID + index - NPC_ID_COUNT;
  }
}

/** The index of the jellyfish or prop with this id, or -1 for an id of another range. */
export function indexOfNpc(id: number): number {
  if (id < NPC_ID_COUNT) return id;
  return id >= FIRST_FURTHER_NPC_ID ? id - FIRST_FURTHER_NPC_ID + NPC_ID_COUNT : -1;
}

function extraOf(index: number): number {
  return ((index % SCHOOL_SIZE) / EXTRA_EVERY) | 0;
}
