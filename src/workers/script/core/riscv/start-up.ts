import { bytesOf, toUtf8 } from "../../../../shared/parts.ts";
import { HEADER_BYTES } from "./elf.ts";
import type { Machine } from "./machine.ts";
import { PAGE, SP } from "./state.ts";

const ENVIRONMENT = ["LC_CTYPE=C", "LC_ALL=C", "TZ=UTC", "LD_LIBRARY_PATH="];
const [AT_NULL, AT_PHDR, AT_PHENT, AT_PHNUM, AT_PAGESZ, AT_ENTRY, AT_RANDOM] = [0, 3, 4, 5, 6, 9, 25];
/** Left empty at the top of the stack. Calls return to it, and the C++ unwinder reads what is there. */
export const RETURN_BYTES = 16;

/** Builds the stack that Linux gives a new process, and points the guest at its entry. */
export function startUp(machine: Machine): void {
  const { registers, memory, options } = machine;
  const { entry, headers, headersAddress } = machine.program.elf;
  const push = (bytes: Uint8Array) => {
    const address = machine.push(bytes.length);
    memory.write(address, bytes);
    return address;
  };
  const pushText = (text: string) => push(toUtf8(`${text}\0`));

  registers.set(SP, machine.layout.heapStart - RETURN_BYTES);
  const random = new Uint8Array(16);
  options.random?.(random);
  const words = [
    [1, pushText("program"), 0],
    [...ENVIRONMENT.map(pushText), 0],
    [AT_PHDR, headersAddress ?? push(headers)],
    [AT_PHENT, HEADER_BYTES],
    [AT_PHNUM, headers.length / HEADER_BYTES],
    [AT_PAGESZ, PAGE],
    [AT_ENTRY, entry],
    [AT_RANDOM, push(random)],
    [AT_NULL, 0],
  ];
  push(bytesOf(BigUint64Array.from(words.flat(), BigInt)));
  registers.pc = entry;
}
