import { readFileSync } from "node:fs";
import fc from "fast-check";
import { init, NavMesh, NavMeshParams } from "recast-navigation";
import { expect, test } from "vitest";
import { crc32 } from "../../src/shared/crc32.ts";
import { SkeinError } from "../../src/shared/errors.ts";
import { REFERENCE_BITS } from "../../src/shared/nav/nav-contents.ts";
import { decodeNavFile, encodeNavFile } from "../../src/shared/nav/nav-file.ts";
import { openInDetour } from "./support/bare-detour.ts";

/** CRYPT and CRYPT_SIDECAR of test/support/levels.js, as version 1 baked them. Never bake it again. */
const FILE = readFileSync(new URL("../fixtures/crypt-v1.nav", import.meta.url));
const [VERSION_AT, CHECKSUM_AT, BODY_AT] = [4, 12, 16];

function edited(edit) {
  const bytes = Buffer.from(FILE);
  edit(bytes);
  return bytes;
}

test("a file of version 1 opens, with all that it was baked with", async () => {
  const mesh = await openInDetour(FILE);
  expect(mesh.nav).toMatchObject({
    agent: { height: 1.8, radius: 0.34, maxClimb: 0.4, maxSlope: 45 },
    areas: [
      { name: "ground", cost: 1 },
      { name: "water", cost: 8 },
    ],
    links: [{ id: 7, bidirectional: false }],
    groups: [
      { name: "door", enabledByDefault: false },
      { name: "jump", enabledByDefault: true, linkIds: [7] },
    ],
  });
  expect(mesh.path([-9, 0, 0], [16, 1, 0])).toMatchObject({ status: "complete", links: [7] });
  expect(FILE.equals(encodeNavFile(mesh.nav))).toBe(true);
});

test("Detour has room for just as many tiles and polygons as a file may have", async () => {
  await init();
  const fits = (bits) => {
    const grid = { orig: { x: 0, y: 0, z: 0 }, tileWidth: 1, tileHeight: 1 };
    return new NavMesh().initTiled(
      NavMeshParams.create({ ...grid, maxTiles: 2 ** 10, maxPolys: 2 ** (bits - 10) }),
    );
  };
  expect([fits(REFERENCE_BITS), fits(REFERENCE_BITS + 1)]).toEqual([true, false]);
});

test("a file cut anywhere is called cut short", () => {
  for (let length = 0; length < FILE.length; length++) {
    expect(() => decodeNavFile(FILE.subarray(0, length), "a.nav")).toThrow("a.nav is cut short");
  }
});

test("a change to any byte after the version, or a byte more, is called corrupt", () => {
  for (let at = VERSION_AT + 4; at < FILE.length; at++) {
    expect(() => decodeNavFile(edited((bytes) => bytes.writeUInt8(bytes[at] ^ 16, at)))).toThrow(
      "is corrupt",
    );
  }
  expect(() => decodeNavFile(Buffer.concat([FILE, Buffer.of(0)]))).toThrow("is corrupt");
});

test("a newer file, and another kind of file, are called that", () => {
  const newer = edited((bytes) => bytes.writeUInt32LE(2, VERSION_AT));
  expect(() => decodeNavFile(newer)).toThrow(expect.objectContaining({ code: "unknown-version" }));
  expect(() => decodeNavFile(newer)).toThrow(/newer .* version 2/);
  expect(() => decodeNavFile(Buffer.from("<!doctype html>"))).toThrow("not a Skein nav file");
});

test("a corner that is finite but absurdly far away is refused", () => {
  const nav = decodeNavFile(Uint8Array.from(FILE));
  const [tile, firstCornerAt] = [nav.tiles[0], 100];
  new DataView(tile.buffer, tile.byteOffset).setFloat32(firstCornerAt, 1e30, true);
  expect(() => decodeNavFile(encodeNavFile(nav))).toThrow(/corrupt: .* out of range/);
});

test("damage under a matching checksum is refused, or does Detour no harm", async () => {
  let refusals = 0;
  const isSafe = async (edits) => {
    const damaged = edited((bytes) => {
      for (const [at, value] of edits) bytes[at] = value;
      bytes.writeInt32LE(crc32(bytes.subarray(BODY_AT)), CHECKSUM_AT);
    });
    try {
      (await openInDetour(damaged)).path([-9, 0, 0], [16, 1, 0]);
    } catch (error) {
      expect(error).toBeInstanceOf(SkeinError);
      refusals++;
    }
  };
  const edit = fc.tuple(fc.integer({ min: BODY_AT, max: FILE.length - 1 }), fc.nat(255));
  await fc.assert(fc.asyncProperty(fc.array(edit, { minLength: 1, maxLength: 4 }), isSafe), {
    seed: 4,
    numRuns: 500,
  });
  expect(refusals).toBeGreaterThan(100);
});
