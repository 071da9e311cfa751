// The worker of docs/dialects.md.

import { serveNet } from "../../../src/workers/net/index.ts";

serveNet({
  dialect: {
    name: "blips",
    decode(bytes, entities) {
      if (bytes.length % 12 !== 0) throw new Error("It is not a whole number of blips.");
      const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
      const { record } = entities;
      for (let at = 0; at < bytes.length; at += 12) {
        record.id = view.getUint32(at, true);
        record.x = view.getFloat32(at + 4, true);
        record.z = view.getFloat32(at + 8, true);
        if (Number.isNaN(record.x)) entities.remove(record.id);
        else entities.put();
      }
    },
  },
});
