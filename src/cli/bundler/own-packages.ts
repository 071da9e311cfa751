import type { Plugin } from "esbuild";
import { packageFile } from "../../server/package-files.ts";

const ASKED = Symbol("asked");

/** Where a page's folder has no `skein3d` or `three` installed, it gets those of the running command. */
export const ownPackages: Plugin = {
  name: "skein-own-packages",
  setup(build) {
    build.onResolve({ filter: /^(skein3d|three)(\/|$)/ }, async ({ path, pluginData, ...from }) => {
      if (pluginData === ASKED) return undefined;
      const { kind, importer, resolveDir } = from;
      const ask = { kind, importer, with: from.with, pluginData: ASKED };
      const installed = await build.resolve(path, { ...ask, resolveDir });
      if (installed.errors.length === 0) return undefined;
      const own = await build.resolve(path, { ...ask, resolveDir: packageFile(".") });
      return own.errors.length === 0 ? { path: own.path } : undefined;
    });
  },
};
