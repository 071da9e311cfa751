// What one peer gives another: its snapshot, and its trace of the check that the other failed.

import { SkeinError } from "../../../../shared/errors.ts";
import { MAX_TRANSFER_BYTES } from "../../../../shared/lockstep/messages.ts";
import { bytesOf } from "../../../../shared/parts.ts";
import type { Difference } from "../../../../shared/simulation/terms.ts";
import { deflate, inflate } from "./deflate.ts";
import type { GameRunner } from "./game-runner.ts";
import { firstDifference } from "./ledger.ts";

const NO_TRACE = new Int32Array(0);

export function packDonation(game: GameRunner, check: number | undefined): Uint8Array[] {
  const snapshot = deflate(game.snapshot());
  if (snapshot.length > MAX_TRANSFER_BYTES) {
    const problem = `The game's snapshot is ${snapshot.length} bytes, and the relay passes on ${MAX_TRANSFER_BYTES}.`;
    throw new SkeinError(
      "message-limit",
      problem,
      "No one can join or be repaired until the world is smaller.",
    );
  }
  const trace = deflate(bytesOf(game.ledger.traceOf(check ?? -1) ?? NO_TRACE));
  // The trace only explains. The snapshot is what the other peer needs.
  return [
    snapshot,
    snapshot.length + trace.length <= MAX_TRANSFER_BYTES ? trace : deflate(bytesOf(NO_TRACE)),
  ];
}

/** Where either side lacks the trace, it can only name the check. */
export function explainCheck(game: GameRunner, check: number, packedTrace: Uint8Array): Difference {
  const bytes = inflate(packedTrace);
  const theirs = new Int32Array(bytes.buffer, 0, bytes.length >> 2);
  return (
    firstDifference(game.ledger.traceOf(check) ?? NO_TRACE, theirs) ?? {
      step: check,
      bodies: [],
      state: false,
    }
  );
}
