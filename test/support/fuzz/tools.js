// What the profiler, `skein decode` and `skein load` are given.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { asText, parseHex } from "../../../src/cli/decode/hex-text.ts";
import { htmlReport } from "../../../src/cli/load/report/html.ts";
import { decodeEarlier } from "../../../src/cli/load/report/read-earlier.ts";
import { summaryOf } from "../../../src/cli/load/report/summary.ts";
import { parseThreshold } from "../../../src/cli/load/thresholds.ts";
import { CALL, decodeCapture, encodeCapture, encodeFrame } from "../../../src/shared/capture/capture-file.ts";
import { Rerun, unpackChunk } from "../../../src/shared/capture/rerun.ts";
import { packValue } from "../../../src/shared/capture/values.ts";
import { crc32 } from "../../../src/shared/crc32.ts";
import { concat, splitParts, toUtf8 } from "../../../src/shared/parts.ts";
import { assertFinite } from "./checks.js";
import { damageEnvelope, jsonMutator, mutateBytes, mutateText, partsMutator, pick } from "./mutate.js";

export function capture() {
  const blobs = [];
  const values = [new Map([[1n, new Set([-0])]]), new Date(0), Float32Array.of(1), { $: new ArrayBuffer(2) }];
  const call = packValue(["open", [...values, new Int32Array(new SharedArrayBuffer(8))]], blobs);
  const events = [
    [CALL, 10, call, [10.5], []],
    [0, 60, null, [], [0.25]],
  ];
  const header = { thread: "net", start: "start-up", stock: "net" };
  const frames = [encodeFrame(header), encodeFrame({ events, checksum: 1, isLast: true }, blobs)];
  const good = encodeCapture(header, frames.slice(1));
  const mutators = frames.map((frame) => partsMutator(splitParts(frame.subarray(8), 9)));
  function take(bytes) {
    const capture = decodeCapture(bytes);
    for (const frame of capture.frames) unpackChunk(frame);
    return capture;
  }
  async function rerun(capture) {
    const report = await new Rerun().play(capture.frames, false, { now: () => 0, deliver() {} });
    assertFinite(report, "a rerun's report");
    return report.events;
  }
  const bout = {
    make(random) {
      const which = random(8) ? 1 : 0;
      const body = mutators[which](random);
      const frame = concat([new Uint8Array(Int32Array.of(body.length, crc32(body)).buffer), body]);
      return damageEnvelope(concat([good.subarray(0, 12), ...frames.with(which, frame)]), random);
    },
    take,
    use: rerun,
    close: async () => assert.equal(await rerun(take(good)), 2),
  };
  return { codes: ["bad-file", "unknown-version"], useEvery: 4, open: () => bout };
}

export function hexText() {
  const seeds = [
    "b5 01 03 0a\r\n0b ff",
    "[0xB5, 0x1, 0x03, 0xa, 0x0b, 0xff]",
    '"\\xb5\\x01\\x03\\x0a\\x0b\\xff"',
  ];
  function take(bytes) {
    const text = asText(bytes);
    return text !== null && parseHex(text, "datagram.hex");
  }
  const bout = {
    make(random) {
      const seed = pick(seeds, random);
      if (random(4) === 0) return mutateBytes(Buffer.from(seed, random(2) ? "utf8" : "utf16le"), random);
      return toUtf8(mutateText(seed, random, ["0x", "\\x", "ff", "0"]));
    },
    take,
    close() {
      for (const seed of seeds) assert.equal(take(toUtf8(seed)).toString("hex"), "b501030a0bff");
    },
  };
  return { codes: ["bad-file"], open: () => bout };
}

export function thresholds() {
  const seeds = ["frame_ms.p99<20", "pose_age_ms{bots}.p99.9 <= 2.5e2", "frame_ms{tabs}.mean>=1"];
  const bout = {
    make: (random) =>
      mutateText(pick(seeds, random), random, ["count", "rate", "max", "p0", "!=", "constructor"]),
    take: parseThreshold,
    use: ({ limit }) => assertFinite(limit, "a threshold"),
    close: () => assert.equal(parseThreshold(seeds[1]).limit, 250),
  };
  return { codes: ["bad-argument"], open: () => bout };
}

export function loadReport() {
  const text = readFileSync("test/fixtures/load-v1.json", "utf8");
  const today = JSON.parse(text);
  const { format, version, startedAt, verdict, metrics, byPlayers } = today;
  const MARKUP = "</script><img src=x>";
  const take = (text) => decodeEarlier(text, "earlier.json");
  async function compare(earlier) {
    assertFinite(earlier, "an earlier run");
    const report = { ...today, earlier };
    assert(!summaryOf(report).includes("\u001b"), "A report's text reached the terminal as a command.");
    assert(!(await htmlReport(report)).includes("<img"), "A report's text reached the page as markup.");
  }
  const bout = {
    make: jsonMutator({ format, version, startedAt, verdict, metrics, byPlayers }, [MARKUP, "\u001b[2J"]),
    take,
    use: compare,
    close: () => assert.deepEqual(take(text).metrics, metrics),
  };
  return { codes: ["bad-file", "unknown-version"], useEvery: 8, open: () => bout };
}
