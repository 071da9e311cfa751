/** Each is a tone, or filtered noise, that glides from one pitch to another and dies away. */
const SOUNDS = {
  swing: { wave: "noise", from: 700, to: 2600, seconds: 0.16, volume: 0.2 },
  hit: { wave: "noise", from: 900, to: 120, seconds: 0.14, volume: 0.7 },
  blast: { wave: "noise", from: 1400, to: 40, seconds: 1, volume: 1 },
  rumble: { wave: "noise", from: 140, to: 70, seconds: 2.2, volume: 1 },
  growl: { wave: "sawtooth", from: 85, to: 50, seconds: 0.4, volume: 0.04 },
  hurt: { wave: "square", from: 170, to: 60, seconds: 0.16, volume: 0.08 },
  jump: { wave: "sine", from: 220, to: 420, seconds: 0.16, volume: 0.1 },
  chime: { wave: "triangle", from: 880, to: 1320, seconds: 0.5, volume: 0.14 },
  bell: { wave: "triangle", from: 110, to: 108, seconds: 3, volume: 0.4 },
} as const;
/** One sound does not start again within this many seconds, however many ghouls make it. */
const LEAST_GAP = 0.09;

let audio: AudioContext | undefined;
let noise: AudioBuffer;
let isMuted = false;
const lastPlayed = new Map<string, number>();

/** Returns whether it is now muted. */
export function toggleSound(): boolean {
  isMuted = !isMuted;
  return isMuted;
}

export function play(name: keyof typeof SOUNDS): void {
  if (isMuted || !navigator.userActivation.hasBeenActive) return;
  if (audio === undefined) {
    audio = new AudioContext();
    noise = audio.createBuffer(1, audio.sampleRate, audio.sampleRate);
    noise.copyToChannel(
      Float32Array.from({ length: noise.length }, () => 2 * Math.random() - 1),
      0,
    );
  }
  const now = audio.currentTime;
  if (now < (lastPlayed.get(name) ?? -1) + LEAST_GAP) return;
  lastPlayed.set(name, now);

  const { wave, from, to, seconds, volume } = SOUNDS[name];
  const source =
    wave === "noise"
      ? new AudioBufferSourceNode(audio, { buffer: noise, loop: true })
      : new OscillatorNode(audio, { type: wave });
  const pitched = source instanceof OscillatorNode ? source : source.connect(new BiquadFilterNode(audio));
  const { frequency } = pitched as OscillatorNode | BiquadFilterNode;
  frequency
    .setValueAtTime(from * (0.92 + 0.16 * Math.random()), now)
    .exponentialRampToValueAtTime(to, now + seconds);
  const loudness = new GainNode(audio);
  loudness.gain.setValueAtTime(volume / 2, now).exponentialRampToValueAtTime(0.001, now + seconds);
  pitched.connect(loudness).connect(audio.destination);
  source.start();
  source.stop(now + seconds);
}
