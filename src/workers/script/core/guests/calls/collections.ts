// The numbered calls on arrays, dictionaries and strings.

import { toUtf8 } from "../../../../../shared/parts.ts";
import { DICTIONARY_METHODS as DICTIONARY, LIST_METHODS as LIST } from "../collections.ts";
import { SPAN, writeString, writeVector } from "../containers.ts";
import type { Exchange } from "../exchange.ts";
import { areEqual } from "../operators.ts";
import { appended, countLetters, offsetOf } from "../text.ts";
import { array, asDictionary, asList, asText, badCall, text, typeOf } from "../variant.ts";
import { type HostCalls, unknownOperation } from "./host.ts";

function changeArray(guest: Exchange, operation: number): unknown {
  const meter = guest.handles;
  if (operation === 0) {
    const list = array([]);
    LIST.resize(list, meter, BigInt(guest.int(1)));
    return guest.put(3, list);
  }
  const [list, index] = [asList(guest.held(1)), BigInt(guest.int(2))];
  switch (operation) {
    case 1:
      return LIST.append(list, meter, guest.variant(3), null);
    case 2:
      return LIST.push_front(list, meter, guest.variant(3));
    case 3:
      return LIST.pop_at(list, meter, index);
    case 4:
      return LIST.pop_back(list);
    case 5:
      return LIST.pop_front(list, meter);
    case 6:
      return LIST.insert(list, meter, index, guest.variant(3));
    case 7:
      return LIST.erase(list, meter, guest.variant(3));
    case 8:
      return LIST.resize(list, meter, index);
    case 9:
      return LIST.clear(list);
    case 10:
      return LIST.sort(list, meter);
    case 11:
      return writeVector(guest, guest.address(3), array(list.items));
    case 12:
      return guest.put(3, LIST.has(list, meter, guest.variant(3)));
    default:
      throw unknownOperation("Array", operation);
  }
}

function changeDictionary(guest: Exchange, operation: number): unknown {
  const [self, meter] = [asDictionary(guest.held(1)), guest.handles];
  switch (operation) {
    case 0:
      return guest.put(3, DICTIONARY.get(self, meter, guest.variant(2), null));
    case 1:
      return DICTIONARY.set(self, meter, guest.variant(2), guest.variant(3));
    case 2:
      return DICTIONARY.erase(self, meter, guest.variant(2));
    case 3:
      return guest.give(DICTIONARY.has(self, meter, guest.variant(2)));
    case 4:
      return guest.put(2, DICTIONARY.keys(self, meter, null, null) ?? null);
    case 5:
      return guest.put(2, DICTIONARY.values(self, meter, null, null) ?? null);
    case 6:
      return guest.give(self.entries.size);
    case 7:
      return DICTIONARY.clear(self);
    case 8:
      return DICTIONARY.merge(self, meter, guest.variant(2), false);
    case 9:
      return guest.put(3, DICTIONARY.get_or_add(self, meter, guest.variant(2), guest.variant(4)));
    default:
      throw unknownOperation("Dictionary", operation);
  }
}

function appendText({ handles }: Exchange, handle: number, more: string): void {
  const value = handles.get(handle);
  handles.spend(more.length);
  handles.replace(handle, text(typeOf(value), appended(asText(value), more)));
}

/** Into the guest's own buffer, as far as it goes. The span then has the full length. */
function fillSpan({ memory, handles }: Exchange, span: number, content: string): void {
  handles.spend(content.length);
  const bytes = toUtf8(content);
  memory.write(memory.getAddress(span), bytes.subarray(0, memory.getAddress(span + 8)));
  memory.setAddress(span + 8, bytes.length);
}

function measure({ handles }: Exchange, content: string): number {
  handles.spend(content.length);
  return countLetters(content);
}

function useString(guest: Exchange, operation: number): unknown {
  const { handles, memory } = guest;
  const [content, form, address] = [asText(guest.held(1)), guest.int(2), guest.address(3)];
  const other = () => asText(handles.get(memory.getInt32(address)));
  switch (operation) {
    case 1:
      return guest.give(measure(guest, content));
    case 3:
      return appendText(guest, guest.int(1), other());
    case 7:
      return form === SPAN ? fillSpan(guest, address, content) : writeString(guest, address, form, content);
    case 8:
      return guest.give(areEqual(content, other(), handles));
    case 9:
      return guest.give(content === guest.readCString(address));
    default:
      throw unknownOperation("String", operation);
  }
}

export const COLLECTION_CALLS: HostCalls = {
  521: (guest) => changeArray(guest, guest.int(0)),
  522: function arrayItem(guest) {
    const [list, index] = [asList(guest.held(0)), guest.int(1)];
    if (index < 0) LIST.set(list, guest.handles, BigInt(-index - 1), guest.variant(2));
    else guest.put(2, LIST.get(list, guest.handles, BigInt(index)));
  },
  523: (guest) => guest.give(asList(guest.held(0)).items.length),
  524: (guest) => changeDictionary(guest, guest.int(0)),
  525: (guest) => guest.give(guest.handles.add(guest.text(0))),
  526: (guest) => useString(guest, guest.int(0)),
  527: function stringItem(guest) {
    const [content, index] = [asText(guest.held(0)), guest.int(1)];
    const letters = measure(guest, content);
    if (index < 0 || index >= letters) throw badCall(`used index ${index} of a string of ${letters}`);
    guest.give(guest.handles.add(BigInt(content.codePointAt(offsetOf(content, index))!)));
  },
  528: (guest) => guest.give(measure(guest, asText(guest.held(0)))),
  529: (guest) => appendText(guest, guest.int(0), guest.text(1)),
};
