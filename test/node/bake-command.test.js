import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { bakeNavMesh } from "../../src/cli/bake/index.ts";
import { LEGEND_WIDTH } from "../../src/cli/bake/preview/legend.ts";
import { groupColour, LINK } from "../../src/cli/bake/preview/palette.ts";
import { CRYPT, CRYPT_SIDECAR, floor } from "../support/levels.js";
import { eventually, runSkein, startSkein, temporaryFolder } from "./support/processes.ts";

const bake = (line) => ["bake", ...line.split(" ")];

test("it writes what the library gives, one JSON object, progress and a picture", async () => {
  const sidecar = {
    ...CRYPT_SIDECAR,
    tileSize: 6,
    routeGroups: [...CRYPT_SIDECAR.routeGroups, { name: "idle" }],
  };
  const cwd = temporaryFolder({ "CRYPT.OBJ": CRYPT, "a.json": JSON.stringify(sidecar) });
  const run = await runSkein(bake("--input CRYPT.OBJ --config a.json --output a.nav --preview --json"), {
    cwd,
  });
  const { bytes, polygons } = await bakeNavMesh(CRYPT, sidecar);
  expect(run.code).toBe(0);
  expect(JSON.parse(run.stdout)).toMatchObject({ triangles: 24, polygons, bytes: bytes.length });
  expect(run.stderr).toMatch(/tiles \(100%\)\nwarning: Route group "idle" selects nothing/);
  expect(readFileSync(join(cwd, "a.nav")).equals(bytes)).toBe(true);

  const { data, width, height } = PNG.sync.read(readFileSync(join(cwd, "a.nav.png")));
  const mapRows = Array.from({ length: height }, (_, row) =>
    data.subarray(4 * width * row, 4 * (width * (row + 1) - LEGEND_WIDTH)),
  );
  const shows = (colour) => mapRows.some((row) => row.includes(Buffer.from(colour)));
  expect([groupColour(false), LINK].map(shows)).toEqual([true, true]);
});

test.each([
  ["--input bad.obj --output a.nav", /bad.obj, line 2: the index 2 is out of range/],
  ["--input tiny.obj --output a.nav", /tiny.obj has nothing to walk on/],
  ["--input gone.obj --output a.nav", /gone.obj: there is no such file/],
  ["--input good.obj --output a.nav --preview gone/a.png", /gone\/a.png cannot be written/],
  ["--input a.nav --output ./a.nav", /--input and --output are both/],
])("%s exits with 2 and one line, and leaves the old output whole", async (line, message) => {
  const files = {
    "a.nav": "old",
    "bad.obj": "v 0 0 0\nf 1 2 3\n",
    "good.obj": CRYPT,
    "tiny.obj": floor(0, 0, 1, 1),
  };
  const cwd = temporaryFolder(files);
  const { code, stdout, stderr } = await runSkein(bake(line), { cwd });
  expect([code, stdout, stderr.trim().split("\n")]).toEqual([2, "", [expect.stringMatching(message)]]);
  expect(readdirSync(cwd).sort()).toEqual(Object.keys(files));
  expect(readFileSync(join(cwd, "a.nav"), "utf8")).toBe("old");
});

test("Ctrl-C ends a bake, and leaves the old output whole", async () => {
  const cwd = temporaryFolder({ "a.nav": "old", "a.obj": floor(0, 0, 450, 450) });
  const { child, output, exited } = startSkein(bake("--input a.obj --output a.nav"), { cwd });
  await eventually(() => expect(output.stderr).toContain("Baked"));
  child.kill("SIGINT");
  await exited;
  expect(output.stderr).toMatch(/^(Baked .*\n)+$/);
  expect(readdirSync(cwd).sort()).toEqual(["a.nav", "a.obj"]);
  expect(readFileSync(join(cwd, "a.nav"), "utf8")).toBe("old");
});
