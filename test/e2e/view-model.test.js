import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { eventually, runSkein, startSkein, temporaryFolder } from "../node/support/processes.ts";
import { Fbx } from "../support/models/fbx.js";
import { banner } from "../support/models/gltf.js";
import { png } from "../support/models/images.js";
import { newPage } from "./support.js";

test("--json and --screenshot give a model's figures and its picture, with a texture from another folder", async () => {
  const file = new Fbx({ UnitScaleFactor: 1, UpAxis: 2, FrontAxis: 1, FrontAxisSign: -1 });
  const maps = { DiffuseColor: { path: "..\\cartes\\Herbe été.PNG" }, NormalMap: { path: "gone.png" } };
  const floor = file.model("Floor", { parts: [file.sheet({ side: 1000 }), file.material("Grass", maps)] });
  file.take("Slide", [floor], [0, 100]);
  const cwd = temporaryFolder({
    ".mes modèles/Sol #1.FBX": file.binary(),
    "cartes/Herbe été.PNG": png(2, 2, () => [0, 255, 0]),
  });

  const { code, stdout, stderr } = await runSkein(
    ["view", ".mes modèles\\Sol #1.FBX", "--json", "--screenshot", "a.png"],
    { cwd },
  );
  expect(stderr).toMatch(/^warning: .*Sol #1.FBX: the texture "gone.png" cannot be read .*\n$/);
  expect(code).toBe(0);
  const size = [10, 0, 10].map((side) => expect.closeTo(side, 5));
  expect(JSON.parse(stdout)).toMatchObject({
    triangles: 2,
    clips: ["Slide"],
    size,
    unit: { metres: 0.01, up: "+Z" },
  });
  const { data, width, height } = PNG.sync.read(readFileSync(join(cwd, "a.png")));
  const [red, green, blue] = data.subarray(4 * ((width * height) / 2 + width / 2));
  expect(green).toBeGreaterThan(Math.max(red, blue) + 80);
});

test("a bad file, or none, exits with 2 and one message", async () => {
  const needy = { asset: { version: "2.0" }, extensionsRequired: ["EXT_holograms"] };
  const cwd = temporaryFolder({ "needy.gltf": JSON.stringify(needy) });
  expect(await runSkein(["view", "needy.gltf", "--screenshot", "a.png"], { cwd })).toEqual({
    code: 2,
    stdout: "",
    stderr:
      "error: needy.gltf requires the glTF extension EXT_holograms, which Skein does not support. Export it without that.\n",
  });
  expect(existsSync(join(cwd, "a.png"))).toBe(false);
  expect(await runSkein(["view", "none.glb"], { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringMatching("none.glb: there is no such file"),
  });
});

test("the viewer prints the unit and bounds, has a button for each clip, and serves no other kind of file", async () => {
  const file = banner();
  file.document.getRoot().listAnimations()[0].setName("<b>Lean");
  const cwd = temporaryFolder({ "flag.glb": await file.glb(), "notes.txt": "private" });
  const { child, output, exited } = startSkein(["view", "flag.glb", "--no-open"], { cwd });
  const address = await eventually(() => /http:\S+/.exec(output.stderr)[0]);
  await expect
    .poll(() => output.lines.join("\n"))
    .toMatch(/Bounds +\[-1, -1, 0\] to \[1, 1, 0\]\n +File's unit +metres, \+Y up/);

  const model = new URL(new URLSearchParams(new URL(address).hash.slice(1)).get("url"), address);
  expect([(await fetch(model)).status, (await fetch(new URL("notes.txt", model))).status]).toEqual([
    200, 404,
  ]);

  const page = await newPage({ viewport: { width: 240, height: 240 } });
  await page.goto(address);
  const pressed = () => page.locator('[aria-pressed="true"]').textContent({ timeout: 90_000 });
  expect(await pressed()).toBe("<b>Lean");
  await page.getByText("Rest pose").dispatchEvent("click");
  expect(await pressed()).toBe("Rest pose");
  child.kill("SIGINT");
  expect(await exited).toBe(0);
});
