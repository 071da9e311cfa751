import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** A folder for generated scripts, which goes when the process does, if not before. */
export class Scratch {
  private readonly folder = mkdtempSync(join(tmpdir(), "skein-"));

  constructor() {
    process.on("exit", this.remove);
  }

  /** Returns the file's path. */
  write(name: string, contents: string | Uint8Array): string {
    const path = join(this.folder, name);
    writeFileSync(path, contents);
    return path;
  }

  readonly remove = (): void => {
    process.off("exit", this.remove);
    rmSync(this.folder, { recursive: true, force: true });
  };
}
