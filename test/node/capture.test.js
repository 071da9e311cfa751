import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { rerunInNode } from "../../src/cli/rerun/in-node.ts";
import { CALL, decodeCapture, encodeCapture, encodeFrame } from "../../src/shared/capture/capture-file.ts";
import { unpackChunk } from "../../src/shared/capture/rerun.ts";
import { Taping } from "../../src/shared/capture/taping.ts";
import { packValue, unpackValue } from "../../src/shared/capture/values.ts";
import { Outside } from "../../src/workers/outside.ts";
import { dice } from "../support/dice-thread.js";
import { refusal } from "../support/physics/contract.js";
import { REPOSITORY, temporaryFolder } from "./support/processes.ts";

const DICE = join(REPOSITORY, "test/support/dice-thread.js");
const FIXTURE = readFileSync("test/fixtures/dice-v1.capture");

/** A worker file for the thread. With `loaded`, its dice are not the ones that were captured. */
function diceWorker(loaded = false) {
  const imports = `import { serveWorker } from ${JSON.stringify(join(REPOSITORY, "src/workers/serve.ts"))}; import { dice } from ${JSON.stringify(DICE)};`;
  return join(
    temporaryFolder({ "worker.js": `${imports} serveWorker((context) => dice(context, ${loaded}));` }),
    "worker.js",
  );
}

async function captureDice() {
  const frames = [];
  const outside = new Outside(() => {});
  outside.methods = dice(outside);
  outside.startTaping(({ bytes }) => frames.push(bytes));
  await outside.call("roll", [5, 150]);
  await outside.call("refuse", []);
  outside.stopTaping();
  return encodeCapture({ thread: "dice", start: "start-up" }, frames);
}

test("a thread that knows nothing of captures is rerun to the same checksum, and a changed one is not", async () => {
  const capture = decodeCapture(await captureDice());
  const { result } = await rerunInNode(capture, { worker: diceWorker() });
  expect(result).toMatchObject({ thread: "dice", events: 8, matched: true, flaw: null, partedBy: null });
  const changed = await rerunInNode(capture, { worker: diceWorker(true) });
  expect(changed.result).toMatchObject({
    matched: false,
    expected: result.checksum,
    partedBy: expect.any(Number),
  });
});

test("a version 1 capture still plays; cut short or damaged, it plays as far as it goes and says so", async () => {
  const worker = diceWorker();
  const play = async (bytes) => (await rerunInNode(decodeCapture(bytes), { worker })).result;
  const whole = await play(FIXTURE);
  expect(whole).toMatchObject({ events: 8, matched: true, flaw: null });

  const cut = await play(FIXTURE.subarray(0, -3));
  expect(cut).toMatchObject({ matched: true, flaw: "is cut short" });
  expect([cut.events > 0, cut.events < 8, cut.checksum === whole.checksum]).toEqual([true, true, false]);
  const damaged = await play(FIXTURE.map((byte, at) => (at === FIXTURE.length - 3 ? ~byte : byte)));
  expect(damaged).toMatchObject({
    events: cut.events,
    flaw: expect.stringMatching(/is corrupt from byte \d+ on/),
  });
});

test("in real time, a rerun takes at least as long as the capture did", async () => {
  const start = performance.now();
  const { result } = await rerunInNode(decodeCapture(FIXTURE), { worker: diceWorker(), realTime: true });
  expect([result.matched, result.seconds > 0.7]).toEqual([true, true]);
  expect(performance.now() - start).toBeGreaterThan(1000 * result.seconds);
});

test("what is no capture, or a newer one, or needs more, is refused by name", async () => {
  expect(() => decodeCapture(Buffer.from("{}"), "x.json")).toThrow(
    refusal("bad-file", "x.json is not a Skein capture"),
  );
  expect(() => decodeCapture(FIXTURE.map((byte, at) => (at === 8 ? 2 : byte)))).toThrow(
    refusal("unknown-version", "version 2"),
  );
  const capture = decodeCapture(FIXTURE);
  await expect(rerunInNode(capture)).rejects.toEqual(refusal("bad-argument", "dice thread", "--worker"));
  const stock = { ...capture, header: { ...capture.header, stock: "../cli" } };
  await expect(rerunInNode(stock)).rejects.toEqual(refusal("bad-argument", "--worker"));
  const broken = join(temporaryFolder({ "broken.js": "document.title = 1;" }), "broken.js");
  await expect(rerunInNode(capture, { worker: broken })).rejects.toEqual(
    refusal("worker-crashed", "dice worker failed in Node: document"),
  );
});

