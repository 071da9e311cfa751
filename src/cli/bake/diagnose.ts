// Works out why a level has no floor, or less than its maker meant.

import { SkeinError } from "../../shared/errors.ts";
import type { Triple } from "../../shared/vectors.ts";
import { faceNormal, type Level, sizeOf } from "./level.ts";
import type { Settings } from "./sidecar.ts";
import { describeSize, IF_CENTIMETRES, rounded } from "./wording.ts";

/** A level that bakes is suspect when this much more of it faces another way than up. */
const LOPSIDED = 4;
/** Levels in metres seldom reach both: this width, and this area for the average triangle. */
const VAST = { width: 500, triangleArea: 1000 } as const;

type Finding = [problem: string, fix: string];

export function nothingWalkable(level: Level, settings: Settings): SkeinError {
  const facing = measureFacing(level, settings);
  const [problem, fix] = findTurned(level, facing, settings, 1.5) ?? findCramped(level, facing, settings);
  return new SkeinError("nothing-walkable", `${level.name} has nothing to walk on: ${problem}.`, fix);
}

/** Warnings for a level that did bake, but maybe only the sides of its walls, or a hundred times too large. */
export function suspectLevel(level: Level, settings: Settings): string[] {
  const facing = measureFacing(level, settings);
  const turned = findTurned(level, facing, settings, LOPSIDED);
  if (turned) return [`${level.name} has little to walk on: ${turned[0]}. ${turned[1]}`];
  const size = sizeOf(level.bounds);
  const isVast = Math.max(...size) >= VAST.width && facing.all / level.triangleCount >= VAST.triangleArea;
  return isVast && settings.model.scale === 1
    ? [`${level.name} is ${describeSize(size)}. ${IF_CENTIMETRES}`]
    : [];
}

/** The area that would be floor, for each way that the level might be turned. */
function measureFacing({ corners, triangleCount }: Level, { agent }: Settings) {
  const leastRise = Math.cos((Math.max(agent.maxSlope, 1) * Math.PI) / 180);
  const facing = { up: 0, down: 0, forward: 0, back: 0, all: 0, gentlest: 90 };
  const normal: Triple = [0, 0, 0];
  for (let triangle = 0; triangle < triangleCount; triangle++) {
    faceNormal(corners, triangle, normal);
    const length = Math.hypot(normal[0], normal[1], normal[2]);
    if (length === 0) continue;
    const rise = normal[1] / length;
    facing.all += length / 2;
    if (Math.abs(rise) >= leastRise) facing[rise > 0 ? "up" : "down"] += length / 2;
    if (Math.abs(normal[2]) >= leastRise * length) facing[normal[2] > 0 ? "forward" : "back"] += length / 2;
    facing.gentlest = Math.min(facing.gentlest, (Math.acos(Math.min(1, rise)) * 180) / Math.PI);
  }
  return facing;
}

type Facing = ReturnType<typeof measureFacing>;

function findTurned(
  { bounds }: Level,
  facing: Facing,
  { model }: Settings,
  ratio: number,
): Finding | undefined {
  const [, height, depth] = sizeOf(bounds);
  const isSlope = facing.up === 0 && facing.gentlest < 80 && depth > height / 5;
  if (
    Math.max(facing.forward, facing.back) > ratio * Math.max(facing.up, facing.down) &&
    depth < height &&
    !isSlope
  ) {
    const up = model.up === "y" ? "z" : "y";
    return [
      `its floors stand on edge, so it seems to be ${up.toUpperCase()} up`,
      `Set "model": { "up": "${up}" } in the sidecar${up === "z" ? ", or export it with Y up" : ""}.`,
    ];
  }
  if (facing.down <= ratio * facing.up) return undefined;
  return [
    "its faces point down, so their winding is the wrong way round",
    `Set "model": { "flipFaces": ${!model.flipFaces} } in the sidecar, or flip the normals in the modeller.`,
  ];
}

function findCramped({ bounds }: Level, facing: Facing, settings: Settings): Finding {
  const { agent, cell, areaOverrides } = settings;
  const size = sizeOf(bounds);
  if (facing.all === 0) return ["none of its faces has any area", "Check the export."];
  if (facing.up === 0) {
    return [
      `its gentlest face slopes ${rounded(facing.gentlest, 3)} degrees, and agent.maxSlope is ${agent.maxSlope}`,
      "Raise that, or check that includedNodes has the floor.",
    ];
  }
  if (Math.max(...size) < 1) {
    return [
      `it is only ${describeSize(size)}, too small for an agent of radius ${agent.radius} m`,
      'If centimetres were scaled to metres twice, set "model": { "scale": 100 } in the sidecar, or else shrink the agent.',
    ];
  }
  if (cell.size > agent.radius && cell.size > Math.max(...size) / 8) {
    return [`cells of ${cell.size} m are too coarse for its ${describeSize(size)}`, "Lower cell.size."];
  }
  const units = agent.height >= 20 || agent.radius >= 10 ? " They are in metres, not centimetres." : "";
  const blocked = areaOverrides.some(({ walkable }) => !walkable)
    ? " Check the overrides that are not walkable."
    : "";
  return [
    `the agent is too large. In its ${describeSize(size)}, no floor has room for a radius of ${agent.radius} m ` +
      `and a height of ${agent.height} m, in cells of ${cell.size} m`,
    `Lower agent.radius, agent.height, cell.size or minIslandArea.${units}${blocked}`,
  ];
}
