// Bundlers differ on workers. Vite, webpack and Skein's own follow `new Worker(new URL(...))` to its file; esbuild
// leaves the file behind. So dist/ starts each worker through "#workers/NAME.js", which package.json's `imports`
// resolves to a starter by file for those that follow, and to one that carries the worker's code for all others.

import { transform } from "esbuild";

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
  for (const path of workers.keys()) {
    const name = path.replace(".worker.js", "");
    const { code } = await transform(textOf(path), { minify: true, format: "esm" });
    write(`workers/by-file/${name}.js`, byFile(name));
    write(`workers/carried/${name}.js`, carried(name));
    write(`workers/carried/${name}.code.js`, `export default ${JSON.stringify(code)};\n`);
  }
}
