import type { PlayerBody, PlayerInput } from "../../shared/movement.ts";

/** One client, as the game sees it. It has an avatar only while `isPlaying`. */
export interface Player {
  /** Its avatar's entity id: 2,000,000 and the avatar's `owner`. */
  readonly id: number;
  readonly isPlaying: boolean;
  /** The zone is the authority: change it, and the client follows. */
  readonly body: PlayerBody;
  /** The last that was applied. `packed` only. */
  readonly input: Readonly<PlayerInput>;
  /** Delivers up to 1,000 bytes reliably and in order. The 100-byte dialects cannot, and drop them. */
  send(message: Uint8Array): void;
}
