import { SkeinError } from "../../../shared/errors.ts";
import type { DecoderName } from "../../../shared/models/contract.ts";
import type { Extensions, GltfJson } from "./json.ts";

const DRACO = "KHR_draco_mesh_compression";
const DECODED: Record<string, [decoder: DecoderName, what: string]> = {
  [DRACO]: ["draco", "meshes compressed with Draco"],
  EXT_meshopt_compression: ["meshopt", "data compressed with meshopt"],
  KHR_meshopt_compression: ["meshopt", "data compressed with meshopt"],
  KHR_texture_basisu: ["ktx2", "KTX2 textures"],
};
const MATERIALS = `anisotropy clearcoat diffuse_roughness dispersion emissive_strength ior iridescence sheen
  specular transmission unlit volume`;
const UNDERSTOOD = new Set([
  ...Object.keys(DECODED),
  ...MATERIALS.split(/\s+/).map((name) => `KHR_materials_${name}`),
  ...["KHR_lights_punctual", "KHR_mesh_quantization", "KHR_texture_transform"],
  ...["EXT_materials_bump", "EXT_mesh_gpu_instancing", "EXT_texture_avif", "EXT_texture_webp"],
]);
/** A VRM is whole as plain glTF, and its own data is handed on. */
const VRM = /^VRM(C_|$)/;

/** Refuses a file that cannot be shown as it was meant. Returns those of `available` that it has a use for. */
export function chooseDecoders(json: GltfJson, name: string, available: DecoderName[]): DecoderName[] {
  const required = (json.extensionsRequired ?? []).filter((extension) => !VRM.test(extension));
  const unknown = required.filter((extension) => !UNDERSTOOD.has(extension));
  if (unknown.length > 0) {
    const problem = `${name} requires the glTF extension ${unknown.join(" and ")}, which Skein does not support.`;
    throw new SkeinError("unsupported-feature", problem, "Export it without that.");
  }
  const lacking = required.flatMap((extension) => (DECODED[extension] ? [DECODED[extension]] : []));
  refuseWithout(name, new Map(lacking.filter(([decoder]) => !available.includes(decoder))));

  const used = new Set([...(json.extensionsUsed ?? []), ...required]);
  if (used.has(DRACO) && !available.includes("draco")) {
    // The file has plain meshes too, which three.js would not turn to.
    used.delete(DRACO);
    for (const primitive of json.meshes?.flatMap(({ primitives }) => primitives) ?? []) {
      delete (primitive as { extensions?: Extensions }).extensions?.[DRACO];
    }
  }
  Object.assign(json, { extensionsUsed: [...used], extensionsRequired: required });
  return available.filter((decoder) => [...used].some((extension) => DECODED[extension]?.[0] === decoder));
}

function refuseWithout(name: string, lacking: Map<DecoderName, string>): void {
  if (lacking.size === 0) return;
  const names = [...lacking.keys()];
  const imports = names.map((decoder) => `import { ${decoder} } from "skein3d/models/${decoder}"`);
  throw new SkeinError(
    "no-importer",
    `${name} has ${[...lacking.values()].join(" and ")}, and loadModel was given no decoder for that.`,
    `Add ${imports.join(" and ")}, and pass decoders: [${names.join(", ")}].`,
  );
}
