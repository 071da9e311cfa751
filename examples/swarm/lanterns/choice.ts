import type { Runtime } from "skein3d";
import type { Channel } from "skein3d/channel";
import { onClick } from "../../shared/click.ts";
import { onKeys } from "../../shared/keys.ts";
import { LANTERN, LANTERN_COUNT } from "./terms.ts";

/** A lantern is thin and on the move, so a click this near to one counts. */
const NEAR_PIXELS = 40;

/** Calls `choose` for each click in the sea, with the lantern there if there is one. L chooses the next in view. */
export function onChoice(
  runtime: Runtime,
  bodies: Pick<Channel, "pose">,
  choose: (lantern: number | undefined) => void,
): void {
  const places = () =>
    Array.from({ length: LANTERN_COUNT }, (_, id) => {
      const pose = bodies.pose(id);
      return pose && runtime.projectWorldToScreen(pose.position);
    });

  onClick(runtime.canvas, async ({ offsetX, offsetY }) => {
    const gaps = places().map((point) =>
      point ? Math.hypot(point.x - offsetX, point.y - offsetY) : Infinity,
    );
    const least = Math.min(...gaps);
    const near = least < NEAR_PIXELS ? gaps.indexOf(least) : undefined;
    const hit = await runtime.pick(offsetX, offsetY);
    choose(hit?.source === bodies && hit.class === LANTERN ? hit.id : near);
  });

  let last = -1;
  onKeys({
    Escape: () => choose(undefined),
    KeyL() {
      const { width, height } = runtime.size;
      // The edges are left out, since panels cover them.
      const inView = places().flatMap((point, id) =>
        point && Math.hypot(point.x / width - 0.5, point.y / height - 0.5) < 0.3 ? [id] : [],
      );
      last = inView.find((id) => id > last) ?? inView[0] ?? (last + 1) % LANTERN_COUNT;
      choose(last);
    },
  });
}
