import { playwright } from "@vitest/browser-playwright";
import { defineConfig } from "vitest/config";
import { findBrowser } from "./src/cli/browser/find-browser.ts";
import { browserArgs, chooseGpu } from "./src/cli/browser/launch.ts";
import { ISOLATION_HEADERS } from "./src/server/http/static-server.ts";
import { commands } from "./test/support/commands.js";

const launchOptions = { executablePath: await findBrowser(), args: browserArgs(chooseGpu()) };
// Limits this long only end a test that hangs: drawing in software on a busy machine is slow.
const patience = { testTimeout: 120_000, hookTimeout: 60_000, expect: { poll: { timeout: 45_000 } } };

const inNode = {
  execArgv: ["--import", new URL("test/support/load-typescript.mjs", import.meta.url).href],
  server: { deps: { external: [/\/src\/.*\.ts$/] } },
};

function project(name, groupOrder, options = {}) {
  return {
    name,
    include: [`test/${name}/**/*.test.{ts,js}`],
    sequence: { groupOrder },
    ...patience,
    ...options,
  };
}

export default defineConfig({
  test: {
    // Tests spend part of their time waiting, so these counts just fill two cores.
    projects: [
      { test: project("node", 0, { ...inNode, maxWorkers: 3 }) },
      {
        server: { headers: ISOLATION_HEADERS },
        publicDir: false,
        optimizeDeps: {
          include: [
            "@dimforge/rapier3d-simd-compat",
            "@dimforge/rapier3d-deterministic-compat",
            "devalue",
            "fflate",
            "jsonc-parser",
            "fastest-levenshtein",
            "@recast-navigation/wasm",
            "comlink",
            "three/webgpu",
            "three/tsl",
            "three/addons/tsl/display/BloomNode.js",
            "three",
            "three/addons/utils/SkeletonUtils.js",
            "iwer",
          ],
        },
        test: project("browser", 1, {
          maxWorkers: 2,
          browser: {
            enabled: true,
            headless: true,
            screenshotFailures: false,
            provider: playwright({ launchOptions }),
            instances: [{ browser: "chromium" }],
            commands,
          },
        }),
      },
      { test: project("e2e", 2, { ...inNode, maxWorkers: 2 }) },
    ],
  },
});
