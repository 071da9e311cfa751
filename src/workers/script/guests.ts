import { declareStock } from "../serve.ts";
import { sandbox } from "./core/guests/sandbox.ts";
import { serveScripts } from "./serve-scripts.ts";

declareStock("guests");
serveScripts(sandbox());
