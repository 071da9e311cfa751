// Wavefront OBJ. Only positions, faces and names matter here, so materials are never opened.

import { SkeinError } from "../../shared/errors.ts";
import { withRoom } from "../../shared/grow.ts";
import { count, quote } from "../../shared/wording.ts";
import { MAX_TRIANGLES, type Source, type Triangles, tooManyTriangles } from "./level.ts";
import { triangulate } from "./triangulate.ts";

const MAX_FACE_CORNERS = 10_000;
const MAX_STATEMENT_LENGTH = 2 ** 20;
const DECIMAL = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;
const CORNER = /^[+-]?\d+(\/[+-]?\d*){0,2}$/;

export function readObj(text: string, source: Source): Triangles[] {
  return new ObjReader(source).read(text);
}

class ObjReader {
  #positions = new Float64Array(1024);
  #vertexCount = 0;
  /** For each face: its line, how many corners it has, and their vertices. A face may come before its vertices. */
  #faces = new Float64Array(1024);
  #facesEnd = 0;
  #triangleCount = 0;
  /** Where in `#faces` each name comes into force. */
  readonly #runs = [{ start: 0, names: ["default"] }];
  #object: string[] = [];
  #line = 0;

  constructor(private readonly source: Source) {}

  read(text: string): Triangles[] {
    let [statement, line] = ["", 0];
    // The empty line at the end completes a statement that was left open.
    for (const [, content] of `${text}\n`.matchAll(/([^\r\n]*)(?:\r*\n|\r|$)/g)) {
      line++;
      if (statement === "") this.#line = line;
      const code = withoutComment(content!).trim();
      const continues = code.endsWith("\\") && !/^(mtllib|usemtl)\s/.test(code);
      statement += continues ? `${code.slice(0, -1)} ` : code;
      if (statement.length > MAX_STATEMENT_LENGTH)
        this.#refuse("the line is over 1 MiB", "Check that this is OBJ.");
      if (continues) continue;
      this.#readStatement(statement.trim());
      statement = "";
    }
    if (this.#vertexCount === 0 && this.#facesEnd === 0) {
      const problem = `${this.source.name} has no vertices and no faces.`;
      throw new SkeinError(this.source.code, problem, "Export the level as OBJ, glTF or GLB.");
    }
    const positions = this.#positions.subarray(0, 3 * this.#vertexCount);
    return this.#runs.flatMap(({ start, names }, run) => {
      const end = this.#runs[run + 1]?.start ?? this.#facesEnd;
      return start < end ? [{ names, positions, indices: this.#splitFaces(start, end) }] : [];
    });
  }

  #readStatement(statement: string): void {
    const [first, ...words] = statement.split(/\s+/);
    const keyword = first!.toLowerCase();
    if (keyword === "v") this.#readVertex(words);
    else if (keyword === "f") this.#readFace(words);
    else if (keyword === "o" || keyword === "g") {
      const name = words.length > 0 ? [statement.slice(1).trim()] : [];
      if (keyword === "o") this.#object = name;
      // The format lets a face be in several groups, but some tools write one name with spaces.
      const names = keyword === "o" ? name : [...new Set([...name, ...words, ...this.#object])];
      if (this.#runs.at(-1)!.start === this.#facesEnd) this.#runs.pop();
      this.#runs.push({ start: this.#facesEnd, names: names.length > 0 ? names : ["default"] });
    }
  }

  /** A weight or a colour may follow the position. */
  #readVertex(words: string[]): void {
    const at = 3 * this.#vertexCount++;
    this.#positions = withRoom(this.#positions, at + 3);
    for (let axis = 0; axis < 3; axis++) {
      const word = words[axis] ?? this.#refuse(`the vertex has ${count(axis, "number")}`, "Give x, y and z.");
      if (!DECIMAL.test(word) || !Number.isFinite(Number(word))) {
        const fix = word.includes(",")
          ? "Write numbers as 1.5, with spaces between them."
          : "Mend that vertex.";
        this.#refuse(`${quote(word)} is not a finite number`, fix);
      }
      this.#positions[at + axis] = Number(word);
    }
  }

  #readFace(words: string[]): void {
    if (words.length < 3 || words.length > MAX_FACE_CORNERS) {
      this.#refuse(`the face has ${count(words.length, "corner")}`, `Give 3 to ${MAX_FACE_CORNERS}.`);
    }
    this.#triangleCount += words.length - 2;
    if (this.#triangleCount > MAX_TRIANGLES) throw tooManyTriangles(this.source.name);
    this.#faces = withRoom(this.#faces, this.#facesEnd + 2 + words.length);
    this.#faces[this.#facesEnd++] = this.#line;
    this.#faces[this.#facesEnd++] = words.length;
    for (const word of words) {
      if (!CORNER.test(word))
        this.#refuse(`${quote(word)} is not an index`, "Write v, v/vt, v//vn or v/vt/vn.");
      const index = Number.parseInt(word, 10);
      if (index === 0) this.#refuse("the index 0 is out of range", "OBJ counts vertices from 1.");
      if (-index > this.#vertexCount) this.#refuseIndex(index, "before this line");
      this.#faces[this.#facesEnd++] = index < 0 ? this.#vertexCount + index : index - 1;
    }
  }

  #splitFaces(start: number, end: number): number[] {
    const indices: number[] = [];
    for (let at = start; at < end; ) {
      this.#line = this.#faces[at]!;
      const face = this.#faces.subarray(at + 2, at + 2 + this.#faces[at + 1]!);
      for (const vertex of face)
        if (vertex >= this.#vertexCount) this.#refuseIndex(vertex + 1, "in the file");
      for (const vertex of face.length === 3 ? face : triangulate(face, this.#positions))
        indices.push(vertex);
      at += 2 + face.length;
    }
    return indices;
  }

  #refuseIndex(index: number, where: string): never {
    const problem = `the index ${index} is out of range, as the vertices ${where} number ${this.#vertexCount}`;
    this.#refuse(problem, "Mend that face, or export the level again.");
  }

  #refuse(problem: string, fix: string): never {
    throw new SkeinError(this.source.code, `${this.source.name}, line ${this.#line}: ${problem}.`, fix);
  }
}

/** "#" is also found inside names, as in "Box#2", and in what Windows prints for infinity, "1.#INF". */
function withoutComment(line: string): string {
  if (!line.includes("#")) return line;
  const at = line.search(/^\s*[og]\s/i.test(line) ? /\s#/ : /(?<!\.)#/);
  return at < 0 ? line : line.slice(0, at);
}
