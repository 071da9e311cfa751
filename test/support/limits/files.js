import { fetchText } from "../../../src/cli/fetch-text.ts";
import { readLimited } from "../../../src/cli/read-input.ts";
import { readFile } from "../../../src/main/read-file.ts";
import { SideFiles } from "../../../src/workers/models/side-files.ts";
import { startAwkwardServer } from "../awkward-server.js";
import { fileOf, MIB } from "./inputs.js";

/** The largest limit of any file. */
const KIND = { noun: "model", maxBytes: 512 * MIB };

const fromServer = (path, read) => async (_, atEnd) => {
  const { url, close } = await startAwkwardServer();
  atEnd(close);
  // All that the page's reader needs of a page.
  globalThis.document = { baseURI: url };
  atEnd(() => delete globalThis.document);
  return () => read(`${url}/${path}`);
};

export const refusals = {
  "a download that states its size": {
    sizes: [2 ** 40],
    outcome: /^bad-file: .* limit of 512 MiB/,
    prepare: fromServer("huge", (url) => readFile(url, KIND)),
  },
  "a download that never ends": {
    isHeavy: true,
    sizes: [Infinity],
    outcome: /^bad-file: .* limit of 512 MiB/,
    prepare: fromServer("endless", (url) => readFile(url, KIND)),
  },
  "a model's side files that never end": {
    isHeavy: true,
    sizes: [Infinity],
    outcome: /together larger than the limit of 512 MiB/,
    prepare: fromServer("endless", (url) => {
      const files = new SideFiles(url, () => {});
      return Promise.all([1, 2, 3, 4].map(() => files.read(url)));
    }),
  },
  "an answer to a command that never ends": {
    sizes: [Infinity],
    outcome: /limit of 64 MiB/,
    prepare: fromServer("endless", (url) => fetchText(url, 60_000)),
  },
  "a file on disk": {
    sizes: [KIND.maxBytes + 1, 2 ** 36],
    outcome: /^bad-file: .* limit of 512 MiB/,
    prepare(size, atEnd) {
      const path = fileOf(size, atEnd);
      return () => readLimited(path, "input", KIND.maxBytes, "");
    },
  },
};
