// The Linux calls that C, C++, Rust and Zig make to start, print and allocate. There are no files and no sockets.

import { toUtf8 } from "../../../../shared/parts.ts";
import { Trap } from "./fault.ts";
import type { Machine } from "./machine.ts";
import { A0, PAGE, roundUp, WRITE } from "./state.ts";

const [EPERM, ENOENT, EBADF, EAGAIN, EINVAL, ENOTTY, ENOSYS] = [-1, -2, -9, -11, -22, -25, -38];
const [MAP_FIXED, MAP_ANONYMOUS, MADV_DONTNEED, RLIMIT_STACK] = [0x10, 0x20, 4, 3];
const PROCESS_ID = 1;
const MOST_PIECES = 1024;

/** Gives the result for `a0`. */
type Call = (machine: Machine, a: number, b: number, c: number, d: number) => number;

const answer =
  (result: number): Call =>
  () =>
    result;
const isOutput = (descriptor: number) => descriptor === 1 || descriptor === 2;

const write: Call = (machine, descriptor, address, length) => {
  if (!isOutput(descriptor)) return EBADF;
  machine.print(machine.memory.read(address, length), descriptor);
  return length;
};

const writePieces: Call = (machine, descriptor, pieces, count) => {
  if (!isOutput(descriptor)) return EBADF;
  if (count > MOST_PIECES) return EINVAL;
  const { memory } = machine;
  let total = 0;
  for (let at = pieces; at < pieces + 16 * count; at += 16)
    total += write(machine, descriptor, memory.getAddress(at), memory.getAddress(at + 8), 0);
  machine.charge(16 * count);
  return total;
};

const exit: Call = (machine) => {
  machine.exitCode = machine.registers.getInt32(A0);
  machine.interrupt("exited");
  return machine.exitCode;
};

const abort: Call = () => {
  throw new Trap("abort", "aborted");
};

const moveBreak: Call = ({ heap, layout, pages }, address) => {
  if (address < layout.breakStart || address > layout.breakEnd) return heap.programBreak;
  pages.discard(roundUp(address, PAGE), roundUp(heap.programBreak, PAGE));
  heap.programBreak = address;
  return address;
};

const isMappable = ({ layout }: Machine, address: number, length: number) =>
  address % PAGE === 0 && length > 0 && address >= layout.heapStart && address + length <= layout.heapEnd;

function zero(machine: Machine, address: number, length: number): void {
  machine.pages.discard(address, address + roundUp(length, PAGE));
  machine.charge(length / 64 + machine.heap.holeCount);
}

const map: Call = (machine, wanted, length, _, flags) => {
  if (!(flags & MAP_ANONYMOUS)) return EBADF;
  const isOwn = isMappable(machine, wanted, length) && wanted + length <= machine.heap.top;
  if (length === 0 || (flags & MAP_FIXED && !isOwn)) return EINVAL;
  const address = flags & MAP_FIXED ? wanted : machine.heap.take(length, PAGE);
  zero(machine, address, length);
  return address;
};

const unmap: Call = (machine, address, length) => {
  if (!isMappable(machine, address, length)) return EINVAL;
  machine.heap.give(address, address + roundUp(length, PAGE));
  zero(machine, address, length);
  return 0;
};

const advise: Call = (machine, address, length, advice) => {
  if (advice === MADV_DONTNEED && isMappable(machine, address, length)) zero(machine, address, length);
  return 0;
};

const resourceLimit: Call = ({ memory, layout }, _, resource, wanted, old) => {
  if (wanted) return EPERM;
  const limit = resource === RLIMIT_STACK ? layout.heapStart - layout.stackStart : -1;
  if (old) for (const at of [old, old + 8]) memory.setAddress(at, limit);
  return 0;
};

function writeTime(machine: Machine, address: number, partsInASecond: number): number {
  const seconds = machine.now() / 1000;
  machine.memory.setAddress(address, Math.floor(seconds));
  machine.memory.setAddress(address + 8, Math.floor((seconds - Math.floor(seconds)) * partsInASecond));
  return 0;
}

/** Without the grant it gives zeros: some libraries cannot start if it fails. */
const getRandom: Call = (machine, address, wanted) => {
  const length = Math.min(wanted, 2 ** 16);
  machine.memory.check(address, length, WRITE);
  const bytes = new Uint8Array(length);
  machine.options.random?.(bytes);
  machine.memory.write(address, bytes);
  machine.charge(20 * length);
  return length;
};

const futex: Call = ({ memory, registers }, address, operation) => {
  const [WAIT, WAIT_BITSET] = [0, 9];
  if (![WAIT, WAIT_BITSET].includes(operation & 0x7f)) return 0;
  if (memory.getInt32(address) !== registers.getInt32(A0 + 2)) return EAGAIN;
  throw new Trap("endless-loop", "waits for another thread, and has none");
};

/** Older C libraries refuse to start without a kernel version. */
const systemName: Call = ({ memory }, address) => {
  const fields = ["Linux", "skein", "6.1.0", "", "riscv64", ""];
  memory.write(address, toUtf8(fields.map((field) => field.padEnd(65, "\0")).join("")));
  return 0;
};

const CALLS: Record<number, Call> = {
  29: answer(ENOTTY), // ioctl
  56: answer(ENOENT), // openat
  57: answer(EBADF), // close
  62: answer(EBADF), // lseek
  63: answer(EBADF), // read
  64: write,
  66: writePieces,
  73: answer(0), // ppoll
  78: answer(ENOENT), // readlinkat
  79: answer(ENOENT), // fstatat
  80: answer(EBADF), // fstat
  93: exit,
  94: exit,
  96: answer(PROCESS_ID), // set_tid_address
  98: futex,
  99: answer(0), // set_robust_list
  113: (machine, _, address) => writeTime(machine, address, 1e9), // clock_gettime
  129: abort, // kill
  130: abort, // tkill
  131: abort, // tgkill
  132: answer(0), // sigaltstack
  134: answer(0), // rt_sigaction
  135: answer(0), // rt_sigprocmask
  160: systemName,
  169: (machine, address) => writeTime(machine, address, 1e6), // gettimeofday
  172: answer(PROCESS_ID), // getpid
  178: answer(PROCESS_ID), // gettid
  214: moveBreak,
  215: unmap,
  222: map,
  226: answer(0), // mprotect
  233: advise,
  261: resourceLimit,
  278: getRandom,
};

/** A call that is not here, `mremap` among them, gives `ENOSYS`, and libraries do without it. */
export function callLinux(machine: Machine, number: number): void {
  const { registers } = machine;
  const argument = (index: number) => registers.getAddress(A0 + index);
  registers.set(A0, CALLS[number]?.(machine, argument(0), argument(1), argument(2), argument(3)) ?? ENOSYS);
}
