// Metallic-roughness shading under a frame's lights, in three.js's units. three.js's own lights are objects
// that shaders are built for, and a sender may change its lights on every frame.

import { dot, float, If, int, Loop, mix, smoothstep, vec3 } from "three/tsl";
import type { Node } from "three/webgpu";
import { Head, LIGHT_TEXELS, TEXEL_WORDS } from "../../shared/stream/packed-frame.ts";
import { LIGHT_TYPES, type LightType } from "../../shared/stream/terms.ts";
import type { Texels } from "./texels.ts";

/** In world space. */
interface Surface {
  position: Node<"vec3">;
  normal: Node<"vec3">;
  toEye: Node<"vec3">;
  color: Node<"vec3">;
  metalness: Node<"float">;
  roughness: Node<"float">;
}

/** Of the light from the camera that stands in for none, the share that reaches every side. */
const FILL = 0.3;

/** The light that leaves the surface for the eye. Call it inside an `Fn`. */
export function lit(surface: Surface, frame: Texels, count: Node<"int">): Node<"vec3"> {
  const { position, normal, toEye, color } = surface;
  const headlight = color.mul(mix(dot(normal, toEye).abs(), 1, FILL));
  const total = headlight.mul(float(count.equal(0))).toVar();

  Loop({ start: int(0), end: count, type: "int" }, ({ i }) => {
    const texel = (index: number) => frame.at(i.mul(LIGHT_TEXELS).add(Head.words / TEXEL_WORDS + index));
    const [place, aim, tint] = [texel(0), texel(1), texel(2)];
    const is = (type: LightType) => place.w.equal(LIGHT_TYPES.indexOf(type));

    If(is("ambient").or(is("hemisphere")), () => {
      const share = is("ambient").select(float(1), dot(normal, aim.xyz).mul(-0.5).add(0.5));
      total.addAssign(tint.rgb.mul(color).mul(share.div(Math.PI)));
    }).Else(() => {
      const toLight = aim.xyz.negate().toVar();
      const strength = float(1).toVar();
      If(is("directional").not(), () => {
        const offset = place.xyz.sub(position).toVar();
        const distance = offset.length().max(1e-6).toVar();
        toLight.assign(offset.div(distance));
        strength.assign(falloff(distance, aim.w, tint.w));
        If(is("spot"), () => {
          const cone = texel(3);
          strength.mulAssign(smoothstep(cone.x, cone.y, dot(toLight, aim.xyz).negate()));
        });
      });
      total.addAssign(tint.rgb.mul(strength).mul(reflected(surface, toLight)));
    });
  });
  return total;
}

function falloff(distance: Node<"float">, range: Node<"float">, decay: Node<"float">): Node<"float"> {
  const window = range.greaterThan(0).select(distance.div(range).pow4().oneMinus().clamp().pow2(), float(1));
  return window.div(distance.pow(decay).max(0.01));
}

/** Lambert's diffuse and a GGX highlight, times the cosine at which the light falls. */
function reflected(
  { normal, toEye, color, metalness, roughness }: Surface,
  toLight: Node<"vec3">,
): Node<"vec3"> {
  const sum = toLight.add(toEye).toVar();
  const halfway = sum.div(sum.length().max(1e-6)).toVar();
  const facing = dot(normal, toLight).clamp().toVar();
  const seen = dot(normal, toEye).clamp().toVar();
  const alpha = roughness.pow2().toVar();

  const spread = alpha.div(dot(normal, halfway).clamp().pow2().mul(alpha.pow2().sub(1)).add(1)).pow2();
  const unshadowed = float(0.5).div(mix(facing.mul(seen).mul(2), facing.add(seen), alpha).max(1e-5));
  const grazing = dot(toEye, halfway).oneMinus().clamp().toVar();
  const fresnel = mix(mix(vec3(0.04), color, metalness), vec3(1), grazing.pow4().mul(grazing));
  return color
    .mul(metalness.oneMinus())
    .add(fresnel.mul(spread.mul(unshadowed)))
    .mul(facing.div(Math.PI));
}
