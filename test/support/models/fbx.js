// FBX files made by code. An entry is [name, values, ...children]; a BigInt is an id or a time, and a Buffer a file.

import { deflateSync } from "node:zlib";

const TICKS_A_SECOND = 46186158000;
const IDENTITY = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1];
const ARRAY_TYPES = { Float64Array: "d", Float32Array: "f", Int32Array: "i", BigInt64Array: "l" };

const leaf = (name, ...values) => [name, values];

function properties(given) {
  const typeOf = (name, value) =>
    name.startsWith("Lcl") ? name : Array.isArray(value) ? "Vector3D" : "double";
  const each = Object.entries(given).map(([name, value]) =>
    leaf("P", name, typeOf(name, value), "", "", ...[value].flat()),
  );
  return ["Properties70", [], ...each];
}

function layer(name, mapping, ...data) {
  return [
    `LayerElement${name}`,
    [0],
    leaf("MappingInformationType", mapping),
    leaf("ReferenceInformationType", "Direct"),
    ...data,
  ];
}

export class Fbx {
  objects = [];
  connections = [];
  creator = "Skein's tests";

  /** `settings` are the file's GlobalSettings. */
  constructor(settings = { UnitScaleFactor: 100 }, version = 7400) {
    Object.assign(this, { settings, version });
  }

  add(kind, name, type, ...children) {
    const id = BigInt(1000 + this.objects.length);
    this.objects.push([kind, [id, { kind, name }, type], ...children]);
    return id;
  }

  connect(child, parent, property) {
    this.connections.push(
      property ? leaf("C", "OP", child, parent, property) : leaf("C", "OO", child, parent),
    );
    return child;
  }

  /** A square of quads round the origin that faces +Z. With `materials`, the quads take turns at that many. */
  sheet({ side = 2, cuts = 1, lift = () => 0, materials = 1 } = {}) {
    const [positions, corners, normals, uvs] = [[], [], [], []];
    for (let at = 0; at < (cuts + 1) ** 2; at++) {
      const [u, v] = [(at % (cuts + 1)) / cuts, Math.floor(at / (cuts + 1)) / cuts];
      positions.push(side * (u - 0.5), side * (v - 0.5), lift(u, v));
      uvs.push(u, v);
      normals.push(lift(u, v) - lift(u + 0.01, v), lift(u, v) - lift(u, v + 0.01), 1);
      if (u < 1 && v < 1) corners.push(at, at + 1, at + cuts + 2, ~(at + cuts + 1));
    }
    const turns = Int32Array.from({ length: cuts * cuts }, (_, quad) => quad % materials);
    return this.add(
      "Geometry",
      "",
      "Mesh",
      leaf("Vertices", new Float64Array(positions)),
      leaf("PolygonVertexIndex", new Int32Array(corners)),
      layer("Normal", "ByVertice", leaf("Normals", new Float64Array(normals))),
      layer("UV", "ByVertice", leaf("UV", new Float64Array(uvs))),
      layer("Material", materials > 1 ? "ByPolygon" : "AllSame", leaf("Materials", turns)),
    );
  }

  model(name, { type = "Mesh", parent = 0n, parts = [], ...given } = {}) {
    const id = this.connect(this.add("Model", name, type, properties(given)), parent);
    for (const part of parts) this.connect(part, id);
    return id;
  }

  /** `maps` has a `{ path, content }` for each of the material's properties, such as DiffuseColor. */
  material(name, maps = {}, given = {}) {
    const id = this.add("Material", name, "", leaf("ShadingModel", "phong"), properties(given));
    for (const [property, { path, content }] of Object.entries(maps)) {
      const embedded = content ? [leaf("Content", content)] : [];
      const video = this.add("Video", path, "Clip", leaf("RelativeFilename", path), ...embedded);
      this.connect(video, this.connect(this.add("Texture", path, "", leaf("FileName", path)), id, property));
    }
    return id;
  }

  /** Gives each bone an equal share of the vertices, in order. */
  skin(geometry, vertices, bones) {
    const skin = this.connect(this.add("Deformer", "", "Skin", leaf("Version", 101)), geometry);
    for (const [index, bone] of bones.entries()) {
      const [from, to] = [index, index + 1].map((end) => Math.floor((end * vertices) / bones.length));
      const cluster = this.add(
        "Deformer",
        "",
        "Cluster",
        leaf(
          "Indexes",
          Int32Array.from({ length: to - from }, (_, at) => from + at),
        ),
        leaf("Weights", new Float64Array(to - from).fill(1)),
        leaf("TransformLink", new Float64Array(IDENTITY)),
      );
      this.connect(bone, this.connect(cluster, skin));
    }
  }

