import { decodeText } from "../../shared/text.ts";
import { readLimited } from "../read-input.ts";
import { parseJson } from "./read-json.ts";
import { nameOfInput } from "./read-level.ts";
import { checkSidecar, type Settings } from "./sidecar.ts";

const MAX_SIDECAR_BYTES = 16 * 2 ** 20;

export async function readSidecar(path: string): Promise<Settings> {
  const name = nameOfInput(path);
  const bytes = await readLimited(path, name, MAX_SIDECAR_BYTES, "Give the sidecar as a JSON file.");
  const { value, locate } = parseJson(decodeText(bytes), name);
  return checkSidecar(value, locate);
}
