import { serveNet } from "skein3d/net/worker";
import { isStalled, plantedStall } from "./stall.js";

let packets = 0;
serveNet({
  dialect: {
    name: "one blip",
    decode(_, entities) {
      if (isStalled) plantedStall();
      entities.record.id = 1;
      entities.record.x = packets++ % 10;
      entities.put();
    },
  },
});
