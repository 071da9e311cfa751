import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { bundlePage } from "../../src/cli/bundler/bundle.ts";
import { temporaryFolder } from "./support/processes.ts";

const start = (path) => `new Worker(\n  new URL('${path}', import.meta.url),\n  { type: "module" },\n);`;
const textOf = (bundle, name) => new TextDecoder().decode(bundle.files.get(name));

test("each worker becomes one self-contained file, named after its folder or itself", async () => {
  const folder = temporaryFolder({
    "main.ts": start("./net/entry.ts") + start("./net/entry.ts") + start("other/net.js"),
    "net/entry.ts": `import { word } from "./word.ts"; postMessage(word as string); ${start("./inner.ts")}`,
    "net/word.ts": 'export const word = "only in the worker";',
    "net/inner.ts": start("./entry.ts"),
    "other/net.js": "postMessage(2);",
  });
  const bundle = await bundlePage({ entry: join(folder, "main.ts") });

  expect([...bundle.workers.keys()]).toEqual(["net.worker.js", "net-2.worker.js", "inner.worker.js"]);
  expect(textOf(bundle, "main.js")).toMatch(
    /new Worker\(\s*new URL\("\.\/net\.worker\.js", import\.meta\.url\)/,
  );
  expect(textOf(bundle, "main.js")).not.toContain("only in the worker");
  expect(textOf(bundle, "net.worker.js")).toContain("only in the worker");
  expect(Object.keys(bundle.metafile.inputs)).toHaveLength(1);
  expect(Object.keys(bundle.workers.get("net.worker.js").inputs)).toHaveLength(2);
});

test("minified output can be bundled again, and keeps its workers", async () => {
  const source = temporaryFolder({
    "main.ts": start("./net/entry.ts"),
    "net/entry.ts": 'postMessage("hello");',
  });
  const library = await bundlePage({ entry: join(source, "main.ts"), minify: true });
  const installed = temporaryFolder(Object.fromEntries(library.files));
  writeFileSync(join(installed, "game.ts"), 'import "./main.js";');
  expect(textOf(await bundlePage({ entry: join(installed, "game.ts") }), "net.worker.js")).toContain("hello");
});

test("a missing worker is a warning, and a broken one fails with its place", async () => {
  const folder = temporaryFolder({
    "a.ts": start("./gone.ts"),
    "b.ts": start("./bad.ts"),
    "bad.ts": "\nconst = 1;",
  });
  expect((await bundlePage({ entry: join(folder, "a.ts") })).warnings).toEqual([
    expect.stringContaining("./gone.ts"),
  ]);
  await expect(bundlePage({ entry: join(folder, "b.ts") })).rejects.toMatchObject({
    code: "build-failed",
    message: expect.stringContaining("bad.ts:2:6"),
  });
});
