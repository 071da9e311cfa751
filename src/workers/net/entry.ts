import { declareStock } from "../serve.ts";
import { serveNet } from "./index.ts";

declareStock("net");
serveNet();
