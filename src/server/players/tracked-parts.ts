import type { EntityState } from "../../shared/wire/encode.ts";
import { FIRST_PLAYER_ID, trackedId } from "../../shared/wire/record.ts";
import { ENTITY_CLASSES, TRACKED_PARTS } from "../../shared/zone-terms.ts";
import type { ZonePlayer } from "./player.ts";

/** The heads and hands of players in VR, as entities. */
export class TrackedParts {
  private readonly parts: { player: ZonePlayer; part: number }[] = [];

  get count(): number {
    return this.parts.length;
  }

  list(players: readonly ZonePlayer[]): void {
    this.parts.length = 0;
    for (const player of players) {
      for (const [part, name] of TRACKED_PARTS.entries())
        if (player.tracking[name] !== null) this.parts.push({ player, part });
    }
  }

  read(index: number, out: EntityState): void {
    const { player, part } = this.parts[index]!;
    const { id, body, tracking } = player;
    const name = TRACKED_PARTS[part]!;
    const { position, rotation } = tracking[name]!;
    out.id = trackedId(id, part);
    out.class = ENTITY_CLASSES[name];
    out.owner = (id - FIRST_PLAYER_ID) & 0xffff;
    out.position.x = body.x + position.x;
    out.position.y = body.y + position.y;
    out.position.z = body.z + position.z;
    out.velocity.x = body.vx;
    out.velocity.y = body.vy;
    out.velocity.z = body.vz;
    Object.assign(out.rotation, rotation);
  }
}
