// `skein3d/guests/local`: guests on the thread that calls them, as in Node or a lockstep module.

export { type ErrorCode, SkeinError } from "../../../shared/errors.ts";
export type {
  GuestFault,
  GuestFaultCause,
  GuestNode,
  GuestProperties,
  GuestValue,
  HostFunction,
} from "../../../shared/guests/terms.ts";
export type { GrantedObject } from "../core/guests/objects.ts";
export { type LocalGuest, type LocalGuestOptions, type LocalProgram, readProgram } from "./local-program.ts";
