import { declareStock } from "../serve.ts";
import { serveGuests } from "./guests-worker/index.ts";

declareStock("guests");
serveGuests();
