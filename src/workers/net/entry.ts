import { serveNet } from "./index.ts";

serveNet();
