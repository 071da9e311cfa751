import type { PlayerBody, PlayerInput } from "../../shared/movement.ts";
import type { Tracking } from "../../shared/zone-terms.ts";

/** One client, as the game sees it. It has an avatar only while `isPlaying`. */
export interface ZonePlayer {
  /** Its avatar's entity id: 2,000,000 and the avatar's `owner`. */
  readonly id: number;
  /** The name that the zone's `authenticate` gave for its token, or null in a zone without one. */
  readonly user: string | null;
  readonly isPlaying: boolean;
  /** The zone is the authority: change it, and the client follows. */
  readonly body: PlayerBody;
  /** The last that was applied. `packed` only. */
  readonly input: Readonly<PlayerInput>;
  /** Its head and hands, while it is in VR, as the client last stated them. */
  readonly tracking: Readonly<Tracking>;
  /** Delivers up to 1,000 bytes reliably and in order. The 100-byte dialects cannot, and drop them. */
  send(message: Uint8Array | string): void;
}
