// Guests leave `malloc` and the memory functions of the C library to the host.

import { READ, WRITE } from "../../riscv/index.ts";
import { allocate } from "../containers.ts";
import type { Exchange } from "../exchange.ts";
import type { HostCall, HostCalls } from "./host.ts";

/** A length in a register, once the guest has paid for that many bytes at `address`. */
function checkedLength(guest: Exchange, register: number, address: number, access: number): number {
  const length = guest.address(register);
  guest.memory.check(address, length, access);
  guest.machine.charge(length / 4);
  return length;
}

const move: HostCall = (guest) =>
  guest.memory.copy(guest.address(0), guest.address(1), checkedLength(guest, 2, guest.address(1), READ));

function compareBytes(guest: Exchange, length: number): number {
  const [a, b] = [0, 1].map((register) => guest.memory.read(guest.address(register), length)) as [
    Uint8Array,
    Uint8Array,
  ];
  guest.machine.charge(2 * length);
  const place = a.findIndex((byte, index) => byte !== b[index]);
  return place < 0 ? 0 : a[place]! - b[place]!;
}

function measure(guest: Exchange, register: number, most?: number): number {
  const length = guest.memory.stringLength(guest.address(register), most);
  guest.machine.charge(length / 4);
  return length;
}

export const HEAP_CALLS: HostCalls = {
  480: function malloc(guest) {
    guest.give(allocate(guest, guest.address(0)));
  },
  481: function calloc(guest) {
    const size = guest.address(0) * guest.address(1);
    const block = allocate(guest, size);
    guest.memory.fill(block, size, 0);
    guest.machine.charge(size / 4);
    guest.give(block);
  },
  482: function realloc(guest) {
    const { heap } = guest.machine;
    const [old, size] = [guest.address(0), guest.address(1)];
    const kept = old === 0 ? 0 : heap.sizeOf(old);
    if (old !== 0 && size <= kept) return;
    const block = allocate(guest, size);
    guest.memory.copy(block, old, kept);
    guest.machine.charge(kept / 4);
    if (old !== 0) heap.free(old);
    guest.give(block);
  },
  483: function free(guest) {
    guest.machine.charge(guest.machine.heap.holeCount / 4);
    if (guest.address(0) !== 0) guest.machine.heap.free(guest.address(0));
  },
  484: function heapUsage(guest) {
    const { usage, holeCount } = guest.machine.heap;
    guest.machine.charge(4 * holeCount);
    for (const [index, value] of [usage.freeBytes, usage.usedBytes, usage.blocks].entries())
      guest.memory.setAddress(guest.address(0) + 8 * index, value);
  },
  485: move,
  486: function memset(guest) {
    guest.memory.fill(guest.address(0), checkedLength(guest, 2, guest.address(0), WRITE), guest.int(1));
  },
  487: move,
  488: function memcmp(guest) {
    guest.give(compareBytes(guest, guest.address(2)));
  },
  490: function strlen(guest) {
    guest.give(measure(guest, 0));
  },
  491: function strncmp(guest) {
    const most = guest.address(2);
    guest.give(compareBytes(guest, Math.min(most, measure(guest, 1, measure(guest, 0, most)) + 1)));
  },
};
