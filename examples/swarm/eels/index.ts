// Eels whose every ring is a RISC-V guest. All that moves them is in eel.c.

import { entity, type Runtime } from "skein3d";
import { openGuests } from "skein3d/guests";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import { normalView, positionGeometry, positionViewDirection, smoothstep } from "three/tsl";
import { Color, MeshStandardNodeMaterial, SphereGeometry } from "three/webgpu";

const HUES = [0.36, 0.8, 0.92];
const RINGS = 32;
const [RING, HEAD] = [0, 1];
const DIVER_MS = 200;

export async function addEels(runtime: Runtime) {
  const guests = await openGuests(runtime);
  const program = await guests.load("./eels/eel.elf");
  const material = skin();
  guests.draw(RING, { geometry: ring(), material });
  guests.draw(HEAD, { geometry: head(), material });

  const spawnRing = (eel: number, index: number) => {
    const follows = index === 0 ? "" : `${eel}/${index - 1}`;
    const girth = 0.5 * Math.min(1, 2.2 * (1 - index / RINGS)) * (0.85 + 0.15 * Math.sin(index / 4));
    const { r, g, b } = new Color().setHSL(HUES[eel]! + 0.004 * index, 1, 0.6);
    return program.spawn({
      class: index === 0 ? HEAD : RING,
      name: `${eel}/${index}`,
      sees: [follows || "diver"],
      seed: eel,
      memoryBytes: 2 ** 17,
      properties: {
        follows,
        position: { x: 12 * (eel - 1), y: 5 + 3 * eel, z: 0.6 * index - 10 },
        scale: { x: girth, y: girth, z: 1 },
        color: { r, g, b, a: 1 },
      },
    });
  };
  const eels = await Promise.all(
    HUES.map((_, eel) => Promise.all(Array.from({ length: RINGS }, (_, index) => spawnRing(eel, index)))),
  );

  const showDiver = async () => {
    const { x, y, z } = runtime.view.position;
    await guests.setObject("diver", { position: { x, y, z } });
    setTimeout(showDiver, DIVER_MS);
  };
  void showDiver();
  return { guests, eels };
}

const lump = (width: number, height: number, length: number) =>
  new SphereGeometry(1, 14, 10).scale(width, height, length);

function ring() {
  return mergeGeometries([lump(0.4, 0.52, 0.85), lump(0.04, 1, 0.7).translate(0, 0.08, 0.1)]);
}

function head() {
  const eyes = [-1, 1].map((side) => lump(0.13, 0.13, 0.13).translate(0.36 * side, 0.2, -0.75));
  const fins = [-1, 1].map((side) =>
    lump(0.7, 0.04, 0.3)
      .translate(0.8 * side, -0.1, 0)
      .rotateY(-0.5 * side),
  );
  return mergeGeometries([lump(0.45, 0.5, 1.3).translate(0, 0, -0.2), ...eyes, ...fins]);
}

/** Dark, with a lit fin and rim, and as bright all over as the guest's first float says. */
function skin() {
  const material = new MeshStandardNodeMaterial({ color: 0x1c2a38, roughness: 0.35 });
  const rim = normalView.dot(positionViewDirection).abs().oneMinus().pow(3);
  const fin = smoothstep(0.55, 1.05, positionGeometry.xy.length());
  material.emissiveNode = entity.color.mul(
    rim.mul(0.35).add(fin.mul(1.3)).add(entity.data.x.mul(1.6)).add(0.05),
  );
  return material;
}
