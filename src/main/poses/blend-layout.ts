// What the GPU keeps for each slot: its current record, then 32 bytes about what it showed before.
//
//   quad        x, y, z                                            w
//   4 offset    shown position - the record's, at arrival (floats)   time of arrival
//   5 former    shown rotation and scale, packed as in a record      stamps until both have faded

import { RECORD_WORDS } from "../../shared/channel/record.ts";

export const OFFSET = RECORD_WORDS;
export const ARRIVAL = OFFSET + 3;
export const FORMER = OFFSET + 4;
export const DURATION = FORMER + 3;
export const STATE_WORDS = RECORD_WORDS + 8;
export const STATE_QUADS = STATE_WORDS / 4;
