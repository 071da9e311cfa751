// 100-byte records, twelve to a datagram: Skein's decoder against parsing them into objects.

import { PoseWriter } from "../../src/shared/channel/writer.ts";
import { DatagramOpener } from "../../src/shared/wire/datagram.ts";
import { RECORD_BYTES, WireRecord } from "../../src/shared/wire/record.ts";
import { Ingest } from "../../src/workers/net/core/ingest.ts";
import { Roster } from "../../src/workers/net/core/roster.ts";
import { bare } from "../../test/support/records.js";

const ENTITIES = 1800;
const PER_DATAGRAM = 12;
const TURN_MS = 40;

/** The baseline: an object for each record, with arrays for its vectors and a view of its payload. */
function parseIntoObjects(buffer) {
  const data = new DataView(buffer);
  const entities = [];
  for (let at = 0; at < buffer.byteLength; at += 100) {
    const identity = data.getUint32(at + 44, true);
    entities.push({
      id: data.getInt32(at, true),
      position: [
        data.getFloat64(at + 4, true),
        data.getFloat64(at + 12, true),
        data.getFloat64(at + 20, true),
      ],
      velocity: [
        data.getInt16(at + 28, true) * 0.01,
        data.getInt16(at + 30, true) * 0.01,
        data.getInt16(at + 32, true) * 0.01,
      ],
      class: identity >>> 24,
      owner: (identity >>> 8) & 0xffff,
      payload: new Uint32Array(buffer, at + 44, 14),
    });
  }
  return entities;
}

/** Each takes one datagram. Those that only decode add up the same fields, so that none is optimised away. */
function contestants() {
  const opener = new DatagramOpener("auto");
  const record = new WireRecord();
  const latest = new Map();
  const ingest = new Ingest(new Roster(new PoseWriter({ announce() {} }), console.warn));
  return {
    "parse into objects"({ buffer }) {
      let sum = 0;
      for (const { id, class: kind, owner, position: p, velocity: v } of parseIntoObjects(buffer)) {
        sum += id + kind + owner + p[0] + p[1] + p[2] + v[0] + v[1] + v[2];
      }
      return sum;
    },
    decode(bytes) {
      let sum = 0;
      opener.open(bytes);
      const view = opener.viewOf(bytes);
      for (let at = opener.start; at < bytes.length; at += RECORD_BYTES) {
        opener.dialect.read(view, at, record);
        const { id, class: kind, owner, x, y, z, vx, vy, vz } = record;
        sum += id + kind + owner + x + y + z + vx + vy + vz;
      }
      return sum;
    },
    "parse into a Map"({ buffer }) {
      for (const entity of parseIntoObjects(buffer)) latest.set(entity.id, entity);
      return 0;
    },
    "decode into the channel"(bytes) {
      ingest.receive(bytes, 0);
      return 0;
    },
  };
}

/** The median records a second of each, over rounds in which they take turns. */
export function compareDecoders(rounds) {
  const datagrams = Array.from({ length: ENTITIES / PER_DATAGRAM }, (_, number) =>
    bare(
      ...Array.from({ length: PER_DATAGRAM }, (_, at) => {
        const id = number * PER_DATAGRAM + at;
        return { id, owner: at, position: [id / 7, 2.5, -id / 3], velocity: [id, -31, 150] };
      }),
    ),
  );
  const results = Object.entries(contestants()).map(([name, take]) => ({ name, take, rates: [], sum: 0 }));
  for (let round = 0; round < rounds; round++) {
    for (const result of results) {
      const start = performance.now();
      let records = 0;
      for (; performance.now() - start < TURN_MS; records += ENTITIES) {
        result.sum = datagrams.reduce((sum, datagram) => sum + result.take(datagram), 0);
      }
      result.rates.push((1000 * records) / (performance.now() - start));
    }
  }
  if (Math.abs(results[0].sum - results[1].sum) > 1e-3) throw new Error("The two decoders disagree.");
  return results.map(({ name, rates }) => ({
    name,
    recordsPerSecond: rates.sort((a, b) => a - b)[rounds >> 1],
  }));
}