  /** Moves each of `models` along X through `values`, evenly from `start` to `stop` seconds. */
  take(name, models, values, start = 0, stop = 1) {
    const ticks = (share) => Math.round(TICKS_A_SECOND * (start + share * (stop - start)));
    const stack = this.add(
      "AnimationStack",
      name,
      "",
      properties({ LocalStart: ticks(0), LocalStop: ticks(1) }),
    );
    const layer = this.connect(this.add("AnimationLayer", "", "", leaf("Version", 1)), stack);
    const times = BigInt64Array.from(values, (_, key) => BigInt(ticks(key / (values.length - 1))));
    for (const model of models) {
      const node = this.connect(this.add("AnimationCurveNode", "T", "", leaf("Version", 1)), layer);
      this.connect(node, model, "Lcl Translation");
      const keys = [leaf("KeyTime", times), leaf("KeyValueFloat", new Float32Array(values))];
      this.connect(this.add("AnimationCurve", "", "", ...keys), node, "d|X");
    }
  }

  get entries() {
    return [
      ["FBXHeaderExtension", [], leaf("FBXVersion", this.version), leaf("Creator", this.creator)],
      ["GlobalSettings", [], properties(this.settings)],
      ["Objects", [], ...this.objects],
      ["Connections", [], ...this.connections],
    ];
  }

  text() {
    const spell = (value) => {
      if (value.kind) return `"${value.kind}::${value.name}"`;
      return typeof value === "string" ? `"${value}"` : `${value}`;
    };
    const linesOf = ([name, values, ...children]) => {
      const [first] = values;
      if (Buffer.isBuffer(first))
        return [
          `${name}: ,`,
          ...first
            .toString("base64")
            .match(/.{1,76}/g)
            .map((piece) => ` "${piece}",`),
        ];
      if (ArrayBuffer.isView(first)) return [`${name}: *${first.length} {`, `\ta: ${first.join()}`, "}"];
      const head = `${name}: ${values.map(spell).join(name === "C" ? "," : ", ")}`;
      if (children.length === 0 && name !== "Properties70") return [head];
      return [`${head} {`, ...children.flatMap(linesOf).map((line) => `\t${line}`), "}"];
    };
    return Buffer.from(["; FBX 7.4.0 project file", ...this.entries.flatMap(linesOf), ""].join("\n"));
  }

  binary() {
    const chunks = [Buffer.from("Kaydara FBX Binary  \0\x1a\0", "latin1"), words(this.version)];
    let size = 27;
    const put = (bytes) => {
      size += chunks[chunks.push(bytes) - 1].length;
    };
    const putList = (entries) => {
      for (const [name, values, ...children] of entries) {
        const data = Buffer.concat(values.map(bytesOf));
        const head = Buffer.concat([
          words(0, values.length, data.length),
          Buffer.of(name.length),
          Buffer.from(name),
        ]);
        put(head);
        put(data);
        if (children.length > 0) putList(children);
        head.writeUInt32LE(size);
      }
      put(Buffer.alloc(13));
    };
    putList(this.entries);
    return Buffer.concat([...chunks, Buffer.alloc(176)]);
  }
}

const rawOf = (array) => Buffer.from(array.buffer);
const words = (...values) => rawOf(Uint32Array.from(values));
const typed = (type, ...rest) => Buffer.concat([Buffer.from(type), ...rest]);

function bytesOf(value) {
  if (typeof value === "bigint") return typed("L", rawOf(BigInt64Array.of(value)));
  if (typeof value === "number") return typed("D", rawOf(Float64Array.of(value)));
  if (Buffer.isBuffer(value)) return typed("R", words(value.length), value);
  if (ArrayBuffer.isView(value)) {
    const deflated = deflateSync(rawOf(value), { level: 1 });
    return typed(ARRAY_TYPES[value.constructor.name], words(value.length, 1, deflated.length), deflated);
  }
  const text = Buffer.from(value.kind ? `${value.name}\0\x01${value.kind}` : value);
  return typed("S", words(text.length), text);
}
