import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { Recorder } from "../../../src/cli/load/recorder.ts";
import { htmlReport } from "../../../src/cli/load/report/html.ts";
import { readEarlier } from "../../../src/cli/load/report/read-earlier.ts";
import { decodeCapture, encodeCapture } from "../../../src/shared/capture/capture-file.ts";
import { Rerun, unpackChunk } from "../../../src/shared/capture/rerun.ts";
import { Taping } from "../../../src/shared/capture/taping.ts";
import { joinParts } from "../../../src/shared/parts.ts";
import { fileOf, MIB, nested, times } from "./inputs.js";

const unpacks = (textOf) => (size) => {
  const frame = joinParts([Buffer.from(`{"events":[[0,0,${textOf(size)},[],[]]]}`)]);
  return () => unpackChunk(frame);
};

export const refusals = {
  "a capture's depth": {
    sizes: [130, 32 * MIB],
    outcome: /^bad-file: .*deep/,
    prepare: unpacks(nested),
  },
  "a capture's shared memory": {
    sizes: [256 * MIB + 1, 2 ** 50],
    outcome: /^bad-file: .*shared memory/,
    prepare: unpacks((bytes) => `{"$":["shared",${bytes}]}`),
  },
  "an earlier report's size": {
    sizes: [64 * MIB + 1, 2 ** 36],
    outcome: /^bad-file: .*limit of 64 MiB/,
    prepare(size, atEnd) {
      const path = fileOf(size, atEnd);
      return () => readEarlier(path);
    },
  },
  "an earlier report's depth": {
    sizes: [513, 30 * MIB],
    outcome: /^bad-file: .*over 512 deep/,
    prepare(depth, atEnd) {
      const path = fileOf(nested(depth), atEnd);
      return () => readEarlier(path);
    },
  },
};

export const jobs = {
  "capture, events taped and rerun": {
    usual: 8000,
    prepare: (count) => async () => {
      const frames = [];
      const taping = new Taping(({ bytes }) => frames.push(bytes));
      for (let at = 0; at < count; at++) taping.event(0, at, new Uint8Array(200));
      taping.close(true);
      const capture = decodeCapture(encodeCapture({ thread: "net", start: "start-up" }, frames));
      const { events } = await new Rerun().play(capture.frames, false, { now: () => 0, deliver() {} });
      assert.equal(events, count);
    },
  },
  "load report, seconds of 100 bots": {
    usual: 120,
    prepare(seconds) {
      const report = JSON.parse(readFileSync("test/fixtures/load-v1.json", "utf8"));
      const reading = { samples: { pose_age_ms: times(20, (at) => 40 + at) }, counts: {}, errors: [] };
      return async () => {
        const recorder = Object.assign(new Recorder(seconds, 10), { isMeasuring: true });
        for (let second = 0; second < seconds; second++) {
          for (let bot = 0; bot < 100; bot++) recorder.take("bot", reading);
          recorder.endSecond({ tabs: 0, bots: 100 });
        }
        const page = await htmlReport({ ...report, timeline: recorder.timeline });
        assert(page.includes(`,${seconds}]`));
      };
    },
  },
};
