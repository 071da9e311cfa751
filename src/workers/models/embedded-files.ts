import { LoadingManager } from "three";

/** Gives one of three.js's loaders its script and its WebAssembly from this bundle, wherever it looks for them. */
export function embeddedFiles(script: string, wasm: Uint8Array<ArrayBuffer>): LoadingManager {
  const [scriptUrl, wasmUrl] = [script, wasm].map((file) => URL.createObjectURL(new Blob([file])));
  return new LoadingManager().setURLModifier((url) => (url.endsWith(".wasm") ? wasmUrl! : scriptUrl!));
}
