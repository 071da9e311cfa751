import { serveWorker } from "../../serve.ts";
import { importerOf } from "../importer.ts";
import { gltfFormat } from "./read-gltf.ts";

serveWorker(() => importerOf(gltfFormat));