test("a capture whose checksums are right, but whose events throw or hang, ends with the cause", async () => {
  const play = async (call, timeoutSeconds) => {
    const events = [
      [CALL, 0, call, [], []],
      [0, 500, null, [], []],
    ];
    const frames = [encodeFrame({ events, checksum: 1, isLast: true })];
    const capture = decodeCapture(encodeCapture({ thread: "dice", start: "start-up" }, frames));
    return rerunInNode(capture, { worker: diceWorker(), timeoutSeconds });
  };
  await Promise.all([
    expect(play(7)).rejects.toEqual(refusal("bad-file", "is corrupt")),
    expect(play(["refuseLater", []])).rejects.toEqual(refusal("worker-crashed", "threw at event 2, 0.50 s")),
    expect(play(["spin", []], 1)).rejects.toEqual(refusal("worker-timeout", "hung")),
  ]);
});

test("a quiet thread hands over its events unasked, without its secret, and a value inside itself does no harm", async () => {
  const outside = new Outside(() => {});
  outside.methods = { echo: (value) => value };
  outside.conceal("token");
  const frame = new Promise((resolve) => outside.startTaping(resolve));
  const ring = { token: "hunter2" };
  ring.left = ring.right = ring;
  expect((await outside.call("echo", [ring])).value).toBe(ring);
  const { frames } = decodeCapture(
    encodeCapture({ thread: "echo", start: "start-up" }, [(await frame).bytes]),
  );
  const { events } = unpackChunk(frames[0]);
  outside.stopTaping();
  expect(events.map((event) => event[2])).toEqual([["echo", [{ token: "" }]]]);
});

test("any cut or changed byte gives whole chunks or a refusal, and is never taken for a whole file", () => {
  const property = fc.property(fc.nat(FIXTURE.length - 1), fc.nat(255), (at, flip) => {
    const bytes =
      flip === 0
        ? FIXTURE.subarray(0, at)
        : FIXTURE.map((byte, index) => (index === at ? byte ^ flip : byte));
    let capture;
    try {
      capture = decodeCapture(bytes);
    } catch (error) {
      return void expect(["bad-file", "unknown-version"]).toContain(error.code);
    }
    for (const frame of capture.frames) unpackChunk(frame);
    expect(capture.flaw).not.toBeNull();
  });
  fc.assert(property, { seed: 3, numRuns: 1000 });
});

test("any value comes back from a capture as it went in, but shared memory keeps only its size", () => {
  const roundTrip = (value) => {
    const blobs = [];
    return unpackValue(JSON.parse(JSON.stringify(packValue(value, blobs))), blobs);
  };
  const key = fc.oneof(fc.string(), fc.constantFrom("$", "__proto__"));
  const anything = fc.anything({
    key,
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
  });
  fc.assert(
    fc.property(anything, (value) => void expect(roundTrip(value)).toEqual(value)),
    { seed: 3, numRuns: 300 },
  );

  const { board } = roundTrip({ board: new Float64Array(new SharedArrayBuffer(16)).fill(7) });
  expect([[...board], board.buffer instanceof SharedArrayBuffer]).toEqual([[0, 0], true]);
});

test("a capture that fills up stops, stays within a file's limit, and says so", () => {
  const sent = [];
  const taping = new Taping((frame) => sent.push(frame));
  const packet = new Uint8Array(2 ** 22);
  taping.bytes = 240 * 2 ** 20;
  // All within one chunk's time.
  for (let count = 0; count < 200; count++) taping.event(0, 0, packet);
  expect(sent.map(({ isFull }) => isFull).indexOf(true)).toBe(sent.length - 1);
  expect(sent.reduce((sum, { bytes }) => sum + bytes.length, 0)).toBeLessThan(40 * 2 ** 20);
  const ending = encodeCapture({ thread: "net", start: "start-up" }, [sent.at(-1).bytes]);
  expect(decodeCapture(ending).flaw).toBe("stopped by itself at the limit of 256 MiB");
});
