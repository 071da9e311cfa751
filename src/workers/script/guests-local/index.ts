// `skein3d/guests/local`: guests on the thread that calls them, as in Node or a lockstep module.

export type {
  GuestFault,
  GuestFaultCause,
  GuestNode,
  GuestProperties,
  GuestValue,
  HostFunction,
} from "../../../shared/guests/terms.ts";
export type { Guest as LocalGuest, GuestOptions as LocalGuestOptions } from "../core/guests/guest.ts";
export { type LocalProgram, readProgram } from "./local-program.ts";
