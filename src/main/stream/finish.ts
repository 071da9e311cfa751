import { bloom } from "three/addons/tsl/display/BloomNode.js";
import { max, texture, uniform, vec4 } from "three/tsl";
import { type Node, NodeUpdateType, RenderPipeline, type Texture, type WebGPURenderer } from "three/webgpu";
import { Head } from "../../shared/stream/packed-frame.ts";

/** What the weights of three.js's five blurs add up to. Without it, an intensity of 1 would add light thrice. */
const BLUR_WEIGHTS = 3;
const BLUR_RADIUS = 0.3;

/** Brings the drawn views to the canvas, with bloom if the frame asks, and the renderer's tone mapping. */
export class Finish {
  private readonly knee = uniform(0);
  private readonly glow;
  private readonly plain: RenderPipeline;
  private readonly glowing: RenderPipeline;

  constructor(renderer: WebGPURenderer, picture: Texture) {
    const color = texture(picture);
    this.glow = bloom(color, 0, BLUR_RADIUS);
    this.glow.highPassFn = ({ input, threshold }) => brightPart(input.rgb, threshold, this.knee);
    // Not once an animation frame, or a second picture within one would have the first one's glow.
    this.glow.updateBeforeType = NodeUpdateType.RENDER;
    this.plain = new RenderPipeline(renderer, vec4(color.rgb, 1));
    this.glowing = new RenderPipeline(renderer, vec4(color.rgb.add(this.glow.rgb), 1));
  }

  load(floats: Float32Array): void {
    this.glow.threshold.value = floats[Head.bloomThreshold]!;
    this.glow.strength.value = floats[Head.bloomIntensity]! / BLUR_WEIGHTS;
    this.knee.value = floats[Head.bloomKnee]! * floats[Head.bloomThreshold]!;
  }

  render(): void {
    (this.glow.strength.value > 0 ? this.glowing : this.plain).render();
  }

  dispose(): void {
    for (const part of [this.glow, this.plain, this.glowing]) part.dispose();
  }
}

/** What is over the threshold, with the corner there rounded off by a parabola that reaches `knee` each way. */
function brightPart(color: Node<"vec3">, threshold: Node<"float">, knee: Node<"float">): Node<"vec4"> {
  const brightness = max(color.r, color.g, color.b);
  const excess = brightness.sub(threshold);
  const rounded = excess.add(knee).min(knee.mul(2)).max(0).pow2().div(knee.mul(4).max(1e-5));
  return vec4(color.mul(max(excess, rounded).div(brightness.max(1e-5))), 1);
}
