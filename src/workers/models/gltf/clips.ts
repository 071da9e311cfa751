import {
  type AnimationClip,
  InterpolateLinear,
  type KeyframeTrack,
  type Object3D,
  PropertyBinding,
} from "three";

const SAMPLES_A_SECOND = 60;
const MOST_SAMPLES_A_SPAN = 120;

/** Makes `clips` fit any copy of `scene`, with nothing but three.js's own classes. */
export function tidyClips(scene: Object3D, clips: AnimationClip[]): void {
  const nodes = new Map<string, Object3D>();
  scene.traverse((node) => nodes.set(node.uuid, node).set(node.name, node));
  for (const clip of clips) {
    clip.tracks = clip.tracks.flatMap((track) => {
      const { nodeName, propertyName } = PropertyBinding.parseTrackName(track.name);
      const node = nodes.get(nodeName);
      // It moves something in another of the file's scenes.
      if (node === undefined) return [];
      // A copy has another uuid, by which the loader names a node that has no name.
      node.name ||= freeName(`node_${node.userData.gltfIndex}`, nodes);
      track.name = `${node.name}.${propertyName}`;
      return [track.getInterpolation() === undefined ? sampled(track) : track];
    });
  }
}

function freeName(name: string, taken: Map<string, Object3D>): string {
  return taken.has(name) ? freeName(`${name}_`, taken) : name;
}

/** A cubic spline's interpolant is private to the loader. */
function sampled(track: KeyframeTrack): KeyframeTrack {
  const times = Array.from(track.times).flatMap((time, key, all) => {
    const span = (all[key + 1] ?? time) - time;
    const length = Math.max(1, Math.min(MOST_SAMPLES_A_SPAN, Math.round(span * SAMPLES_A_SECOND)));
    return Array.from({ length }, (_, step) => time + (span * step) / length);
  });
  const spline = (track as unknown as { createInterpolant(): Spline }).createInterpolant();
  const values = times.flatMap((time) => Array.from(spline.evaluate(time)));
  const Track = track.constructor as typeof KeyframeTrack;
  return new Track(track.name, times, values, InterpolateLinear);
}

interface Spline {
  evaluate(time: number): ArrayLike<number>;
}
