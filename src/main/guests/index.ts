export type { SpawnOptions } from "../../shared/guests/contract.ts";
export type {
  GuestFault,
  GuestFaultCause,
  GuestNode,
  GuestProperties,
  GuestValue,
} from "../../shared/guests/terms.ts";
export type { Guest, GuestProgram } from "./guest.ts";
export { type GuestEvents, type Guests, type GuestsOptions, openGuests } from "./guests.ts";
export type { LoadProgramOptions } from "./program-file.ts";
