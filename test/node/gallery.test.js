import { existsSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { WebSocket } from "ws";
import { startSkein } from "./support/processes.ts";

test("the gallery lists every example with a picture, and each link leads to a built page that leads back", async () => {
  const flags = ["--gallery", "--no-open", "--port", "0", "--entities", "0", "--no-webtransport", "--json"];
  const dev = startSkein(["dev", "examples/starter", ...flags], { env: { STREAM_PORT: "0" } });
  const gallery = new URL("/gallery/", (await dev.ready()).url);
  async function get(path, base) {
    const response = await fetch(new URL(path, base));
    expect(response.status, `${path} from ${base}`).toBe(200);
    return { url: response.url, text: await response.text() };
  }
  const all = (text, pattern) => [...text.matchAll(pattern)].map(([, found]) => found).sort();

  const names = readdirSync("examples").filter((name) => existsSync(`examples/${name}/index.html`));
  const { text: listing } = await get(gallery);
  expect(all(listing, /<a href="\.\/(.+?)"/g)).toEqual(names);
  expect(all(listing, /<img src="\.\/(.+?)\.jpg"/g)).toEqual(names);
  expect(dev.output.stderr).not.toContain("Streaming");

  for (const name of names) {
    await get(`${name}.jpg`, gallery);
    const { url, text } = await get(name, gallery);
    await get(/src="(.+?\.bundle\.js)"/.exec(text)[1], url);
    await get("/shards", url);
    await get("/relay/shards", url);
    expect((await get(/id="gallery" href="(.+?)"/.exec(text)[1], url)).text).toBe(listing);
    expect((await get(name, gallery)).url).toBe(url);
  }

  const port = new URL((await get("stream", gallery)).url).searchParams.get("port");
  const socket = new WebSocket(`ws://127.0.0.1:${port}`);
  await new Promise((resolve, reject) => socket.on("open", resolve).on("error", reject));
  socket.terminate();
  expect((await fetch(new URL("..%2F..%2Fpackage.json", gallery))).status).toBe(404);
  dev.child.kill("SIGINT");
  expect(await dev.exited).toBe(0);
});
