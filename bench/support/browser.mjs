import { readFile } from "node:fs/promises";
import { importSource } from "../../scripts/import-source.mjs";

const { launchBrowser } = await importSource("src/cli/browser/launch.ts");
const { bundlePage } = await importSource("src/cli/bundler/bundle.ts");
const { startStaticServer } = await importSource("src/server/http/static-server.ts");

/** Serves `entry` on a page with one canvas, and gives `use` a browser that can open it. */
export async function withPage(entry, use, launchOptions = {}) {
  const { files } = await bundlePage({ entry: { page: entry } });
  const html = await readFile("public/default-page.html", "utf8");
  files.set("index.html", html.replace("</body>", '<script type="module" src="/page.js"></script></body>'));
  const server = await startStaticServer({ files });
  const browser = await launchBrowser(launchOptions);

  async function open(viewport) {
    const page = await browser.newPage({ viewport });
    page.on("pageerror", (error) => console.error(error));
    page.on("console", (message) => message.type() === "error" && console.error(message.text()));
    await page.goto(server.url);
    return page;
  }

  try {
    // On some hosts the GPU process restarts at its first use, and takes that page's context with it.
    const first = await open({ width: 16, height: 16 });
    await describeGpu(browser, first);
    await first.close();
    return await use({ browser, open, files, url: server.url });
  } finally {
    await browser.close();
    await server.close();
  }
}

/** For a report's `hardware`. */
export async function describeGpu(browser, page) {
  const gpu = await page.evaluate(async () => {
    const adapter = (await navigator.gpu?.requestAdapter()) ?? (await navigator.gpu?.requestAdapter());
    return adapter
      ? [adapter.info.vendor, adapter.info.architecture, adapter.info.description].join(" ").trim()
      : "none";
  });
  return { gpu, browser: `Chromium ${browser.version()}` };
}
