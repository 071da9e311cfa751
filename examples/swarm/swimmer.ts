import { Pose, type Runtime } from "skein3d";
import type { Zone } from "skein3d/net";
import type { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Object3D, Vector3 } from "three/webgpu";
import type { Controls } from "./controls.ts";

const CAMERA_METRES = 11;
/** How much of the way to the avatar the camera goes in a second. */
const FOLLOWING = 6;
/** A swimmer glides on for a while, so it stops steering this far from the floor and the surface. */
const [LOWEST, HIGHEST] = [2.5, 16];

/** Joins the zone as a manta, with the camera behind it. Returns a function that leaves. */
export function swim(runtime: Runtime, zone: Zone, orbit: OrbitControls, controls: Controls): () => void {
  const player = zone.play({ position: orbit.target });
  const pose = new Pose();
  const step = new Vector3();
  const camera = orbit.object.position;
  camera.sub(orbit.target).setLength(CAMERA_METRES).add(orbit.target);

  const stop = runtime.on("frame", ({ delta }) => {
    const move = controls.read(player.move).applyAxisAngle(Object3D.DEFAULT_UP, orbit.getAzimuthalAngle());
    if (player.id === null || zone.pose(player.id, pose) === null) return;
    if (pose.position.y < LOWEST) move.y = Math.max(0, move.y);
    if (pose.position.y > HIGHEST) move.y = Math.min(0, move.y);

    step.subVectors(pose.position, orbit.target).multiplyScalar(Math.min(1, FOLLOWING * delta));
    orbit.target.add(step);
    camera.add(step);
  });
  return () => {
    stop();
    player.leave();
  };
}
