import { declareStock } from "../serve.ts";
import { serveNav } from "./index.ts";

declareStock("nav");
serveNav();
