import { spawn } from "node:child_process";
import { once } from "node:events";

/** Serves the gallery as `npm start` does. `flags` are those of `skein dev`. */
export async function serveExamples(...flags) {
  const command = ["dist/cli.js", "dev", "--gallery", "--no-open", "--port", "0", "--json", ...flags];
  const dev = spawn(process.execPath, command, { stdio: ["ignore", "pipe", "inherit"] });
  const { url } = JSON.parse(await once(dev.stdout, "data"));
  return {
    url,
    /** Starts an example, and gives its address with `query` added. */
    async addressOf(name, query = {}) {
      const address = new URL((await fetch(new URL(`/gallery/${name}`, url))).url);
      for (const [key, value] of new URLSearchParams(query)) address.searchParams.set(key, value);
      return address.href;
    },
    close: () => dev.kill(),
  };
}
