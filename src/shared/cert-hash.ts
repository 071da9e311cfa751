import { SkeinError } from "./errors.ts";

const BASE64 = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/** A certificate's SHA-256, from hex (colons allowed), base64 or base64url. */
export function parseCertHash(text: string): Uint8Array<ArrayBuffer> {
  const hex = text.trim().replaceAll(":", "");
  if (/^[0-9a-f]{64}$/i.test(hex)) {
    return Uint8Array.from({ length: 32 }, (_, at) => Number.parseInt(hex.slice(2 * at, 2 * at + 2), 16));
  }
  const base64 = text.trim().replaceAll("-", "+").replaceAll("_", "/");
  if (/^[A-Za-z0-9+/]{43}=?$/.test(base64)) {
    return Uint8Array.from({ length: 32 }, (_, at) => {
      const digit = Math.floor((8 * at) / 6);
      const pair = (BASE64.indexOf(base64[digit]!) << 6) | BASE64.indexOf(base64[digit + 1]!);
      return pair >> (4 - ((8 * at) % 6));
    });
  }
  throw new SkeinError(
    "bad-argument",
    `The certificate hash "${text.slice(0, 80)}" is not a SHA-256.`,
    "Give the 64 hex digits that the zone prints as it starts, or the same 32 bytes in base64.",
  );
}
