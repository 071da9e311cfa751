import { SkeinError } from "../../../shared/errors.ts";
import { Guest, type GuestOptions } from "../core/guests/guest.ts";
import { Program } from "../core/riscv/index.ts";

/** What a local guest is granted, and its limits. */
export interface LocalGuestOptions extends Omit<GuestOptions, "translateAfter"> {}

/** One running copy of a program. Its start-up is its first work, which `run` or the first `call` does. */
export interface LocalGuest extends Readonly<Omit<Guest, "spent" | "beginStep" | "stop">> {}

/** An ELF file that has been read on this thread. */
export interface LocalProgram {
  /** Its guests share its code. */
  spawn(options?: LocalGuestOptions): LocalGuest;
}

/** Reads a static RV64 ELF file. Throws `bad-file`, which calls it `name`. */
export function readProgram(file: Uint8Array | ArrayBuffer, name?: string): LocalProgram {
  if (!(file instanceof Uint8Array || file instanceof ArrayBuffer))
    throw new SkeinError("bad-argument", "readProgram was not given bytes.", "Read or fetch the file first.");
  const program = new Program(new Uint8Array(file), name);
  return { spawn: (options) => new Guest(program, options) };
}
