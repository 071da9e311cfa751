// JSON that remembers where it was written. Objects are maps, so their keys keep their order and mean nothing
// to JavaScript; and 7.0 stays a float.

import { visit } from "jsonc-parser";
import { type ErrorCode, SkeinError } from "../../../../../shared/errors.ts";
import { checkSyntax, LENIENCE } from "../../../../../shared/json-syntax.ts";
import { MAX_ITEMS, MAX_NESTING } from "../../../../../shared/planner/terms.ts";
import { placeOf } from "../../../../../shared/text.ts";
import { didYouMean, nearest, quote } from "../../../../../shared/wording.ts";
import { Boxed, fits, float, integer, type Value } from "../values.ts";

type Content = null | boolean | number | string | Boxed | Entry[] | Map<string, Entry>;

interface Source {
  /** Undefined for what a game gave as arguments. */
  file: string | undefined;
  text: string;
}

export class Entry {
  constructor(
    readonly content: Content,
    private readonly source: Source,
    private readonly offset: number,
    private readonly parent?: Entry,
    private readonly key?: string | number,
  ) {}

  static parse(source: Source): Entry {
    const { text, file = "The request" } = source;
    checkSyntax(text, file, MAX_NESTING);
    const open: Entry[] = [];
    const strings: Record<string, string> = Object.create(null);
    let root: Entry;
    let key = "";
    const add = (content: Content, offset: number): Entry => {
      const parent = open.at(-1);
      const siblings = parent?.content;
      const entry = new Entry(
        content,
        source,
        offset,
        parent,
        Array.isArray(siblings) ? siblings.length : key,
      );
      if (Array.isArray(siblings)) siblings.push(entry);
      else if (siblings instanceof Map) siblings.set(key, entry);
      else root = entry;
      return entry;
    };
    // Engines keep one copy of a string that has been a property's name, and compare those by address.
    const intern = (string: string) => (strings[string] ??= string);
    visit(
      text,
      {
        onObjectBegin: (offset) => void open.push(add(new Map(), offset)),
        onArrayBegin: (offset) => void open.push(add([], offset)),
        onObjectEnd: () => open.pop(),
        onArrayEnd: () => open.pop(),
        onObjectProperty: (name) => (key = intern(name)),
        onLiteralValue(value, offset, length) {
          if (typeof value === "number") add(readNumber(value, text.slice(offset, offset + length)), offset);
          else add(typeof value === "string" ? intern(value) : value, offset);
        },
      },
      LENIENCE,
    );
    return root!;
  }

  /** Makes entries of `plain`, whose faults are then reported here. Entries inside it keep their own places. */
  standIn(plain: unknown): Entry {
    if (plain instanceof Entry) return plain;
    let content = plain as Content;
    if (Array.isArray(plain)) content = plain.map((item) => this.standIn(item));
    else if (typeof plain === "object" && plain !== null) {
      const fields = plain instanceof Map ? [...plain] : Object.entries(plain);
      const given = fields.filter(([, item]) => item !== undefined);
      content = new Map(given.map(([key, item]) => [key, this.standIn(item)]));
    }
    return new Entry(content, this.source, this.offset, this.parent, this.key);
  }

  get path(): string {
    const { parent, key } = this;
    if (parent === undefined) return "$";
    return parent.path + (typeof key === "string" && /^[\w@]+$/.test(key) ? `.${key}` : `[${quote(key)}]`);
  }

  /** `problem` has no full stop. */
  refuse(problem: string, fix: string): never {
    const { file, text } = this.source;
    const code: ErrorCode = file === undefined ? "bad-argument" : "bad-domain";
    const place =
      file === undefined ? this.path.slice(2) : `${file}:${placeOf(text, this.offset)}: ${this.path}`;
    throw new SkeinError(code, `${place}: ${problem}.`, fix);
  }

  get isObject(): boolean {
    return this.content instanceof Map;
  }

  get isList(): boolean {
    return Array.isArray(this.content);
  }

  text(): string {
    return typeof this.content === "string" ? this.content : this.expected("text", "Put it in quotes.");
  }

  list(): Entry[] {
    return Array.isArray(this.content) ? this.content : this.expected("a list", "Write it as [ ... ].");
  }

  fields(): Map<string, Entry> {
    return this.content instanceof Map ? this.content : this.expected("an object", "Write it as { ... }.");
  }

  get(key: string): Entry | undefined {
    return this.fields().get(key);
  }

  need(key: string): Entry {
    const entry = this.get(key);
    if (entry !== undefined) return entry;
    this.refuseMisspelt(key);
    return this.refuse(`${quote(key)} is missing`, "Add it.");
  }

  listAt(key: string): Entry[] {
    return this.get(key)?.list() ?? [];
  }

  fieldsAt(key: string): Map<string, Entry> {
    return this.get(key)?.fields() ?? new Map();
  }

  oneOf<Choice extends string>(what: string, choices: readonly Choice[]): Choice {
    const text = this.text() as Choice;
    if (!choices.includes(text)) this.refuse(`there is no ${what} ${quote(text)}`, didYouMean(text, choices));
    return text;
  }

  allowOnly(...keys: string[]): void {
    for (const [key, entry] of this.fields())
      if (!keys.includes(key)) entry.refuse("this key is unknown", didYouMean(key, keys));
  }

  /** Where the format lets other keys be, one that looks like one of these would be lost without a word. */
  refuseMisspelt(...keys: string[]): void {
    const absent = keys.filter((key) => this.get(key) === undefined);
    for (const [key, entry] of absent.length > 0 ? this.fields() : []) {
      const alike = absent.filter((meant) => meant[0]!.toLowerCase() === key[0]?.toLowerCase());
      const meant = keys.includes(key) ? undefined : nearest(key, alike);
      if (meant !== undefined) entry.refuse("this key is unknown", `Did you mean "${meant}"?`);
    }
  }

  value(): Value {
    const value = this.unchecked();
    if (typeof value === "object" && !fits(value))
      this.refuse(`this value has over ${MAX_ITEMS} items`, "Spread them over the keys of a variable.");
    return value;
  }

  expected(what: string, fix: string): never {
    const { content } = this;
    return this.refuse(`${quote(content instanceof Boxed ? content.number : content)} is not ${what}`, fix);
  }

  private unchecked(): Value {
    const { content } = this;
    if (Array.isArray(content)) return content.map((item) => item.unchecked());
    if (content instanceof Map) return new Map([...content].map(([key, item]) => [key, item.unchecked()]));
    return content;
  }
}

function readNumber(number: number, written: string): Content {
  const isWhole = /^-?\d{1,19}$/.test(written) && BigInt.asIntN(64, BigInt(written)) === BigInt(written);
  return (isWhole ? integer(BigInt(written)) : float(number)) as Content;
}
