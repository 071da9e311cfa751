import type { AnimationClip, Material, Object3D } from "three";
import type { DecoderName, Decoders, ModelFacts } from "../../shared/models/contract.ts";
import type { SideFiles } from "./side-files.ts";

/** What a format's reader has to work with. */
export interface Job {
  name: string;
  files: SideFiles;
  decoders: Partial<Decoders>;
  warn(text: string): void;
}

/** A file as three.js objects, in metres and with Y up. A texture that could not be read has no image. */
export interface Parsed extends Pick<ModelFacts, "unit" | "materialNames" | "extensions"> {
  scene: Object3D;
  clips: AnimationClip[];
  /** Nothing for a material that the loader made up. */
  indexOf(material: Material): number | undefined;
}

/** What either step throws, other than a `SkeinError`, completes "FILE is not valid FORMAT: ...". */
export interface Format {
  title: string;
  open(
    bytes: Uint8Array<ArrayBuffer>,
    name: string,
    decoders: DecoderName[],
  ): { decoders: DecoderName[]; parse(job: Job): Promise<Parsed> };
}
