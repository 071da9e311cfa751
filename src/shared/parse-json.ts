/** Far more than any format needs, and far less than would overflow a stack. */
const MAX_JSON_DEPTH = 512;

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [
  0x22, 0x5c, 0x5b, 0x5d, 0x7b, 0x7d,
];

/** `JSON.parse` for large text from outside, in which each `[` would cost a hundred bytes. Too deep is a `RangeError`. */
export function parseJson(text: string): ReturnType<typeof JSON.parse> {
  for (let at = 0, depth = 0; at < text.length; at++) {
    const code = text.charCodeAt(at);
    if (code === QUOTE) at = endOfString(text, at);
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth--;
    else if ((code === OPEN_LIST || code === OPEN_OBJECT) && ++depth > MAX_JSON_DEPTH)
      throw new RangeError(`it nests over ${MAX_JSON_DEPTH} deep`);
  }
  return JSON.parse(text);
}

function endOfString(text: string, start: number): number {
  for (let at = text.indexOf('"', start + 1); at !== -1; at = text.indexOf('"', at + 1)) {
    let escapes = 0;
    while (text.charCodeAt(at - 1 - escapes) === BACKSLASH) escapes++;
    if (escapes % 2 === 0) return at;
  }
  return text.length;
}
