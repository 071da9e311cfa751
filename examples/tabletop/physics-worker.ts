import { serveSimulation } from "skein3d/physics/worker";
import tabletop from "./simulation.ts";

serveSimulation(tabletop);
