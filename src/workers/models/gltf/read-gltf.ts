import { type LineLoop, type Mesh, type Object3D, Texture } from "three";
import { GLTFLoader, type GLTFParser } from "three/addons/loaders/GLTFLoader.js";
import { messageOf, SkeinError } from "../../../shared/errors.ts";
import { checkGltf, parentsOf, splitGlb } from "../../../shared/models/check-gltf.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import type { Format, Job, Parsed } from "../format.ts";
import { checkImageSize, isKtx2 } from "../image-size.ts";
import { decodeImage, type Picture, pictureOrWarning } from "../images.ts";
import { isEmbedded } from "../side-files.ts";
import { tidyClips } from "./clips.ts";
import { attachDecoders } from "./decoding.ts";
import { chooseDecoders } from "./extensions.ts";
import type { GltfJson } from "./json.ts";

type Bytes = Uint8Array<ArrayBuffer>;

export const gltfFormat: Format = {
  title: "glTF",
  open(bytes, name, available) {
    const [text, binary] = splitGlb(bytes);
    const json = readJson(new TextDecoder().decode(text));
    const version = json.asset?.version;
    if (version === undefined) throw new Error('it has no "asset" with a version');
    if (!/^2(\.|$)/.test(`${version}`)) {
      const problem = `${name} is glTF ${version}, and only glTF 2 is read.`;
      throw new SkeinError("unknown-version", problem, "Export it as glTF 2.0.");
    }
    return { decoders: chooseDecoders(json, name, available), parse: (job) => parse(json, binary, job) };
  },
};

function readJson(text: string): GltfJson {
  try {
    return parseJson(text);
  } catch (cause) {
    const stop = Number(/position (\d+)/.exec(messageOf(cause))?.[1]);
    const isCut = stop >= text.trimEnd().length || /end of JSON/.test(messageOf(cause));
    throw new Error(
      isCut ? "it is cut short" : `its JSON is broken (${messageOf(cause).replace(/\s+/g, " ")})`,
    );
  }
}

async function parse(json: GltfJson, binary: Uint8Array | undefined, job: Job): Promise<Parsed> {
  const buffers = await readBuffers(json, binary, job);
  const lengths = buffers.map((data, index) => data?.length ?? json.buffers![index]!.byteLength);
  checkGltf(json, lengths);
  keepOneScene(json);

  const loader = new GLTFLoader().register((parser) => {
    // Its own two would hide why a file failed, and take no path but a well-formed one.
    parser.loadBuffer = async (index) => wholeBufferOf(buffers[index]!);
    parser.loadImageSource = imageReader(parser, json, job);
    return { name: "SKEIN_files" };
  });
  attachDecoders(loader, job.decoders);
  const { scene, animations, parser } = await loader.parseAsync(json as unknown as string, "");

  scene.traverse((node) => {
    const index = parser.associations.get(node)?.nodes;
    if (index !== undefined) node.userData.gltfIndex = index;
    if (node.type === "LineLoop") closeLoop(node as LineLoop);
    checkDrawable(node);
  });
  tidyClips(scene, animations);
  return {
    scene,
    clips: animations,
    unit: { metres: 1, up: "+Y" },
    materialNames: (json.materials ?? []).map(({ name = "" }) => `${name}`),
    extensions: json.extensions ?? {},
    indexOf: (material) => parser.associations.get(material)?.materials,
  };
}

function readBuffers({ buffers = [] }: GltfJson, binary: Uint8Array | undefined, { name, files }: Job) {
  const read = async ({ uri, byteLength, extensions }: (typeof buffers)[number], index: number) => {
    if (uri === undefined) {
      if (index === 0 && binary) return binary as Bytes;
      // The space that meshopt unpacks into is in no file.
      if (extensions) return undefined;
      throw new Error(`buffer ${index} has no data`);
    }
    const label = isEmbedded(uri) ? `buffer ${index}` : `the buffer "${uri}"`;
    const data = await files.read(uri).catch((cause) => {
      const problem = `${name} needs ${label}, which cannot be read: ${messageOf(cause)}.`;
      throw new SkeinError("bad-file", problem, "Keep it beside the model, or export a GLB.", { cause });
    });
    if (data.length < byteLength)
      throw new Error(`${label} is cut short at ${data.length} bytes of ${byteLength}`);
    return data;
  };
  return Promise.all(buffers.map(read));
}

function wholeBufferOf(bytes: Bytes): ArrayBuffer {
  return (bytes.length === bytes.buffer.byteLength ? bytes : bytes.slice()).buffer;
}

/** The file's default scene, with any skeleton that it uses but leaves out; else every root. */
function keepOneScene(json: GltfJson): void {
  const { nodes = [], scenes, scene = 0, skins } = json;
  const parents = parentsOf(nodes);
  const rootOf = (node: number): number => (parents[node] === undefined ? node : rootOf(parents[node]));
  const chosen = scenes?.[scene] ?? { nodes: [...nodes.keys()] };
  const roots = new Set(chosen.nodes?.map(rootOf));
  for (const [index, { skin }] of nodes.entries()) {
    if (skin === undefined || !roots.has(rootOf(index))) continue;
    for (const joint of skins![skin]!.joints) roots.add(rootOf(joint));
  }
  Object.assign(json, { scene: 0, scenes: [{ ...chosen, nodes: [...roots] }] });
}

function imageReader(parser: GLTFParser, json: GltfJson, job: Job): (index: number) => Promise<Texture> {
  const pictures: Promise<Picture | null>[] = [];

  function read(index: number): Promise<Picture | null> {
    const { uri, name, bufferView } = json.images![index]!;
    const label = uri === undefined || isEmbedded(uri) ? (name ? `"${name}"` : `${index}`) : `"${uri}"`;
    return pictureOrWarning(job, label, async (note) => {
      const bytes: Bytes =
        uri === undefined
          ? new Uint8Array(await parser.getDependency("bufferView", bufferView!))
          : await job.files.read(uri);
      checkImageSize(bytes);
      const { ktx2 } = job.decoders;
      return ktx2 && isKtx2(bytes) ? ktx2(bytes) : decodeImage(new Blob([bytes]), "from-image", note);
    });
  }

  return async (index) => {
    pictures[index] ??= read(index);
    return new Texture(await pictures[index]);
  };
}

/** three.js's WebGPU renderer draws no loops. */
function closeLoop(loop: LineLoop): void {
  const { index, attributes } = loop.geometry;
  const order = index ? Array.from(index.array) : [...Array(attributes.position!.count).keys()];
  Object.assign(loop, { type: "Line", geometry: loop.geometry.clone().setIndex([...order, order[0]!]) });
}

function checkDrawable(node: Object3D): void {
  const { geometry } = node as Mesh;
  if (geometry === undefined) return;
  const vertices = geometry.attributes.position?.count;
  if (vertices === undefined) throw new Error(`the mesh "${node.name}" has no positions`);
  const stray = geometry.index?.array.find((vertex) => vertex >= vertices);
  if (stray !== undefined)
    throw new Error(`the mesh "${node.name}" uses vertex ${stray}, and has only ${vertices}`);
}
