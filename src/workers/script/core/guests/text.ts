// A guest's text as JavaScript strings, which count halves of some letters and can hold far more memory than they show.

// Every host has it, but no library of types that this folder may use declares it.
declare const TextDecoder: new (
  encoding: "utf-8",
  options: { ignoreBOM: true },
) => { decode(bytes: Uint8Array, options?: { stream: true }): string };

/** A byte order mark is a letter like any other. */
export const newDecoder = () => new TextDecoder("utf-8", { ignoreBOM: true });

const isLowHalf = (text: string, at: number) => (text.charCodeAt(at) & 0xfc00) === 0xdc00;
const hasHalves = (text: string) => /[\udc00-\udfff]/.test(text);

/** In code points, as Godot counts. */
export function countLetters(text: string): number {
  let letters = text.length;
  if (hasHalves(text)) for (let at = 1; at < text.length; at++) if (isLowHalf(text, at)) letters--;
  return letters;
}

/** Where the letter of that number starts, or the end of the text. */
export function offsetOf(text: string, letter: number): number {
  if (!hasHalves(text)) return Math.max(0, Math.min(letter, text.length));
  let at = 0;
  for (let left = letter; left > 0 && at < text.length; left--) at += isLowHalf(text, at + 1) ? 2 : 1;
  return at;
}

/** A part of a string keeps the whole alive, which no limit would count. This copy does not. */
export const detached = (part: string): string => ` ${part}`.slice(1);

/** Each `+` leaves a link that is larger than a letter, so the text is laid out afresh whenever it has grown by 3%. */
export function appended(text: string, more: string): string {
  const shift = Math.max(0, 26 - Math.clz32(text.length));
  return text.length >> shift === (text.length + more.length) >> shift ? text + more : detached(text + more);
}
