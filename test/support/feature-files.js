import { readFileSync } from "node:fs";
import draco3d from "draco3dgltf";
import { Gltf } from "./models/gltf.js";
import { png, quarters } from "./models/images.js";

/** A `handle` for a static server that has a file for each feature that loads one. */
export async function featureFiles() {
  const model = new Gltf();
  model.extension("KHR_draco_mesh_compression").setRequired(true);
  const material = model.unlit("Picture").setBaseColorTexture(model.texture(png(16, 16, quarters)));
  model.node("Picture", model.sheet({ cuts: 2, material }));
  const files = {
    "/model.glb": await model.glb({ "draco3d.encoder": await draco3d.createEncoderModule() }),
    "/level.nav": readFileSync("examples/arpg/crypt.nav"),
    "/guest.elf": readFileSync("bench/guests/work.elf"),
  };
  return ({ url }, response) => url in files && !!response.end(files[url]);
}
