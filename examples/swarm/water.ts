import { color, exp, mix, positionView, smoothstep, uniform } from "three/tsl";
import type { Node } from "three/webgpu";

/** Light lost per metre. The operator sees clearer water than the diver. */
export const murkiness = uniform(0.02);

/** How much of a surface's light reaches the camera. */
export const clarity = exp(positionView.z.mul(murkiness)).min(1);

/** The open water's colour, by how far up one looks, from -1 to 1. */
export function waterColor(upwards: Node<"float">): Node<"vec3"> {
  const deep = mix(color(0x020916), color(0x05203c), smoothstep(-0.35, 0.05, upwards));
  return mix(deep, color(0x0d5f86), smoothstep(0.02, 0.8, upwards));
}
