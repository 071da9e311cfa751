import type { DecoderName, FormatName } from "../../shared/models/contract.ts";

/** Reads one format: `gltf` from `skein3d/models/gltf`, or `fbx` from `skein3d/models/fbx`. */
export interface Importer {
  readonly format: FormatName;
  /** Starts its worker. Replace it where a bundler does not find Skein's. */
  worker: () => Worker;
}

/** Unpacks one kind of compressed glTF data: `draco`, `meshopt` or `ktx2`, from `skein3d/models/NAME`. */
export interface Decoder {
  readonly decodes: DecoderName;
  /** Starts its worker. Replace it where a bundler does not find Skein's. */
  worker: () => Worker;
}
