// The three materials of a stream, one for each pass. Everything else is data, so no frame builds a shader.

import {
  attribute,
  cross,
  dot,
  Fn,
  faceDirection,
  float,
  instanceIndex,
  int,
  mix,
  positionGeometry,
  renderGroup,
  texture,
  uniform,
  uv,
  varying,
  vec3,
  vec4,
} from "three/tsl";
import { DoubleSide, FrontSide, Matrix4, type Node, NodeMaterial, Vector4 } from "three/webgpu";
import { DEFAULT_MATERIAL } from "../../shared/stream/layouts.ts";
import { MATERIAL_TEXELS, materialTexels } from "../../shared/stream/packed-frame.ts";
import { PASSES } from "../../shared/stream/terms.ts";
import { lit } from "./lighting.ts";
import { colorTexture } from "./resources.ts";
import { Texels, texelTable } from "./texels.ts";

/** So that the transparent pass can be told from the others in a stream that has no materials. */
const DEFAULT_OPACITY = 0.5;

export class Shading {
  readonly white = colorTexture(new Uint8Array([255, 255, 255, 255]), 1, 1);
  readonly defaultMaterials = defaultTable();
  readonly frame = new Texels(texelTable());
  readonly table = new Texels(this.defaultMaterials);

  /** For a whole view. */
  readonly clip = uniform(new Matrix4()).setGroup(renderGroup);
  readonly eye = uniform(new Vector4()).setGroup(renderGroup);
  readonly lightCount = uniform(0, "int").setGroup(renderGroup);
  /** 0 sends every id to the default material. */
  readonly hasMaterials = uniform(0).setGroup(renderGroup);

  /** For one draw. */
  readonly firstEntry = uniform(0, "int");
  readonly map = texture(this.white);

  /** By pass. */
  readonly materials: NodeMaterial[];

  constructor(hasSignedDepth: boolean) {
    const entry = this.frame.at(this.firstEntry.add(int(instanceIndex)));
    const rows = [0, 1, 2, 3].map((row) => this.frame.at(int(entry.x).add(row)));
    const transform = (point: Node<"vec4">) => rows.map((row) => dot(row, point));
    const [x, y, z, w] = transform(vec4(positionGeometry, 1));
    const world = vec4(x!, y!, z!, w!).toVar();
    const clip = this.clip.mul(world).toVar();
    const vertexNode = hasSignedDepth ? vec4(clip.xy, clip.z.mul(2).sub(clip.w), clip.w) : clip;

    const materialAt = int(entry.y.mul(this.hasMaterials)).mul(MATERIAL_TEXELS);
    const [color, glow, tiling, finish] = [0, 1, 2, 3].map((texel) => this.table.at(materialAt.add(texel)));
    const flat = (value: Node<"vec4">) => varying(value).setInterpolation("flat") as unknown as Node<"vec4">;
    const given = {
      position: varying(world.xyz.div(world.w)),
      normal: varying(turnNormal(rows)),
      uv: varying(uv().mul(tiling!.xy).add(tiling!.zw)),
      color: flat(color!),
      glow: flat(glow!),
      finish: flat(finish!),
    };

    const shaded = Fn(() => {
      const color = given.color.mul(this.map.sample(given.uv)).toVar();
      const toEye = this.eye.xyz.sub(given.position.mul(this.eye.w)).normalize().toVar();
      // A mesh with no normals is shaded by its faces.
      const face = cross(given.position.dFdx(), given.position.dFdy()).toVar();
      const hasNormal = given.normal.lengthSq().greaterThan(0);
      const normal = hasNormal
        .select(given.normal.mul(faceDirection), face.mul(dot(face, toEye).sign()))
        .normalize();
      const surface = {
        position: given.position,
        normal: normal.toVar(),
        toEye,
        color: color.rgb,
        metalness: given.finish.x.clamp(),
        roughness: given.finish.y.clamp(0.06, 1),
      };
      const shown = mix(lit(surface, this.frame, this.lightCount), color.rgb, given.glow.w).add(
        given.glow.rgb,
      );
      // Within what a half float holds, or bloom would spread an infinity.
      return vec4(shown.clamp(0, 60_000), color.a.clamp());
    })();

    this.materials = PASSES.map((pass) =>
      Object.assign(new NodeMaterial(), {
        name: `Stream: ${pass}`,
        vertexNode,
        fragmentNode: pass === "transparent" ? shaded : vec4(shaded.rgb, 1),
        side: pass === "opaque" ? FrontSide : DoubleSide,
        transparent: pass === "transparent",
        depthWrite: pass !== "transparent",
        forceSinglePass: true,
        fog: false,
      }),
    );
  }

  dispose(): void {
    for (const part of [...this.materials, this.white, this.defaultMaterials, this.frame.node.value])
      part.dispose();
  }
}

/** By the cofactors, which suit any scale. A normal of zero stays zero. */
function turnNormal(rows: Node<"vec4">[]): Node<"vec3"> {
  const [a, b, c] = rows.map((row) => row.xyz) as [Node<"vec3">, Node<"vec3">, Node<"vec3">];
  const normal = attribute<"vec3">("normal", "vec3");
  const turned = vec3(dot(cross(b, c), normal), dot(cross(c, a), normal), dot(cross(a, b), normal)).toVar();
  const sign = dot(a, cross(b, c)).lessThan(0).select(float(-1), float(1));
  return turned.mul(sign.div(turned.length().max(1e-30)));
}

function defaultTable() {
  const table = texelTable();
  (table.image.data as Float32Array).set(materialTexels({ ...DEFAULT_MATERIAL, opacity: DEFAULT_OPACITY }));
  return table;
}
