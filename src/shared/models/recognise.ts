import { SkeinError } from "../errors.ts";
import type { FormatName } from "./contract.ts";

export const HEAD_BYTES = 1024;

const EXPORT_AGAIN = "Export it as GLB, glTF or FBX.";
const FORMATS: [RegExp, FormatName][] = [
  [/^(glTF|\s*\{)/, "gltf"],
  [/^Kaydara FBX Binary|^\s*; *FBX|^\s*FBXHeaderExtension:/m, "fbx"],
];
export const WEB_PAGE = /^\s*<(!doctype html|html|head|body|title|meta|script|h1|!--)/i;
const IMPOSTORS: [RegExp, string, string][] = [
  [/^$/, "is empty", "Copy or export it again."],
  [
    WEB_PAGE,
    "is an HTML page, not a model",
    "A server sends one for a file that it does not have: check the address.",
  ],
  [/^version https:\/\/git-lfs/, "is a Git LFS pointer, not a model", 'Run "git lfs pull".'],
  [/^PK[^ -~]{2}/, "is a ZIP archive, not a model", "Unpack it first."],
  [/^.\x8b/, "is compressed with gzip", 'Unpack it, or serve it with "Content-Encoding: gzip".'],
  [/^(\xff\xfe|\xfe\xff)/, "is UTF-16 text", "Save it as UTF-8."],
];

/** A file's first bytes as Latin-1, without a UTF-8 byte-order mark. */
export function headOf(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes.subarray(0, HEAD_BYTES)).replace(/^\xef\xbb\xbf/, "");
}

/** Goes by content, so a name may end in anything. */
export function recognise(name: string, firstBytes: Uint8Array): FormatName {
  const head = headOf(firstBytes);
  const impostor = IMPOSTORS.find(([pattern]) => pattern.test(head));
  const format = FORMATS.find(([pattern]) => pattern.test(head));
  if (format && !impostor) return format[1];
  const [, problem = "is neither glTF, GLB nor FBX", fix = EXPORT_AGAIN] = impostor ?? [];
  throw new SkeinError("bad-file", `${name} ${problem}.`, fix);
}
