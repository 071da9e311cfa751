import { A0, type GuestMemory, type Machine } from "../riscv/index.ts";
import { Handles } from "./handles.ts";
import { newDecoder } from "./text.ts";
import {
  BOOL,
  badCall,
  DICTIONARY,
  FIELDS,
  FLOAT,
  INT,
  ITEM_BYTES,
  isTextType,
  isWholeTuple,
  NIL,
  nameOfType,
  OBJECT,
  type ObjectRef,
  QUATERNION,
  type Tuple,
  TYPE_NAMES,
  typeOf,
  type Variant,
} from "./variant.ts";

export const VARIANT_BYTES = 24;
export const PAYLOAD = 8;
const LONGEST_NAME = 12;
const decoder = newDecoder();

export const isInlineTuple = (type: number): boolean => type in FIELDS && type !== QUATERNION;
export const isHeld = (type: number): boolean =>
  isTextType(type) || type === QUATERNION || (type >= DICTIONARY && type < TYPE_NAMES.length);

/** Moves values between the host and a guest's registers and memory. Registers are counted from `a0`. */
export class Exchange {
  readonly memory: GuestMemory;
  readonly handles: Handles;

  constructor(readonly machine: Machine) {
    this.memory = machine.memory;
    this.handles = new Handles(machine);
  }

  address(register: number): number {
    return this.machine.registers.getAddress(A0 + register);
  }

  int(register: number): number {
    return this.machine.registers.getInt32(A0 + register);
  }

  /** A pointer, and a length in the next register. */
  text(register: number): string {
    return this.readText(this.address(register), this.int(register + 1));
  }

  /** A pointer to a Variant. */
  variant(register: number): Variant {
    return this.read(this.address(register));
  }

  /** A pointer to Variants, and their count in the next register. */
  variants(register: number, most: number): Variant[] {
    const count = this.int(register + 1);
    if (count < 0 || count > most) throw badCall(`passed ${count} values to a call that takes up to ${most}`);
    return this.readMany(this.address(register), count);
  }

  held(register: number): Variant {
    return this.handles.get(this.int(register));
  }

  /** Writes a result to the Variant that a register points at. */
  put(register: number, value: Variant): void {
    this.write(this.address(register), value);
  }

  give(result: number | bigint | boolean): void {
    this.machine.registers.set(A0, typeof result === "boolean" ? Number(result) : result);
  }

  readText(address: number, length: number): string {
    this.memory.check(address, length);
    this.handles.spend(length);
    // Most are short names in ASCII, for which a decoder takes longer to set up than this does to finish.
    let text = "";
    while (text.length < length && length <= LONGEST_NAME) {
      const byte = this.memory.getUint8(address + text.length);
      if (byte > 0x7f) break;
      text += String.fromCharCode(byte);
    }
    return text.length === length ? text : decoder.decode(this.memory.read(address, length));
  }

  readCString(address: number): string {
    return this.readText(address, this.memory.stringLength(address));
  }

  read(address: number): Variant {
    const { memory } = this;
    const type = memory.getInt32(address);
    const at = address + PAYLOAD;
    if (type === NIL) return null;
    if (type === FLOAT) return memory.getFloat64(at);
    if (type === INT) return memory.getBigInt64(at);
    if (type === BOOL) return memory.getUint8(at) !== 0;
    if (type === OBJECT) return memory.getAddress(at) === 0 ? null : { type, id: memory.getAddress(at) };
    if (isInlineTuple(type)) return this.readTuple(at, type);
    if (isHeld(type)) return this.handles.get(memory.getInt32(at));
    throw badCall(`passed a ${nameOfType(type)}, which Skein does not have`);
  }

  readMany(address: number, count: number): Variant[] {
    this.memory.check(address, count * VARIANT_BYTES);
    this.handles.spend(count * ITEM_BYTES);
    const values: Variant[] = [];
    for (let index = 0; index < count; index++) values.push(this.read(address + index * VARIANT_BYTES));
    return values;
  }

  readTuple(address: number, type: number): Tuple {
    const { memory } = this;
    const isWhole = isWholeTuple(type);
    const parts = FIELDS[type]!.map((_, index) =>
      isWhole ? memory.getInt32(address + 4 * index) : memory.getFloat32(address + 4 * index),
    );
    return { type, parts };
  }

  write(address: number, value: Variant): void {
    const { memory } = this;
    const type = typeOf(value);
    const at = address + PAYLOAD;
    memory.setInt32(address, type);
    if (typeof value === "number") memory.setFloat64(at, value);
    else if (typeof value === "bigint") memory.setBigInt64(at, value);
    else if (isInlineTuple(type)) this.writeTuple(at, value as Tuple);
    else if (isHeld(type)) memory.setAddress(at, this.handles.add(value));
    else memory.setAddress(at, type === OBJECT ? (value as ObjectRef).id : Number(value));
  }

  writeTuple(address: number, { type, parts }: Tuple): void {
    const isWhole = isWholeTuple(type);
    for (let index = 0; index < parts.length; index++) {
      if (isWhole) this.memory.setInt32(address + 4 * index, parts[index]!);
      else this.memory.setFloat32(address + 4 * index, parts[index]!);
    }
  }
}
