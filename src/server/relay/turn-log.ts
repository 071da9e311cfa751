import type { Turns } from "../../shared/lockstep/messages.ts";
import type { RawInput } from "../../shared/simulation/terms.ts";
import { LOG_BYTES, MAX_INPUTS_PER_TURN } from "./limits.ts";

/** The brackets and the player's number, as JSON. */
const BYTES_PER_INPUT = 16;
const sizeOf = (inputs: RawInput[]) =>
  inputs.reduce((bytes, [, text]) => bytes + BYTES_PER_INPUT + text.length, 0);

/** A room's recent turns, and the one that is still open. */
export class TurnLog {
  /** The open turn's number. */
  next = 0;
  private open: RawInput[] = [];
  private first = 0;
  private bytes = 0;
  private readonly turns = new Map<number, RawInput[]>();

  constructor(private readonly turnsKept: number) {}

  /** A turn stays open for as long as every peer lags, and must not grow all that time. */
  get isOpenTurnFull(): boolean {
    return this.open.length >= MAX_INPUTS_PER_TURN;
  }

  add(input: RawInput): void {
    this.open.push(input);
  }

  close(): Turns {
    const { open, turns } = this;
    this.open = [];
    turns.set(this.next++, open);
    this.bytes += sizeOf(open);
    while (turns.size > this.turnsKept || this.bytes > LOG_BYTES) {
      this.bytes -= sizeOf(turns.get(this.first)!);
      turns.delete(this.first++);
    }
    return { first: this.next - 1, turns: [open] };
  }

  /** Undefined where that turn is forgotten, or is yet to come. */
  since(first: number): Turns | undefined {
    if (first < this.first || first > this.next) return undefined;
    return {
      first,
      turns: Array.from({ length: this.next - first }, (_, offset) => this.turns.get(first + offset)!),
    };
  }
}
