// Just enough of WebAssembly's binary format to write one function as nested calls.

/** Bytes, in any nesting. `false` stands for nothing, so that a part can be left out with `&&`. */
export type Code = number | false | readonly Code[] | Scope | Label;

/** Names a scope for branches. Within code, it stands for its depth there. */
export class Label {
  declare private readonly isLabel: true;
}

class Scope {
  constructor(
    readonly opcode: number,
    readonly label: Label | undefined,
    readonly body: Code,
  ) {}
}

export const [I32, I64, F64] = [0x7f, 0x7e, 0x7c];
const [NO_RESULT, ELSE, END] = [0x40, 0x05, 0x0b];

export const block = (label: Label, ...body: Code[]): Code => new Scope(0x02, label, body);
export const loop = (label: Label, ...body: Code[]): Code => new Scope(0x03, label, body);
export const when = (condition: Code, ...body: Code[]): Code => [condition, new Scope(0x04, undefined, body)];
export const either = (condition: Code, yes: Code, no: Code): Code => when(condition, yes, ELSE, no);
export const br = (label: Label): Code => [0x0c, label];
export const brIf = (label: Label, condition: Code): Code => [condition, 0x0d, label];
export const finish = (result: Code): Code => [result, 0x0f];
/** Works out both values, whichever it gives. */
export const choose = (condition: Code, yes: Code, no: Code): Code => [yes, no, condition, 0x1b];
/** Every function has one type: two `i32` in, one out. */
export const callIndirect = (index: Code, first: Code, second: Code): Code => [
  first,
  second,
  index,
  0x11,
  0,
  0,
];

/** Runs the case with that index. One that does not branch away goes on into the next. */
export function dispatch(index: Code, cases: readonly { label: Label; body: Code }[]): Code {
  const table: Code = [index, 0x0e, unsigned(cases.length - 1), cases.map(({ label }) => label)];
  return cases.reduce<Code>((inner, { label, body }) => [block(label, inner), body], table);
}

/** Reading it is its use as code. */
export type Local = readonly Code[] & { set(value: Code): Code };

/** The variables of a function, after its two parameters. */
export class Locals {
  constructor(readonly types: number[] = []) {}

  add(type: number): Local {
    return localAt(1 + this.types.push(type));
  }

  copy(): Locals {
    return new Locals([...this.types]);
  }
}

export function localAt(index: number): Local {
  const name = unsigned(index);
  return Object.assign([0x20, name], { set: (value: Code): Code => [value, 0x21, name] });
}

export function unsigned(value: number): Code {
  return value < 0x80 ? value : [(value & 0x7f) | 0x80, unsigned(value >>> 7)];
}

export function signed(value: number | bigint): Code {
  if (typeof value === "bigint" || (value | 0) !== value) {
    const wide = BigInt.asIntN(64, BigInt(value));
    if (BigInt.asIntN(32, wide) === wide) return signed(Number(wide));
    return [Number(wide & 0x7fn) | 0x80, signed(wide >> 7n)];
  }
  return value >= -64 && value < 64 ? value & 0x7f : [(value & 0x7f) | 0x80, signed(value >> 7)];
}

/** A module that imports `arena.memory` and `arena.table`, and exports the function as `run`. */
export function assemble(locals: Locals, body: Code): Uint8Array {
  const [TYPE, IMPORT, FUNCTION, EXPORT, CODE] = [1, 2, 3, 7, 10];
  const UNREACHABLE = 0;
  const declarations = [unsigned(locals.types.length), locals.types.map((type) => [1, type])];
  const code = flatten([declarations, body, UNREACHABLE, END]);
  const codeHead = flatten([1, unsigned(code.length)]);
  const head = flatten([
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    [TYPE, sized([1, 0x60, 2, I32, I32, 1, I32])],
    [IMPORT, sized([2, name("arena"), name("memory"), 2, 0, 1, name("arena"), name("table"), 1, 0x70, 0, 1])],
    [FUNCTION, sized([1, 0])],
    [EXPORT, sized([1, name("run"), 0, 0])],
    [CODE, unsigned(codeHead.length + code.length), codeHead],
  ]);
  return new Uint8Array(head.concat(code));
}

function name(text: string): Code {
  return sized([...text].map((letter) => letter.charCodeAt(0)));
}

function sized(code: Code): Code {
  const bytes = flatten(code);
  return [unsigned(bytes.length), bytes];
}

function flatten(code: Code, bytes: number[] = [], scopes: (Label | undefined)[] = []): number[] {
  if (typeof code === "number") bytes.push(code);
  else if (Array.isArray(code)) for (const part of code) flatten(part, bytes, scopes);
  else if (code instanceof Scope) {
    bytes.push(code.opcode, NO_RESULT);
    scopes.push(code.label);
    flatten(code.body, bytes, scopes);
    scopes.pop();
    bytes.push(END);
  } else if (code instanceof Label) flatten(unsigned(scopes.length - 1 - scopes.lastIndexOf(code)), bytes);
  return bytes;
}
