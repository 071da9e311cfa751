// Calls that make, copy, combine and print Variants of any type.

import { toUtf8 } from "../../../../../shared/parts.ts";
import { Trap } from "../../riscv/index.ts";
import { DICTIONARY_METHODS, shallowCopy } from "../collections.ts";
import {
  readItems,
  readString,
  readVector,
  SPAN,
  STD_STRING,
  writeString,
  writeVector,
} from "../containers.ts";
import { describe } from "../describe.ts";
import { type Exchange, isHeld, PAYLOAD } from "../exchange.ts";
import { NO_HANDLE } from "../handles.ts";
import { callMethod } from "../methods.ts";
import { OPERATORS, UNARY_OPERATORS } from "../operators.ts";
import {
  ARRAY,
  asItem,
  asList,
  asText,
  badCall,
  COLORS,
  DICTIONARY,
  dictionary,
  ITEM_BYTES,
  ITEM_TYPES,
  isList,
  isObject,
  isTextType,
  nameOfType,
  STRINGS,
  text,
  type Variant,
} from "../variant.ts";
import { type HostCalls, unknownOperation } from "./host.ts";

export const MOST_ARGUMENTS = 8;
export const MOST_PRINTED = 63;
const MOST_FUNCTIONS = 1024;
const [LONGEST_NAME, LONGEST_MESSAGE] = [256, 500];
const [SPACED, TABBED, RAW] = [1, 2, 3];
const ERROR_CHANNELS = [5, 7, 8];

function print(guest: Exchange, channel: number): void {
  const parts = guest.variants(0, MOST_PRINTED).map((value) => describe(value, guest.handles));
  const line =
    parts.join(channel === SPACED ? " " : channel === TABBED ? "\t" : "") + (channel === RAW ? "" : "\n");
  guest.machine.print(toUtf8(line), ERROR_CHANNELS.includes(channel) ? 2 : 1);
}

function create(guest: Exchange, type: number, form: number, data: number): Variant {
  if (isTextType(type)) return text(type, data === 0 ? "" : readString(guest, data, form));
  if (type === DICTIONARY) {
    const result = dictionary();
    const items = guest.readMany(data, data === 0 ? 0 : form);
    if (items.length % 2) throw badCall("gave a key of a dictionary no value");
    for (let at = 0; at < items.length; at += 2)
      DICTIONARY_METHODS.set(result, guest.handles, items[at] as Variant, items[at + 1] as Variant);
    return result;
  }
  if (type !== ARRAY && !(type in ITEM_TYPES))
    throw badCall(`asked to create a ${nameOfType(type)}, which Skein does not have`);
  if (data === 0) return { type, items: [] };
  if (form < 0 || type === COLORS || (form === 0 && guest.machine.program.isOlderApi))
    return readVector(guest, type, data);
  return readItems(guest, type, data, form);
}

export const VALUE_CALLS: HostCalls = {
  500: (guest) => print(guest, 0),
  550: (guest) => print(guest, guest.int(2)),
  501: function vcall(guest, { objects }) {
    const [self, method, values] = [guest.variant(0), guest.text(1), guest.variants(3, MOST_ARGUMENTS)];
    const result = isObject(self)
      ? objects.call(self.id, method, values)
      : callMethod(self, method, values, guest.handles);
    if (guest.address(5) !== 0) guest.put(5, result);
  },
  502: function evaluate(guest) {
    const number = guest.int(0);
    const operator = OPERATORS[number];
    if (!operator) throw unknownOperation("evaluate", number);
    const result = operator(
      guest.variant(1),
      UNARY_OPERATORS.includes(number) ? null : guest.variant(2),
      guest.handles,
    );
    guest.put(3, result ?? null);
    guest.give(result !== undefined);
  },
  503: function assign(guest) {
    const value = guest.held(1);
    guest.give(guest.int(0) === NO_HANDLE ? guest.int(1) : guest.handles.replace(guest.int(0), value));
  },
  511: function raise(guest) {
    const [kind, message] = [guest.text(0), guest.text(2)].map((part) =>
      JSON.stringify(part.slice(0, LONGEST_MESSAGE)),
    );
    throw new Trap("thrown", `threw ${kind}: ${message}`);
  },
  512: function isEditor(guest) {
    guest.give(false);
  },
  517: (guest) => guest.put(0, create(guest, guest.int(1), guest.int(2), guest.address(3))),
  518: function clone(guest) {
    const { memory, handles } = guest;
    const [address, value] = [guest.address(0), guest.variant(0)];
    if (guest.address(1) !== 0) guest.put(1, shallowCopy(value, handles));
    else if (isHeld(memory.getInt32(address)) && memory.getInt32(address + PAYLOAD) >= 0)
      memory.setAddress(address + PAYLOAD, handles.add(value, true));
  },
  519: function fetch(guest) {
    const [value, address, form] = [guest.held(0), guest.address(1), guest.int(2)];
    if (isList(value)) writeVector(guest, address, value, form === SPAN ? SPAN : STD_STRING);
    else writeString(guest, address, form, asText(value));
  },
  520: function store(guest) {
    const { memory, handles } = guest;
    const [address, type, count] = [guest.address(0), guest.int(1), guest.int(3)];
    const isSpans = type === STRINGS && count < 0;
    const list = readItems(
      guest,
      type,
      guest.address(2),
      isSpans ? count & 0x7fff_ffff : count,
      isSpans ? SPAN : STD_STRING,
    );
    memory.setInt32(address, handles.replace(memory.getInt32(address), list));
  },
  547: function register(guest, { registered }) {
    if (!guest.handles.isStarting) throw badCall("registered something after its start-up");
    // Properties are for Godot's editor, and the host has a return address of its own.
    if (guest.int(0) !== 1) return;
    const name = guest.text(1);
    const parameters = guest.address(4) === 0 ? "" : readString(guest, guest.address(4) + 32, SPAN);
    if (
      registered.size === MOST_FUNCTIONS ||
      name.length > LONGEST_NAME ||
      parameters.length > 4 * LONGEST_NAME
    )
      throw badCall(`registered over ${MOST_FUNCTIONS} functions, or too long a name`);
    registered.set(name, { address: guest.address(3), parameters });
  },
  548: function pack(guest) {
    const [type, { items }] = [guest.int(0), asList(guest.variant(2))];
    if (!(type in ITEM_TYPES)) throw unknownOperation("the packed arrays", type);
    guest.handles.spend(ITEM_BYTES * items.length);
    guest.put(1, { type, items: items.map((item) => asItem(item, type)) });
  },
};
