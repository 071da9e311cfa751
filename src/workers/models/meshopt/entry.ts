import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { serveDecoder } from "../serve-decoder.ts";

serveDecoder<"meshopt">(() => MeshoptDecoder.decodeGltfBufferAsync);
