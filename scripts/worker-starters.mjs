// Bundlers differ on workers. Vite, webpack and Skein's own follow `new Worker(new URL(...))` to its file; esbuild
// leaves the file behind. So dist/ starts each worker through "#workers/NAME.js", which package.json's `imports`
// resolves to a starter by file for those that follow, and to one that carries the worker's code for all others.

import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { build } from "esbuild";

const WORKER_START = /new Worker\(new URL\("\.\/([\w-]+)\.worker\.js", import\.meta\.url\),\s*/g;

const byFile = (name) => `export default ({ name }) =>
  new Worker(new URL("../../${name}.worker.js", import.meta.url), { name, type: "module" });
`;

const carried = (name) => `import start from "./start.js";
export default (options) => start(() => import("./${name}.code.js"), options);
`;

// A worker must be returned at once, so it starts empty and is sent its code, which may be a chunk of its own.
const START_CARRIED = `const urlOf = (code) => URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
const BOOT = "onmessage = ({ data }) => { onmessage = null; import(data).catch(reportError); };";
const urls = new Map();
const once = (code) => urls.get(code) ?? urls.set(code, urlOf(code)).get(code);

export default function start(load, options) {
  const worker = new Worker(once(BOOT), options);
  load().then(
    (code) => worker.postMessage(once(code.default)),
    ({ message }) => worker.dispatchEvent(new ErrorEvent("error", { message })),
  );
  return worker;
}
`;

/** Rewrites a bundle's `files` to start its `workers` that way, and adds the starters. */
export async function addWorkerStarters({ files, workers }) {
  const textOf = (path) => new TextDecoder().decode(files.get(path));
  const write = (path, text) => files.set(path, Buffer.from(text));

  for (const path of [...files.keys()].filter((path) => path.endsWith(".js") && !workers.has(path))) {
    const imports = new Set();
    const code = textOf(path).replace(WORKER_START, (_, name) => {
      const starter = `start_${name.replaceAll("-", "_")}`;
      imports.add(`import ${starter} from "#workers/${name}.js";\n`);
      return `${starter}(`;
    });
    // At the end, where they move no line of the source map.
    if (imports.size > 0) write(path, code.replace(/^(?=\/\/# sourceMappingURL)/m, [...imports].join("")));
  }

  write("workers/carried/start.js", START_CARRIED);
  await Promise.all(
    [...workers.keys()].map(async (path) => {
      const name = path.replace(".worker.js", "");
      const codePath = `workers/carried/${name}.code.js`;
      write(`workers/by-file/${name}.js`, byFile(name));
      write(`workers/carried/${name}.js`, carried(name));
      files.set(codePath, await carriedCode(textOf(path), `dist/${codePath}`));
    }),
  );
}

/** A module whose default is the worker with all that it imports, as text. The last build's serves if nothing changed. */
async function carriedCode(contents, lastPath) {
  const recipe = await Promise.all(
    ["package-lock.json", new URL(import.meta.url)].map((path) => readFile(path)),
  );
  const stamp = `// ${createHash("sha1").update(contents).update(Buffer.concat(recipe)).digest("hex")}\n`;
  const last = await readFile(lastPath).catch(() => null);
  if (last?.subarray(-stamp.length).toString() === stamp) return last;

  const stdin = { contents, resolveDir: "." };
  const { outputFiles } = await build({ stdin, bundle: true, minify: true, format: "esm", write: false });
  return Buffer.from(`export default ${JSON.stringify(outputFiles[0].text)};\n${stamp}`);
}
