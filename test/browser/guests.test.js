import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { commands } from "vitest/browser";
import { openGuests } from "../../src/main/guests/index.ts";
import { createRuntime } from "../../src/main/index.ts";
import { captureThread } from "../../src/main/profiler/index.ts";
import { rerunCapture } from "../../src/main/profiler/reruns/index.ts";
import { eelChecksums, SMALL } from "../support/guests/eels.js";
import { addi, buildElf, DATA, ld, li, RET, SPIN, STOP, syscall } from "../support/guests/elf.js";

const EEL = new URL("../../examples/swarm/eels/eel.elf", import.meta.url);
const HEAD = { ...SMALL, seed: 1, name: "head", sees: ["diver"], properties: { follows: "" } };
const RING = { ...SMALL, sees: ["head"], properties: { follows: "head" } };

/** Calls the method of its own node whose name is at that place in its data. */
const callHost = (at, length) => [
  addi(14, 10, 0),
  ...li(10, 65536),
  ...li(11, DATA + at),
  addi(12, 0, length),
  addi(13, 0, 0),
  addi(16, 0, 0),
  ...syscall(506),
  RET,
];
const ROUTINES = {
  spin: [SPIN],
  crash: [ld(5, 0, 8)],
  say: [addi(10, 0, 1), ...li(11, DATA), addi(12, 0, 5), ...syscall(64), RET],
  depth: callHost(0, 5),
  secret: callHost(5, 6),
};
const TRICKS = buildElf({
  code: [STOP, ...Object.values(ROUTINES).flat()],
  data: new TextEncoder().encode("depthsecret"),
  functions: Object.fromEntries(
    Object.keys(ROUTINES).map((name, index) => [
      name,
      1 + Object.values(ROUTINES).slice(0, index).flat().length,
    ]),
  ),
});

let runtime;

beforeAll(async () => {
  runtime = await createRuntime({ canvas: document.createElement("canvas"), backend: "webgl2" });
});
afterAll(() => runtime.dispose());

async function open(options) {
  const guests = await openGuests(runtime, { stepSeconds: 0.01, ...options });
  onTestFinished(() => guests.dispose());
  return guests;
}

function placeOf(guests, { id }) {
  runtime.update();
  return guests.pose(id)?.position;
}

async function untilMoved(guests, guest) {
  const start = await vi.waitUntil(() => placeOf(guests, guest), { timeout: 30_000 });
  await expect.poll(() => placeOf(guests, guest).distanceTo(start)).toBeGreaterThan(1);
}

test("the same guests and inputs give the same checksums here as in Node", async () => {
  const bytes = await (await fetch(EEL)).arrayBuffer();
  const checksums = eelChecksums(bytes);
  expect(new Set(checksums).size).toBe(5);
  expect(checksums).toEqual(await commands.eelChecksums());
});

test("a program is loaded by its address, and checked against its hash", async () => {
  const guests = await open();
  const digest = await crypto.subtle.digest("SHA-256", await (await fetch(EEL)).arrayBuffer());
  const sha256 = Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
  expect((await (await guests.load(EEL, { sha256 })).spawn(HEAD)).fault).toBeNull();
  await expect(guests.load(EEL, { sha256: "0".repeat(64) })).rejects.toThrow(`has the SHA-256 ${sha256}`);
  await expect(guests.load(import.meta.url)).rejects.toThrow("is not an ELF file");
  await expect(guests.load("/no/such.elf")).rejects.toMatchObject({ code: "fetch-failed" });
});

test("guests steer their entities while another loops for ever and a third faults", async () => {
  const guests = await open();
  const faults = [];
  guests.on("fault", ({ guest, fault }) => faults.push([guest, fault.cause, fault.function]));
  const [eel, tricks] = await Promise.all([guests.load(EEL), guests.load(TRICKS)]);
  const [head, ring, spinner, crasher] = await Promise.all([
    eel.spawn(HEAD),
    eel.spawn(RING),
    tricks.spawn({ maxInstructions: 1e15 }),
    tricks.spawn(),
  ]);
  const [spinning, sound] = [spinner.call("spin").catch((error) => error.code), await crasher.snapshot()];
  await expect(crasher.call("crash")).rejects.toMatchObject({ code: "guest-faulted" });
  expect(faults).toEqual([[crasher, "wild-pointer", "crash"]]);

  await untilMoved(guests, ring);
  expect(placeOf(guests, ring).distanceTo(placeOf(guests, head))).toBeCloseTo(0.62, 1);
  await crasher.restore(sound);
  expect([await crasher.call("say"), crasher.fault]).toEqual([null, null]);
  await crasher.set({ position: { x: 1, y: 2, z: 3 } });
  await expect.poll(() => placeOf(guests, crasher).toArray()).toEqual([1, 2, 3]);

  tricks.dispose();
  expect(await spinning).toBe("disposed");
  await expect.poll(() => [placeOf(guests, spinner), guests.count]).toEqual([undefined, 2]);
});

test("a guest sees an object that the page sets, and one that faults at its start leaves nothing", async () => {
  const guests = await open();
  guests.on("fault", () => {});
  const eel = await guests.load(EEL);
  await expect(eel.spawn(SMALL)).rejects.toThrow('the property "follows" of its node');
  const head = await eel.spawn(HEAD);
  const glowBesideDiver = async () => {
    const { position, data } = await head.get();
    await guests.setObject("diver", { position });
    return data.x;
  };
  await expect.poll(glowBesideDiver).toBe(1);
  await expect.poll(() => placeOf(guests, head) && guests.count).toBe(1);
  await expect(eel.spawn(HEAD)).rejects.toThrow('"head" is in use');
});

test("output and messages reach the page, and a worker's functions only the guests that were given them", async () => {
  const guests = await open({
    worker: () => new Worker(new URL("./workers/own-guests.js", import.meta.url), { type: "module" }),
  });
  const heard = [];
  guests.on("output", ({ text }) => heard.push(text));
  guests.on("message", ({ name }) => heard.push(`message ${name}`));
  guests.on("fault", ({ fault }) => heard.push(fault.cause));
  const tricks = await guests.load(TRICKS);
  const [asking, telling] = [
    await tricks.spawn({ functions: ["depth"] }),
    await tricks.spawn({ messages: ["depth"] }),
  ];
  expect([await asking.call("depth"), await telling.call("depth"), await asking.call("say")]).toEqual([
    42,
    null,
    null,
  ]);
  await expect(asking.call("secret")).rejects.toThrow("was not granted");
  expect(heard).toEqual(["message depth", "depth", "bad-call"]);
  await expect(tricks.spawn({ functions: ["dept"] })).rejects.toThrow('Did you mean "depth"?');
});

test.each(["start-up", "snapshot"])("the guests' worker is rerun alone from its %s", async (start) => {
  let capture = start === "start-up" ? captureThread("guests") : undefined;
  const guests = await open();
  const [eel, tricks] = await Promise.all([guests.load(EEL), guests.load(TRICKS)]);
  const [gone, , ring, spinner] = await Promise.all([
    tricks.spawn(),
    eel.spawn(HEAD),
    eel.spawn(RING),
    tricks.spawn({ maxInstructions: 3e8 }),
  ]);
  gone.dispose();
  guests.on("fault", () => {});
  const spinning = spinner.call("spin").catch((error) => error.code);
  capture ??= captureThread("guests");
  await capture.started;
  await untilMoved(guests, ring);
  expect(await spinning).toBe("guest-faulted");
  expect(await rerunCapture(await capture.stop())).toMatchObject({
    thread: "guests",
    start,
    matched: true,
    flaw: null,
  });
});
