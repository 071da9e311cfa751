import { loadOf } from "../../shared/overlay-contract.ts";
import type { Zone } from "../net/zone.ts";

const CHECK_MS = 1000;
const REPEAT_MS = 30_000;

/** Chimes every 30 seconds while a zone's load is red. Returns a function that stops it. */
export function startLoadAlarm(zones: readonly Zone[]): () => void {
  let quietUntil = 0;
  const timer = setInterval(() => {
    const isRed = zones.some((zone) => loadOf(zone.count, zone.status.capacity).level === "red");
    // Browsers allow no sound before the first click or key.
    if (!isRed || performance.now() < quietUntil || navigator.userActivation?.hasBeenActive === false) return;
    quietUntil = performance.now() + REPEAT_MS;
    chime();
  }, CHECK_MS);
  return () => clearInterval(timer);
}

function chime(): void {
  const audio = new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 660 });
  const volume = new GainNode(audio);
  const { currentTime } = audio;
  tone.frequency.setValueAtTime(880, currentTime + 0.15);
  volume.gain.setValueAtTime(0.08, currentTime).exponentialRampToValueAtTime(0.001, currentTime + 0.6);
  tone.connect(volume).connect(audio.destination);
  tone.onended = () => audio.close();
  tone.start();
  tone.stop(currentTime + 0.6);
}
