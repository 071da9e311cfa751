import { SkeinError } from "../../shared/errors.ts";
import { decodeText, placeOf } from "../../shared/text.ts";

const UNPRINTABLE = /(?!\s)[\p{Cc}\ufffd]/gu;
const NOT_ASCII = /\P{ASCII}/gu;
const TOKEN = /[^\s,;:"'[\]{}]+/g;
const BYTE_PREFIX = /(?:^0x|\\x)/gi;

/** The contents as text, or null if they are raw bytes: records read as text are full of control characters. */
export function asText(bytes: Uint8Array): string | null {
  const text = decodeText(bytes);
  // A few are let through, so that damaged text is refused at the damage and not read as bytes.
  return shareOf(UNPRINTABLE, text) > 0.05 || shareOf(NOT_ASCII, text) > 0.5 ? null : text;
}

/** Reads hex digits in pairs, between any of the separators and prefixes that tools print. */
export function parseHex(text: string, file: string): Uint8Array {
  const digits: string[] = [];
  for (const { 0: token, index } of text.matchAll(TOKEN)) {
    const fail = (offset: number, cause: string, fix: string) =>
      new SkeinError("bad-file", `${file}:${placeOf(text, index + offset)}: ${cause}.`, fix);

    const stray = token.replace(BYTE_PREFIX, "00").search(/[^0-9a-f]/i);
    if (stray >= 0) {
      const character = JSON.stringify(String.fromCodePoint(token.codePointAt(stray)!));
      throw fail(stray, `${character} is not a hex digit`, "Give the datagram's bytes only, raw or in hex.");
    }
    const bare = token.replace(BYTE_PREFIX, "");
    const isShortByte = bare.length === 1 && bare !== token;
    if (bare.length % 2 === 1 && !isShortByte) {
      throw fail(
        0,
        `this run of ${bare.length} hex digits ends in half a byte`,
        "Write two digits for each byte.",
      );
    }
    digits.push(isShortByte ? `0${bare}` : bare);
  }
  return Buffer.from(digits.join(""), "hex");
}

function shareOf(characters: RegExp, text: string): number {
  return (text.length - text.replace(characters, "").length) / Math.max(1, text.length);
}
