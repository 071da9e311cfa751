import { SkeinError } from "../../../../shared/errors.ts";
import { HASH_START, hashNumber, hashText, hashWord } from "../hash.ts";

const MAX_DEPTH = 64;
const Mark = {
  undefined: 1,
  null: 2,
  false: 3,
  true: 4,
  number: 5,
  text: 6,
  bigint: 7,
  list: 8,
  object: 9,
  map: 10,
  set: 11,
};

/** Hashes a module's state by its structure, and refuses whatever a snapshot could not bring back. */
export class StateHasher {
  /** How many values the last state had. */
  size = 0;
  private readonly path: unknown[] = [];

  hash(state: unknown): number {
    this.size = this.path.length = 0;
    return this.fold(HASH_START, state);
  }

  private fold(hash: number, value: unknown): number {
    this.size++;
    if (typeof value === "number") return hashNumber(hashWord(hash, Mark.number), value);
    if (typeof value === "string") return hashText(hashWord(hash, Mark.text), value);
    if (typeof value === "bigint") return hashText(hashWord(hash, Mark.bigint), String(value));
    if (typeof value === "boolean") return hashWord(hash, value ? Mark.true : Mark.false);
    if (value === undefined || value === null)
      return hashWord(hash, value === null ? Mark.null : Mark.undefined);
    if (typeof value !== "object") throw this.refusal(`a ${typeof value}`);
    if (this.path.length >= MAX_DEPTH) throw this.refusal(`nested over ${MAX_DEPTH} deep, or holds itself`);

    const prototype = Object.getPrototypeOf(value);
    if (prototype === Array.prototype || (ArrayBuffer.isView(value) && "length" in value)) {
      const list = value as ArrayLike<unknown>;
      hash = hashWord(hashWord(hash, Mark.list), list.length);
      for (let index = 0; index < list.length; index++) hash = this.foldAt(hash, index, list[index]);
    } else if (prototype === Object.prototype || prototype === null) {
      if (Object.hasOwn(value, "__proto__")) throw this.refusal('an object with the key "__proto__"');
      for (const key in value)
        hash = this.foldAt(hashText(hash, key), key, (value as Record<string, unknown>)[key]);
      hash = hashWord(hash, Mark.object);
    } else if (prototype === Map.prototype || prototype === Set.prototype) {
      for (const [key, item] of (value as Map<unknown, unknown>).entries())
        hash = this.foldAt(this.foldAt(hash, key, key), key, item);
      hash = hashWord(hash, prototype === Map.prototype ? Mark.map : Mark.set);
    } else throw this.refusal(`a ${prototype.constructor?.name ?? "class instance"}`);
    return hash;
  }

  private foldAt(hash: number, key: unknown, value: unknown): number {
    this.path.push(key);
    const folded = this.fold(hash, value);
    this.path.pop();
    return folded;
  }

  private refusal(what: string): SkeinError {
    const keys = this.path.slice(0, 8).map((key) => (typeof key === "object" ? "…" : String(key)));
    return new SkeinError(
      "simulation-failed",
      `The module's ${["state", ...keys].join(".")} is ${what}, which a snapshot cannot hold.`,
      "Keep the state to plain objects, arrays, typed arrays, maps, sets and primitives.",
    );
  }
}
