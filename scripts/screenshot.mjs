// Takes the README's picture of the swarm: node scripts/screenshot.mjs [FILE] [QUERY]. Run it on a GPU.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { importSource } from "./import-source.mjs";

const [path = "docs/images/swarm.jpg", query = "?quality=full"] = process.argv.slice(2);
const { launchBrowser } = await importSource("src/cli/browser/launch.ts");
const flags = ["--no-open", "--port", "0", "--entities", "2700", "--json"];
const dev = spawn(process.execPath, ["dist/cli.js", "dev", ...flags], {
  stdio: ["ignore", "pipe", "inherit"],
});
const browser = await launchBrowser();
try {
  // On some hosts the GPU process restarts at its first use.
  await (await browser.newPage()).evaluate(() => void document.createElement("canvas").getContext("webgl2"));
  const page = await browser.newPage({ viewport: { width: 1600, height: 800 } });
  await page.goto(JSON.parse(await once(dev.stdout, "data")).url + query);
  // By then the schools have formed.
  await page.waitForFunction(() => globalThis.zone?.count > 0 && performance.now() > 8000);
  await page.screenshot({ path, quality: 88 });
} finally {
  await browser.close();
  dev.kill();
}
