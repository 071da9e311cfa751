import { expect, test } from "vitest";
import { commands } from "vitest/browser";
import { openGuests } from "../../src/main/guests/index.ts";
import { openReplay } from "../../src/main/lockstep/index.ts";
import { gltf } from "../../src/main/models/gltf/index.ts";
import { loadModel } from "../../src/main/models/index.ts";
import { openNavigation } from "../../src/main/nav/index.ts";
import { openPlanner } from "../../src/main/planner/index.ts";
import { rerunCapture } from "../../src/main/profiler/reruns/index.ts";
import { openStage } from "./stage.js";

test("every loader takes the same sources, and refuses in the same words", async () => {
  const url = await commands.startAwkwardServer();
  const openAnswers = async () => Number(await (await fetch(`${url}/open`)).text());
  const { runtime } = await openStage("webgl2", { showErrors: false });
  const [navigation, planner, guests] = await Promise.all(
    [openNavigation, openPlanner, openGuests].map((open) => open(runtime)),
  );
  const loaders = {
    model: [512, (source, options) => loadModel(runtime, source, { importers: [gltf], ...options })],
    "nav file": [512, navigation.load.bind(navigation)],
    domain: [16, planner.load.bind(planner)],
    "guest program": [64, guests.load.bind(guests)],
    replay: [256, (source, options) => openReplay(runtime, source, options)],
    capture: [512, rerunCapture],
  };
  const refusalOf = (loading) => loading.catch(({ code, problem }) => `${code}: ${problem}`);

  for (const [noun, [mebibytes, load]] of Object.entries(loaders)) {
    expect(await refusalOf(load(""))).toBe(`bad-argument: "" is not a ${noun}.`);
    expect(await refusalOf(load(new URL(`${url}/missing?token=secret`)))).toBe(
      `fetch-failed: ${url}/missing cannot be fetched: the server answered 404.`,
    );
    expect(await refusalOf(load(`${url}/dropped`))).toMatch(/^fetch-failed: /);
    const tooLarge = `is larger than the limit of ${mebibytes} MiB.`;
    expect(await refusalOf(load(`${url}/huge`))).toBe(`bad-file: ${url}/huge ${tooLarge}`);
    expect(await refusalOf(load(new ArrayBuffer(mebibytes * 2 ** 20 + 1)))).toBe(
      `bad-file: The ${noun} ${tooLarge}`,
    );
    await expect.poll(openAnswers).toBe(0);

    const stop = new AbortController();
    const stalled = refusalOf(load(`${url}/stalled`, { signal: stop.signal }));
    await expect.poll(openAnswers).toBe(1);
    stop.abort();
    expect(await stalled).toBe(`cancelled: Loading ${url}/stalled was cancelled.`);
    expect(await refusalOf(load(new Uint8Array(8), { signal: stop.signal }))).toMatch(/^cancelled: /);
  }

  expect(await refusalOf(planner.load(`${url}/endless`))).toMatch("larger than the limit of 16 MiB");
  await expect.poll(openAnswers).toBe(0);
  await navigation.load(new Blob([Uint8Array.from(await commands.bakeYard())]));
  expect(await refusalOf(planner.load(new File(["{"], "cut.jsonld")))).toMatch(/^bad-\w+: cut\.jsonld/);
});
