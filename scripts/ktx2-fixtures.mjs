// Makes test/fixtures/quarters-*.ktx2. The encoder is large and seldom needed, so install it first:
// npm install --no-save ktx2-encoder && node scripts/ktx2-fixtures.mjs

import { writeFile } from "node:fs/promises";
import { encodeToKTX2 } from "ktx2-encoder";
import { PNG } from "pngjs";
import { png, quarters } from "../test/support/models/images.js";

const imageDecoder = async (bytes) => PNG.sync.read(Buffer.from(bytes));

for (const [name, side, isUASTC] of [
  ["etc1s", 16, false],
  // Not a whole number of blocks.
  ["uastc", 18, true],
]) {
  const options = { isUASTC, generateMipmap: true, isSetKTX2SRGBTransferFunc: true, imageDecoder };
  await writeFile(
    `test/fixtures/quarters-${name}.ktx2`,
    await encodeToKTX2(png(side, side, quarters), options),
  );
}
