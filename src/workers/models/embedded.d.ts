// Files that esbuild embeds, as their imports' attributes ask.

declare module "three/addons/libs/*.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "three/addons/libs/draco/gltf/draco_wasm_wrapper.js" {
  const text: string;
  export default text;
}

declare module "three/addons/libs/basis/basis_transcoder.js" {
  const text: string;
  export default text;
}
