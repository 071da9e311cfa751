import { handOver, installAndBuild, runStep } from "./prepare.mjs";

installAndBuild();

const { importSource } = await import("./import-source.mjs");
const { findBrowser } = await importSource("src/cli/browser/find-browser.ts");
process.env.SKEIN_BROWSER = await findBrowser().catch((error) => {
  if (process.env.SKEIN_BROWSER) {
    console.error(error.message);
    process.exit(1);
  }
  console.error("The tests need Chrome or Chromium. Downloading Chromium...");
  const install = ["node_modules/playwright-core/cli.js", "install", "--no-shell", "chromium"];
  runStep(process.execPath, install, error.message);
  return findBrowser();
});

await handOver("node_modules/vitest/vitest.mjs", ["run", ...process.argv.slice(2)]);
