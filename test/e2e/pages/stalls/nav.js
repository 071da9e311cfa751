import { serveNav } from "skein3d/nav/worker";
import { isStalled, plantedStall } from "./stall.js";

serveNav();
if (isStalled) setInterval(plantedStall, 16);
