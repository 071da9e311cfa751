import { PNG } from "pngjs";

/** `paint(u, v)` gives red, green, blue and perhaps alpha, from the top left. */
export function png(width, height, paint) {
  const image = new PNG({ width, height });
  for (let at = 0; at < width * height; at++) {
    const [red, green, blue, alpha = 255] = paint((at % width) / width, Math.floor(at / width) / height);
    image.data.writeUInt32BE(((red << 24) | (green << 16) | (blue << 8) | alpha) >>> 0, 4 * at);
  }
  return PNG.sync.write(image, { filterType: 2, deflateLevel: 1, deflateStrategy: 0 });
}

/** Red and green above, blue and white below. */
export const QUARTERS = [
  [255, 0, 0],
  [0, 255, 0],
  [0, 0, 255],
  [255, 255, 255],
];
export const quarters = (u, v) => QUARTERS[(u < 0.5 ? 0 : 1) + (v < 0.5 ? 0 : 2)];
