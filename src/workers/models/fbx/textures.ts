import { Loader, Texture } from "three";
import { TGALoader } from "three/addons/loaders/TGALoader.js";
import type { Job } from "../format.ts";
import { checkImageSize, isTga } from "../image-size.ts";
import { decodeImage, pictureOrWarning } from "../images.ts";
import { isEmbedded } from "../side-files.ts";
import { childrenOf, type Entry } from "./outline.ts";

const lastPartOf = (path: string) => path.split(/[\\/]/).at(-1)!;

/** Notes the images that the FBX loader asks for, so that only those that are drawn need be read. */
export class FbxTextures extends Loader<Texture> {
  private readonly paths = new Map<Texture, string>();
  /** The loader keeps only the last part of a Windows path. */
  private readonly fullPaths = new Map<string, string>();

  constructor(
    outline: Entry,
    private readonly job: Job,
  ) {
    super();
    for (const video of childrenOf(childrenOf(outline, "Objects")[0], "Video")) {
      const path = `${childrenOf(video, "RelativeFilename")[0]?.values[0] ?? ""}`;
      this.fullPaths.set(lastPartOf(path), path);
    }
  }

  override load(path: string): Texture {
    const texture = Object.assign(new Texture(), { flipY: false });
    this.paths.set(texture, path);
    return texture;
  }

  /** By its id in the file. */
  withId(id: unknown): Texture | null {
    return [...this.paths.keys()].find((texture) => (texture as Texture & { ID: number }).ID === id) ?? null;
  }

  areSameImage(one: Texture | null, other: Texture | null): boolean {
    return one !== null && other !== null && this.paths.get(one) === this.paths.get(other);
  }

  async fill(used: Texture[]): Promise<void> {
    const pictures = new Map<string, Promise<unknown>>();
    const fillOne = async (texture: Texture) => {
      const path = this.paths.get(texture) ?? "";
      const label = `"${isEmbedded(path) || path === "" ? texture.name : path}"`;
      if (!pictures.has(path))
        pictures.set(
          path,
          pictureOrWarning(this.job, label, (note) => this.read(path, note)),
        );
      texture.image = await pictures.get(path);
    };
    await Promise.all(used.map(fillOne));
    for (const path of this.paths.values()) if (path.startsWith("blob:")) URL.revokeObjectURL(path);
  }

  private async read(path: string, note: (text: string) => void): Promise<ImageBitmap> {
    if (path === "") throw new Error("it names no file, or one of a kind that browsers do not read");
    const file = lastPartOf(path);
    const places = isEmbedded(path) ? [path] : [this.fullPaths.get(path) ?? path, file, `textures/${file}`];
    const bytes = await this.job.files.read(...places);
    checkImageSize(bytes);
    if (!isTga(bytes)) return decodeImage(new Blob([bytes]), "flipY", note);
    const { data, width, height } = new TGALoader().parse(bytes.buffer);
    return decodeImage(new ImageData(new Uint8ClampedArray(data!), width!, height), "flipY", note);
  }
}
