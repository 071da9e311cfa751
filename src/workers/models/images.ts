import { Color, DataTexture, type Material, RepeatWrapping, type Texture } from "three";
import { messageOf } from "../../shared/errors.ts";
import { MAX_TEXTURE_SIDE } from "../../shared/models/contract.ts";
import type { Levels } from "../../shared/models/parts.ts";
import type { Job } from "./format.ts";

/** What an imported texture has as its image. */
export type Picture = ImageBitmap | Levels;

const AS_STORED = { premultiplyAlpha: "none", colorSpaceConversion: "none" } as const;
const CHECKER = { side: 64, square: 8, colors: [0xffff00ff, 0xff303030] };

export async function decodeImage(
  source: ImageBitmapSource,
  imageOrientation: ImageOrientation,
  onShrink: (text: string) => void,
): Promise<ImageBitmap> {
  const bitmap = await createImageBitmap(source, { ...AS_STORED, imageOrientation }).catch(() => {
    throw new Error("it is damaged, or not an image that browsers read");
  });
  const { width, height } = bitmap;
  const scale = MAX_TEXTURE_SIDE / Math.max(width, height);
  if (scale >= 1) return bitmap;
  onShrink(`is ${width} x ${height}, and was scaled down to ${MAX_TEXTURE_SIDE}`);
  const size = { resizeWidth: Math.ceil(width * scale), resizeHeight: Math.ceil(height * scale) };
  return createImageBitmap(bitmap, { ...AS_STORED, ...size }).finally(() => bitmap.close());
}

/** Resolves to null, with a warning, if `read` fails. */
export async function pictureOrWarning(
  { warn }: Job,
  label: string,
  read: (note: (text: string) => void) => Promise<Picture>,
): Promise<Picture | null> {
  const note = (text: string) => warn(`the texture ${label} ${text}`);
  return read(note).catch((fault) => {
    note(`cannot be read (${messageOf(fault)}), so a placeholder is drawn`);
    return null;
  });
}

/** A missing colour map becomes a checker that nobody can overlook; any other has no effect. */
export function placeHolders(material: Material): void {
  const slots = material as unknown as Record<string, Texture | Color | null | undefined>;
  for (const [slot, texture] of Object.entries(slots)) {
    if (!texture || !(typeof texture === "object" && "isTexture" in texture) || texture.image) continue;
    slots[slot] = slot === "map" ? checkerFor(texture) : null;
    if (slot === "emissiveMap") slots.emissive = new Color(0);
  }
}

function checkerFor({ name, channel, colorSpace }: Texture): Texture {
  const { side, square, colors } = CHECKER;
  const pixels = Uint32Array.from({ length: side * side }, (_, at) => {
    return colors[(Math.floor(at / square) + Math.floor(at / side / square)) % 2]!;
  });
  const texture = new DataTexture();
  const mipmaps = [{ data: new Uint8Array(pixels.buffer), width: side, height: side }];
  const image: Levels = { mipmaps, format: texture.format, type: texture.type, isCompressed: false };
  const wrapping = { wrapS: RepeatWrapping, wrapT: RepeatWrapping };
  return Object.assign(texture, { image, name, channel, colorSpace, ...wrapping });
}
