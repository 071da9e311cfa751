import { declareStock } from "../serve.ts";
import { planning, serveScripts } from "./index.ts";

declareStock("script");
serveScripts(planning);
