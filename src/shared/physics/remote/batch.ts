import { withRoom } from "../../grow.ts";
import { CALLS, type Command, fillCommand } from "../command.ts";
import { STATE_FLOATS } from "../engine.ts";

// A command is its call's code, its handle, and its values as floats.
const VALUES_AT = 2;
const COMMAND_WORDS = VALUES_AT + STATE_FLOATS;
const HAS_DETAILS = 1 << 8;
const CODES = new Map(CALLS.map((call, code) => [call, code]));

/** A batch closes at this weight, which keeps posting it well under a frame. A plain command weighs 1. */
const FULL_WEIGHT = 16_384;
/** Details are cloned, which costs several times as much. */
const DETAILS_WEIGHT = 16;
const NUMBERS_PER_WEIGHT = 64;

export interface Batch {
  words: Int32Array;
  details: unknown[];
  /** The next batch continues this one, and no step of the world's clock may come between them. */
  continues: boolean;
}

export class BatchWriter {
  count = 0;
  private weight = 0;
  private words = new Int32Array(16 * COMMAND_WORDS);
  private floats = new Float32Array(this.words.buffer);
  private readonly details: unknown[] = [];

  get isFull(): boolean {
    return this.weight >= FULL_WEIGHT;
  }

  add(command: Command): void {
    const at = this.count++ * COMMAND_WORDS;
    if (at + COMMAND_WORDS > this.words.length) {
      this.words = withRoom(this.words, 2 * at);
      this.floats = new Float32Array(this.words.buffer);
    }
    const { call, handle, values, details } = command;
    this.words[at] = CODES.get(call)! | (details === undefined ? 0 : HAS_DETAILS);
    this.words[at + 1] = handle;
    for (let value = 0; value < STATE_FLOATS; value++) this.floats[at + VALUES_AT + value] = values[value]!;
    if (details !== undefined) this.details.push(details);
    this.weight += details === undefined ? 1 : DETAILS_WEIGHT + bulkOf(command) / NUMBERS_PER_WEIGHT;
  }

  finish(continues: boolean): Batch {
    return { words: this.words.subarray(0, this.count * COMMAND_WORDS), details: this.details, continues };
  }
}

export class BatchReader {
  /** The place of the command that was read last. */
  at = -1;
  private nextDetails = 0;
  private readonly floats: Float32Array;

  constructor(readonly batch: Batch) {
    this.floats = new Float32Array(batch.words.buffer);
  }

  /** False at the end. */
  read(command: Command): boolean {
    const { words, details } = this.batch;
    const at = ++this.at * COMMAND_WORDS;
    if (at >= words.length) return false;
    const own = words[at]! & HAS_DETAILS ? details[this.nextDetails++] : undefined;
    fillCommand(command, CALLS[words[at]! & ~HAS_DETAILS]!, words[at + 1]!, own);
    for (let value = 0; value < STATE_FLOATS; value++)
      command.values[value] = this.floats[at + VALUES_AT + value]!;
    return true;
  }
}

/** How many numbers its arrays hold. */
function bulkOf({ call, details }: Command): number {
  if (call === "raycastMany") return details.rays.length;
  if (call !== "add" && call !== "addMany") return 0;
  let numbers = call === "add" ? 0 : details.states.length;
  for (const { shape } of (call === "add" ? details : details.blueprint).body.colliders) {
    numbers +=
      NUMBERS_PER_WEIGHT +
      ("points" in shape ? shape.points.length : "heights" in shape ? shape.heights.length : 0);
  }
  return numbers;
}
