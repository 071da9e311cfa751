// Public models from real exporters. They are not in the repository, and the figures were worked out without three.js.

import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Box3, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { read, refusalOf, serve } from "./support/models.js";

const FOLDER = process.env.SKEIN_SAMPLES ?? "../shared/samples";
const OLD = "maya_cube_6100_binary.fbx";
const FOX = [576, [25.19, 79.03, 154.7], ["Survey", "Walk", "Run"]];
const SAUSAGE = [44, [0.01, 0.03332, 0.01], ["wiggle", "spin", "deform"]];
const CENTIMETRE_CUBE = [12, [0.01, 0.01, 0.01]];
const EXPECTED = {
  "AlphaBlendModeTest.glb": [61, [8.6, 2.4, 1.3]],
  "Box With Spaces.gltf": [12, [2, 2, 2]],
  "BoxInterleaved.glb": [12, [1, 1, 1]],
  "BoxVertexColors.glb": [12, [1, 1, 1]],
  "Fox.glb": FOX,
  "Fox.gltf": FOX,
  "MultiUVTest.glb": [12, [2, 2, 2]],
  "RiggedSimple.glb": [188, [2, 9.15, 2], ["animation_0"]],
  "SimpleMeshes.gltf": [2, [2, 1, 0]],
  "SimpleSparseAccessor.gltf": [12, [6, 4, 0]],
  "TextureCoordinateTest.gltf": [10, [2.4, 2.4, 0.0526]],
  "TriangleWithoutIndices.gltf": [1, [1, 1, 0]],
  "TwoSidedPlane.gltf": [2, [2, 0, 2]],
  "Unicode❤♻Test.gltf": [2, [1, 1, 0]],
  "blender_282_suzanne_7400_binary.fbx": [968, [2.734, 1.969, 1.703]],
  "blender_293_embedded_textures_7400_binary.fbx": [12, [2, 2, 2]],
  "blender_340_y_up_7400_binary.fbx": [26, [2, 4, 2]],
  "blender_340_z_up_7400_binary.fbx": [26, [2, 4, 2]],
  "max_geometry_transform_7700_ascii.fbx": [24, [1.016, 1.016, 1.016]],
  "max_geometry_transform_instances_7700_binary.fbx": [48, [2.54, 1.27, 2.54]],
  "maya_cube_7500_ascii.fbx": CENTIMETRE_CUBE,
  "maya_cube_7500_binary.fbx": CENTIMETRE_CUBE,
  "maya_game_sausage_7500_ascii_combined.fbx": SAUSAGE,
  "maya_game_sausage_7500_binary_combined.fbx": SAUSAGE,
  "maya_textured_cube_7500_ascii.fbx": CENTIMETRE_CUBE,
};

describe.skipIf(!existsSync(join(FOLDER, "gltf")))(
  `sample models (skipped unless they are in ${FOLDER})`,
  () => {
    const pathOf = (name) =>
      readdirSync(FOLDER, { recursive: true }).find((path) => path.endsWith(`/${name}`));

    test.for(Object.entries(EXPECTED))("%s", async ([name, [triangles, size, clips = []]]) => {
      const base = new URL(pathOf(name), await serve({ folder: FOLDER })).href;
      const model = await read(readFileSync(join(FOLDER, pathOf(name))), { base });
      expect(model.triangles).toBe(triangles);
      expect(model.clips.map((clip) => clip.name)).toEqual(clips);
      const { scene } = model.instantiate();
      scene.updateMatrixWorld();
      for (const box of [model.bounds, new Box3().setFromObject(scene, true)]) {
        const error = box.getSize(new Vector3()).distanceTo(new Vector3(...size));
        expect(error).toBeLessThan(Math.hypot(...size) / 2000);
      }
    });

    test(OLD, async () => {
      expect(await refusalOf(readFileSync(join(FOLDER, pathOf(OLD))))).toMatch(
        /^unknown-version: x is FBX version 6.1/,
      );
    });
  },
);
