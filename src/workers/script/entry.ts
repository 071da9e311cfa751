import { declareStock } from "../serve.ts";
import { servePlanner } from "./planner-worker/index.ts";

declareStock("script");
servePlanner();
