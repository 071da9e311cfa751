// C++ strings and vectors in a guest's memory. The host takes their storage from the guest's heap.

import { bytesOf, toUtf8 } from "../../../../shared/parts.ts";
import { type Exchange, VARIANT_BYTES } from "./exchange.ts";
import {
  ARRAY,
  asText,
  BYTES,
  badCall,
  FIELDS,
  FLOAT32S,
  FLOAT64S,
  INT32S,
  INT64S,
  ITEM_BYTES,
  ITEM_TYPES,
  type List,
  STRINGS,
  type Tuple,
  type Variant,
} from "./variant.ts";

export const [STD_STRING, SPAN, U32_STRING, U32_SPAN] = [0, 1, 2, 3];
const [STRING_BYTES, SPAN_BYTES, INLINE_AT, MOST_INLINE] = [32, 16, 16, 15];

export function allocate({ machine }: Exchange, size: number): number {
  machine.charge(machine.heap.holeCount);
  return machine.heap.allocate(size);
}

export function readString(guest: Exchange, address: number, form: number): string {
  const { memory } = guest;
  const [pointer, length] = [memory.getAddress(address), memory.getAddress(address + 8)];
  if (form === STD_STRING) return guest.readText(pointer || address + INLINE_AT, length);
  if (form === SPAN) return guest.readText(pointer, length);
  if (form !== U32_STRING && form !== U32_SPAN) throw unknownForm(form);
  const points = new Uint32Array(memory.read(pointer, 4 * length).buffer);
  guest.handles.spend(4 * length);
  return Array.from(points, (point) => (point <= 0x10ffff ? String.fromCodePoint(point) : "\ufffd")).join("");
}

/** Into a string that holds nothing yet. */
export function writeString(guest: Exchange, address: number, form: number, text: string): void {
  if (form < STD_STRING || form > U32_STRING) throw unknownForm(form);
  const { memory } = guest;
  guest.handles.spend(text.length);
  const unit = form === U32_STRING ? 4 : 1;
  const ended = `${text}\0`;
  const bytes =
    unit === 1 ? toUtf8(ended) : bytesOf(Uint32Array.from(ended, (letter) => letter.codePointAt(0)!));
  const length = bytes.length / unit - 1;
  const isInline = form === STD_STRING && length <= MOST_INLINE;
  const pointer = isInline ? address + INLINE_AT : allocate(guest, bytes.length);
  memory.write(pointer, bytes);
  memory.setAddress(address, pointer);
  memory.setAddress(address + 8, length);
  if (form !== SPAN && !isInline) memory.setAddress(address + 16, length);
}

interface ItemLayout {
  readonly size: number;
  read(at: number): Variant;
  write(at: number, item: Variant): void;
}

function layoutOf(guest: Exchange, listType: number, stringForm = STD_STRING): ItemLayout {
  const { memory } = guest;
  const layout = (size: number, read: ItemLayout["read"], write: ItemLayout["write"]) => ({
    size,
    read,
    write,
  });
  switch (listType) {
    case ARRAY:
      return layout(
        VARIANT_BYTES,
        (at) => guest.read(at),
        (at, item) => guest.write(at, item),
      );
    case BYTES:
      return layout(
        1,
        (at) => BigInt(memory.getUint8(at)),
        (at, item) => memory.setUint8(at, Number(item)),
      );
    case INT32S:
      return layout(
        4,
        (at) => BigInt(memory.getInt32(at)),
        (at, item) => memory.setInt32(at, Number(item)),
      );
    case INT64S:
      return layout(
        8,
        (at) => memory.getBigInt64(at),
        (at, item) => memory.setBigInt64(at, item as bigint),
      );
    case FLOAT32S:
      return layout(
        4,
        (at) => memory.getFloat32(at),
        (at, item) => memory.setFloat32(at, item as number),
      );
    case FLOAT64S:
      return layout(
        8,
        (at) => memory.getFloat64(at),
        (at, item) => memory.setFloat64(at, item as number),
      );
    case STRINGS:
      return layout(
        stringForm === SPAN ? SPAN_BYTES : STRING_BYTES,
        (at) => readString(guest, at, stringForm),
        (at, item) => writeString(guest, at, stringForm, asText(item)),
      );
  }
  const type = ITEM_TYPES[listType];
  if (type === undefined) throw badCall(`used type ${listType} as an array`);
  return layout(
    4 * FIELDS[type]!.length,
    (at) => guest.readTuple(at, type),
    (at, item) => guest.writeTuple(at, item as Tuple),
  );
}

export function readItems(
  guest: Exchange,
  type: number,
  address: number,
  count: number,
  stringForm?: number,
): List {
  const { size, read } = layoutOf(guest, type, stringForm);
  guest.memory.check(address, count * size);
  guest.handles.spend(count * ITEM_BYTES);
  return { type, items: Array.from({ length: count }, (_, index) => read(address + index * size)) };
}

export function readVector(guest: Exchange, type: number, address: number): List {
  const [begin, end] = [guest.memory.getAddress(address), guest.memory.getAddress(address + 8)];
  return readItems(guest, type, begin, Math.floor((end - begin) / layoutOf(guest, type).size));
}

/** Into a vector that holds nothing yet. */
export function writeVector(
  guest: Exchange,
  address: number,
  { type, items }: List,
  stringForm?: number,
): void {
  const { size, write } = layoutOf(guest, type, stringForm);
  guest.handles.spend(items.length * ITEM_BYTES);
  const begin = items.length > 0 ? allocate(guest, items.length * size) : 0;
  for (const [index, item] of items.entries()) write(begin + index * size, item);
  const end = begin + items.length * size;
  for (const [index, word] of [begin, end, end].entries()) guest.memory.setAddress(address + 8 * index, word);
}

const unknownForm = (form: number) => badCall(`asked for text in form ${form}, which does not exist`);
