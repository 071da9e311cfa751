// Text files as people save them.

// Every host has it, but no library of types that this folder may use declares it.
declare const TextDecoder: new (encoding: string) => { decode(bytes: Uint8Array): string };

/** UTF-8 or UTF-16, without its byte-order mark. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes);
}

function encodingOf([first, second]: Uint8Array): string {
  if ((first === 0xff && second === 0xfe) || second === 0) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || first === 0) return "utf-16be";
  return "utf-8";
}

/** The line and column of a place in `text`, as "3:14". */
export function placeOf(text: string, index: number): string {
  const lines = text.slice(0, index).split(/\r\n?|\n/);
  return `${lines.length}:${lines.at(-1)!.length + 1}`;
}
