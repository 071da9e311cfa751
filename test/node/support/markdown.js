import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

const FENCE = /^ *```(\S*).*\n([\s\S]*?)^ *```$/gm;
const underDocs = readdirSync("docs", { recursive: true }).filter((name) => name.endsWith(".md"));
export const PAGES = ["README.md", ...underDocs.map((name) => join("docs", name))];

const proseOf = (page) => readFileSync(page, "utf8").replace(FENCE, "");

/** `line` is that of the opening fence. */
export function codeBlocks(page) {
  const text = readFileSync(page, "utf8");
  return Array.from(text.matchAll(FENCE), ({ 1: language, 2: code, index }) => {
    return { page, language, code, line: text.slice(0, index).split("\n").length };
  });
}

/**
 * Each block as a file whose lines have the page's numbers. One that begins with `// NAME.ts` has that name, so that
 * others can import it, and one that begins with `// NAME.ts, continued` is added to it.
 */
export function asFiles(blocks) {
  const files = new Map();
  for (const { page, line, language, code } of blocks) {
    const [, name, isContinued] = code.match(/^\/\/ ([\w.-]+\.[jt]s)(, continued)?\n/) ?? [];
    const isNamed = name && (isContinued || !files.has(join(page, name)));
    const path = join(page, isNamed ? name : `${line}.${language}`);
    const before = files.get(path) ?? "";
    files.set(path, before + "\n".repeat(line + 1 - before.split("\n").length) + code);
  }
  return files;
}

/** Those that stay in the repository. */
export function linksOf(page) {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
  return Array.from(prose.matchAll(/\]\((?!\w+:)([^)\s]+)\)/g), ([, target]) => {
    const [file, anchor] = target.split("#");
    return { page, target, anchor, path: file ? join(dirname(page), file) : page };
  });
}

/** As GitHub makes them from headings. */
export function anchorsOf(page) {
  return Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );
}
