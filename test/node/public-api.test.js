// The public API as it ships, and the docs that describe it. One file, since both need the declarations built.

import { spawnSync } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { listNames, missingFrom, NAMES_FILE, parseNames } from "../../scripts/api/names.mjs";
import { REFERENCE_FOLDER, writeReference } from "../../scripts/api/reference.mjs";
import { readSurface } from "../../scripts/api/surface.mjs";
import { allCommands } from "../../src/cli/commands/index.ts";
import { anchorsOf, asFiles, codeBlocks, linksOf, PAGES } from "./support/markdown.js";

const read = (path) => readFileSync(path, "utf8");
const tsc = (...args) =>
  spawnSync(process.execPath, ["node_modules/typescript/bin/tsc", ...args], { encoding: "utf8" });

let surface;
beforeAll(() => {
  expect(tsc("-b")).toMatchObject({ stdout: "", status: 0 });
  surface = readSurface();
}, 300_000);

describe("the public API", () => {
  test("has the names that are promised, and no others", () => {
    const [names, promised] = [listNames(surface, allCommands()), parseNames(read(NAMES_FILE))];
    expect(missingFrom(names, promised), "These were promised, and are gone").toEqual([]);
    expect(missingFrom(promised, names), "If these are meant for good, run `npm run api`").toEqual([]);
  });

  test("has a comment on each export, and nothing that is marked internal", () => {
    const items = surface.entries.flatMap(({ items }) => items.filter(({ code }) => code));
    expect(items.filter(({ doc }) => doc === "").map(({ name }) => name)).toEqual([]);
    const everything = [...items, ...surface.helpers].flatMap((item) => [item, ...(item.members ?? [])]);
    expect(everything.filter(({ doc }) => doc.includes("@internal")).map(({ name }) => name)).toEqual([]);
  });

  test("is what the reference says", () => {
    const pages = writeReference(surface);
    expect(readdirSync(REFERENCE_FOLDER).sort()).toEqual([...pages.keys()].sort());
    for (const [file, text] of pages)
      expect(read(join(REFERENCE_FOLDER, file)), "Run `npm run api`").toBe(text);
  });
});

describe("the docs", () => {
  const COMPILED = ["ts", "js"];
  const blocks = PAGES.flatMap(codeBlocks);

  test("mark every block of script as one that is compiled", () => {
    const isScript = ({ language, code }) =>
      /^([cm]?[jt]sx?|javascript|typescript)$/.test(language) || /^(import|const|await) .*[;{]$/m.test(code);
    const skipped = blocks.filter((block) => !COMPILED.includes(block.language) && isScript(block));
    expect(skipped.map(({ page, line }) => `${page}:${line}`)).toEqual([]);
  });

  test("have code that type-checks against the package's exports", () => {
    // Inside the package, so that "skein3d" resolves through its own `exports`.
    mkdirSync(".cache", { recursive: true });
    const folder = mkdtempSync(".cache/docs-");
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const write = (path, text) => {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), text, { flag: "wx" });
    };

    const files = asFiles(blocks.filter(({ language }) => COMPILED.includes(language)));
    expect(files.size).toBeGreaterThan(50);
    for (const [path, code] of files) write(path, code);
    // A page need not repeat the import of a function in each block.
    const values = surface.entries.flatMap(({ items }) =>
      items.filter(({ isValue, code }) => isValue && code),
    );
    const globals = new Map(values.map(({ name, home }) => [name, `typeof import("${home}").${name}`]));
    write(
      "exports.ts",
      [...globals].map(([name, type]) => `declare global { const ${name}: ${type}; }\n`).join(""),
    );
    write("scope.ts", read("test/node/support/docs-scope.ts"));
    const compilerOptions = {
      lib: ["ES2024", "DOM"],
      types: ["node"],
      moduleDetection: "force",
      checkJs: true,
      noEmit: true,
      composite: false,
      emitDeclarationOnly: false,
      noUncheckedIndexedAccess: false,
      rootDir: "../..",
      outDir: "out",
    };
    write("tsconfig.json", JSON.stringify({ extends: "../../tsconfig.base.json", compilerOptions }));

    const { stdout, stderr } = tsc("-p", folder, "--pretty", "false");
    const advice = "Mend the page, or declare its free variables in test/node/support/docs-scope.ts";
    // JavaScript has no way to give a parameter's type.
    const faults = stdout.replaceAll(`${folder}/`, "").replace(/^.*\.js\(.*error TS7006.*\n/gm, "");
    expect(faults, advice).toBe("");
    expect(stderr).toBe("");
  });

  test("link only to files and headings that exist", () => {
    const isBroken = ({ path, anchor }) => !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
    const broken = PAGES.flatMap(linksOf).filter(isBroken);
    expect(broken.map(({ page, target }) => `${page}: ${target}`)).toEqual([]);
  });

  test("explain every error code", () => {
    const { code } = surface.entries[0].items.find(({ name }) => name === "ErrorCode");
    const page = read("docs/errors.md");
    expect(code.match(/(?<=")[a-z-]+(?=")/g).filter((name) => !page.includes(`\`${name}\``))).toEqual([]);
  });
});
