import { describe, expect, test } from "vitest";
import { asText, parseHex } from "../../src/cli/decode/hex-text.ts";
import { runSkein, startSkein, temporaryFolder } from "./support/processes.ts";

function record(id, x) {
  const bytes = Buffer.alloc(100);
  bytes.writeUInt32LE(id, 0);
  bytes.writeDoubleLE(x, 4);
  bytes.writeInt16LE(-250, 28);
  bytes.writeUInt32LE(0x02000700, 44);
  return bytes;
}

const decode = (contents, ...flags) =>
  runSkein(["decode", "packet", ...flags], { cwd: temporaryFolder({ packet: contents }) });

describe("hex text", () => {
  const bytes = record(0xabcd, 1.5);
  const pairs = bytes.toString("hex").match(/../g);
  const lines = `${pairs.join(" ").replace(/(.{47}) /g, "$1\r\n")}\r\n`;

  test.each(
    Object.entries({
      "one run": pairs.join(""),
      "one prefixed run": `0x${pairs.join("")}\n`,
      "lines in upper case": lines.toUpperCase(),
      "UTF-8 with a mark": `\ufeff${lines}`,
      "UTF-16 with a mark": Buffer.from(`\ufeff${lines}`, "utf16le"),
      "big-endian UTF-16 without one": Buffer.from(lines, "utf16le").swap16(),
      "a C array": `{ ${[...bytes].map((byte) => `0x${byte.toString(16)}`).join(", ")} }`,
      "an escaped string": `"\\x${pairs.join("\\x")}"`,
      colons: pairs.join(":"),
      "no-break spaces": pairs.join("\u00a0"),
    }),
  )("is read from %s", (_, contents) => {
    expect(parseHex(asText(Buffer.from(contents)), "packet")).toEqual(bytes);
  });

  test.each([0, 0x30, 0xfeff, 0xfffe, 0x61626364])("is not mistaken for a raw record with id %i", (id) => {
    expect(asText(record(id, 1))).toBeNull();
  });
});

test("prints entities as JSON, or as a table", async () => {
  expect(JSON.parse((await decode(record(9, 1.5), "--json")).stdout)).toMatchObject({
    dialect: "adr",
    rejected: 0,
    entities: [{ id: 9, class: 2, owner: 7, position: [1.5, 0, 0], velocity: [-2.5, 0, 0] }],
  });
  expect((await decode(`054064${record(9, 1.5).toString("hex")}`)).stdout).toMatch(
    /1 entity in fabric\n.*\n9 +prop +7 +1\.5, 0, 0/,
  );
});

test("reads standard input, in the dialect asked for", async () => {
  const skein = startSkein(["decode", "-", "--dialect", "xr-grid", "--json"]);
  skein.child.stdin.end(record(9, 0));
  expect(await skein.ready()).toMatchObject({ dialect: "xr-grid", entities: [{ id: 9, owner: 0x0700 }] });
});

test("skips records with a non-finite position, and says so once", async () => {
  const { code, stdout, stderr } = await decode(
    Buffer.concat([record(1, Number.NaN), record(2, 4), record(3, Infinity)]),
    "--json",
  );
  expect(code).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject({ rejected: 2, entities: [{ id: 2 }] });
  expect(stderr).toMatch(/^warning: packet, byte 0: .*entity 1 .*not finite.*\n$/);
});

test.each([
  ["packet: A datagram of 99 bytes", record(1, 1).subarray(1)],
  ['packet:2:5: "g" is not a hex digit', "00 11\r\n22 3g"],
  ["packet:1:4: this run of 3 hex digits", "00 123"],
  ['packet:1:100: "\\u0000" is not a hex digit', `${"00 ".repeat(33)}\0`],
  ["packet: it is empty", " \n"],
  ["packet: it is larger than the limit", Buffer.alloc(17e6)],
])("exits with 2: %s", async (words, contents) => {
  expect(await decode(contents)).toEqual({ code: 2, stdout: "", stderr: expect.stringContaining(words) });
});
