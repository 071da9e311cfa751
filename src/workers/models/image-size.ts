// A few bytes of an image can ask a decoder for gigabytes, so its header is read first.

import { MAX_IMAGE_SIDE, MAX_TEXTURE_SIDE } from "../../shared/models/contract.ts";
import { viewOf } from "../../shared/parts.ts";

const JPEG_FRAMES = [0xc0, 0xc1, 0xc2, 0xc3, 0xc5, 0xc6, 0xc7, 0xc9, 0xca, 0xcb, 0xcd, 0xce, 0xcf];

/** What it throws completes "The texture cannot be read (...)". */
export function checkImageSize(bytes: Uint8Array): void {
  // A compressed texture cannot be scaled down.
  const most = isKtx2(bytes) ? MAX_TEXTURE_SIDE : MAX_IMAGE_SIDE;
  const size = sizeOf(bytes);
  if (Math.max(...size) > most)
    throw new Error(`it is ${size.join(" x ")} pixels, over the limit of ${most} a side`);
}

export const isKtx2 = (bytes: Uint8Array): boolean => startsWith(bytes, "\xabKTX 20");

/** The format has no signature, but no other image starts with these. */
export function isTga([, hasPalette, type]: Uint8Array): boolean {
  return hasPalette! <= 1 && [1, 2, 3, 9, 10, 11].includes(type!);
}

function startsWith(bytes: Uint8Array, signature: string): boolean {
  return String.fromCharCode(...bytes.subarray(0, signature.length)) === signature;
}

/** Empty for other formats, which are left to the browser. */
function sizeOf(bytes: Uint8Array): number[] {
  const view = viewOf(bytes);
  const pair = (at: number, width: 2 | 4, isLittle: boolean) =>
    at + 2 * width > bytes.length
      ? []
      : [at, at + width].map((place) => view[width === 2 ? "getUint16" : "getUint32"](place, isLittle));
  if (startsWith(bytes, "\x89PNG")) return pair(16, 4, false);
  if (startsWith(bytes, "GIF8")) return pair(6, 2, true);
  if (isKtx2(bytes)) return pair(20, 4, true);
  if (isTga(bytes)) return pair(12, 2, true);
  if (!startsWith(bytes, "\xff\xd8")) return [];
  for (let at = 2; at + 4 <= bytes.length; ) {
    if (bytes[at] !== 0xff || bytes[at + 1] === 0xff) at++;
    else if (JPEG_FRAMES.includes(bytes[at + 1]!)) return pair(at + 5, 2, false).reverse();
    else at += 2 + view.getUint16(at + 2);
  }
  return [];
}
