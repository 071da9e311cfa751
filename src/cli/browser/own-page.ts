// Skein's own pages, which commands such as `observe` and `view` run.

import type { Browser, Page, ViewportSize } from "playwright-core";
import {
  type StaticServer,
  type StaticServerOptions,
  startStaticServer,
} from "../../server/http/static-server.ts";
import { packageFile } from "../../server/package-files.ts";
import { bundlePage } from "../bundler/bundle.ts";
import { readDefaultPage } from "../dev/build-page.ts";
import { appendToBody, moduleScript } from "../dev/html.ts";
import { launchForCommand } from "./launch.ts";

/** Serves `dist/NAME.js` on a page with one canvas, for as long as `use` runs. */
export async function withOwnPage<Result>(
  name: string,
  use: (server: StaticServer) => Promise<Result>,
  handle?: StaticServerOptions["handle"],
): Promise<Result> {
  const { files } = await bundlePage({ entry: packageFile(`dist/${name}.js`), sourcemap: false });
  const html = appendToBody(await readDefaultPage(), moduleScript(`/${name}.js`));
  const server = await startStaticServer({
    files: new Map<string, string | Uint8Array>([...files, ["index.html", html]]),
    handle,
  });
  try {
    return await use(server);
  } finally {
    await server.close();
  }
}

/** Opens `url` in a headless browser, for as long as `use` runs. Resolves to nothing if `stop` comes first. */
export function inHeadlessPage<Result>(
  { url, viewport, stop }: { url: string; viewport: ViewportSize; stop: Promise<void> },
  use: (page: Page) => Promise<Result>,
): Promise<Result | undefined> {
  return inHeadlessBrowser(stop, async (browser) => {
    const page = await browser.newPage({ viewport });
    await page.goto(url);
    return use(page);
  });
}

export async function inHeadlessBrowser<Result>(
  stop: Promise<void>,
  use: (browser: Browser) => Promise<Result>,
): Promise<Result | undefined> {
  const browser = await launchForCommand();
  try {
    return await Promise.race([use(browser), stop.then(() => undefined)]);
  } finally {
    await browser.close();
  }
}
