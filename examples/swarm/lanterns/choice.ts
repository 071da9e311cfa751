import type { Runtime } from "skein3d";
import type { Channel } from "skein3d/channel";
import { LANTERN, LANTERN_COUNT } from "./terms.ts";

/** How far a pointer may move and still click, instead of dragging the camera. */
const CLICK_PIXELS = 5;
/** A lantern is thin and on the move, so a click this near to one counts. */
const NEAR_PIXELS = 40;

/** Calls `choose` for each click in the sea, with the lantern there if there is one. */
export function onChoice(
  runtime: Runtime,
  bodies: Pick<Channel, "pose">,
  choose: (lantern: number | undefined) => void,
): void {
  function nearest(x: number, y: number): number | undefined {
    const gaps = Array.from({ length: LANTERN_COUNT }, (_, id) => {
      const pose = bodies.pose(id);
      const point = pose && runtime.projectWorldToScreen(pose.position);
      return point ? Math.hypot(point.x - x, point.y - y) : Infinity;
    });
    const least = Math.min(...gaps);
    return least < NEAR_PIXELS ? gaps.indexOf(least) : undefined;
  }

  let pressed = { x: 0, y: 0 };
  runtime.canvas.addEventListener("pointerdown", (event) => (pressed = event));
  runtime.canvas.addEventListener("click", async ({ x, y, offsetX, offsetY }) => {
    if (Math.hypot(x - pressed.x, y - pressed.y) > CLICK_PIXELS) return;
    const near = nearest(offsetX, offsetY);
    const hit = await runtime.pick(offsetX, offsetY);
    choose(hit?.source === bodies && hit.class === LANTERN ? hit.id : near);
  });
}
