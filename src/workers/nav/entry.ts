import { serveNav } from "./index.ts";

serveNav();
