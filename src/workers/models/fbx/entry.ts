import { serveWorker } from "../../serve.ts";
import { importerOf } from "../importer.ts";
import { fbxFormat } from "./read-fbx.ts";

serveWorker(() => importerOf(fbxFormat));
