import { existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runSkein, temporaryFolder } from "./support/processes.ts";

const PAGE = '<script type="module" src="./main.ts"></script>';
const read = (...path) => readFileSync(join(...path), "utf8");

async function run(cwd, ...args) {
  const { code, stdout, stderr } = await runSkein([...args, "--json"], { cwd });
  return { code, stderr, files: code === 0 ? JSON.parse(stdout).files : [] };
}

test("init writes a project, keeps a project's own files, and never overwrites a page", async () => {
  const cwd = temporaryFolder({ "old/package.json": "{}" });
  const { files } = await run(cwd, "init", "My Game!");
  expect(files.sort()).toEqual(readdirSync(join(cwd, "My Game!")).sort());
  expect(JSON.parse(read(cwd, "My Game!/package.json"))).toMatchObject({ name: "my-game", private: true });

  expect((await run(cwd, "init", "old")).files).not.toContain("package.json");
  writeFileSync(join(cwd, "old/main.ts"), "mine");
  expect(await run(cwd, "init", "old")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("is there already"),
  });
  expect([read(cwd, "old/package.json"), read(cwd, "old/main.ts")]).toEqual(["{}", "mine"]);
});

test("init gives scripts and a module type to the package.json that installing Skein wrote", async () => {
  const dependencies = { skein3d: "file:../skein3d.tgz" };
  const cwd = temporaryFolder({ "package.json": JSON.stringify({ dependencies }) });
  await run(cwd, "init");
  const manifest = JSON.parse(read(cwd, "package.json"));
  expect(manifest).toMatchObject({ type: "module", scripts: { start: "skein dev" }, dependencies });
});

test("build takes the page's files, and leaves out sources, keys and what lies outside", async () => {
  const outside = temporaryFolder({ "secret.txt": "secret" });
  const cwd = temporaryFolder({
    "index.html": PAGE,
    "main.ts": 'new Worker(new URL("./echo/entry.ts", import.meta.url), { type: "module" });',
    "echo/entry.ts": "postMessage(1);",
    "levels/één.nav": "level",
    ...Object.fromEntries(
      [".env", "zone.key", "server.mjs", "net.capture", "package.json"].map((name) => [name, "{}"]),
    ),
  });
  symlinkSync(outside, join(cwd, "outside"));
  symlinkSync(".env", join(cwd, "settings.txt"));

  const { files } = await run(cwd, "build");
  expect(files).toEqual([
    ".htaccess",
    "_headers",
    "echo.worker.js",
    "index.html",
    "isolate-worker.js",
    "isolate.js",
    "levels/één.nav",
    "main.bundle.js",
    "staticwebapp.config.json",
    "vercel.json",
  ]);
  expect(read(cwd, "dist/_headers")).toContain("Cross-Origin-Embedder-Policy: require-corp");
  expect((await run(cwd, "build", "--outdir", "other", "--no-service-worker")).files).toEqual(
    files.filter((name) => !name.startsWith("isolate")),
  );
});

test("a build replaces the last one alone, and a failed one leaves it whole", async () => {
  const cwd = temporaryFolder({ "index.html": PAGE, "main.ts": "alert(1)", "old.txt": "", "dist/CNAME": "" });
  await run(cwd, "build");
  rmSync(join(cwd, "old.txt"));
  await run(cwd, "build");
  expect(["old.txt", "CNAME"].map((name) => existsSync(join(cwd, "dist", name)))).toEqual([false, true]);

  const before = read(cwd, "dist/main.bundle.js");
  writeFileSync(join(cwd, "main.ts"), "alert(");
  const broken = await run(cwd, "build");
  expect([broken.code, read(cwd, "dist/main.bundle.js")]).toEqual([2, before]);
  expect(broken.stderr).toContain("main.ts");

  writeFileSync(join(cwd, "main.ts"), "alert(2)");
  const inPlace = await run(cwd, "build", "--outdir", ".");
  expect([inPlace.code, read(cwd, "index.html")]).toEqual([2, PAGE]);
});
