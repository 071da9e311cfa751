// The shape of the sidecar. public/nav-sidecar.schema.json is generated from it.

import * as z from "zod";
import { MAX_NAME_LENGTH } from "../../shared/nav/file-fields.ts";
import { MAX_LINKS, MAX_ROUTE_GROUPS } from "../../shared/nav/nav-contents.ts";

export const SIDECAR_VERSION = 1;
const MAX_AREA_OVERRIDES = 65_536;
const MAX_STARTS = 65_536;

const name = z.string().trim().normalize().min(1).max(MAX_NAME_LENGTH);
const linkId = z.int().min(1).max(0xffff_ffff);
const point = z.tuple([z.number(), z.number(), z.number()]);
const bounds = z
  .strictObject({ min: point, max: point })
  .describe("A box, in metres. It must hold the floor.");

const agent = z.strictObject({
  height: z.number().positive().default(1.8).describe("The headroom that it needs, in metres."),
  radius: z.number().min(0).default(0.34).describe("How far it stays from walls and edges, in metres."),
  maxClimb: z.number().min(0).default(0.4).describe("The highest step, in metres."),
  maxSlope: z.number().min(0).lt(90).default(45).describe("The steepest slope, in degrees."),
});

const cell = z.strictObject({
  size: z.number().min(0.001).max(100).default(0.15).describe("The width of a voxel, in metres."),
  height: z.number().min(0.001).max(100).default(0.1).describe("The height of a voxel, in metres."),
});

const model = z.strictObject({
  scale: z
    .number()
    .positive()
    .default(1)
    .describe("Metres for each unit of the model: 0.01 for centimetres."),
  up: z.enum(["y", "z"]).default("y").describe("The model's axis that points up."),
  flipFaces: z.boolean().default(false).describe("Turns every face over."),
});

const areaOverride = z.strictObject({
  name: name.describe('Overrides that share a name are one area. All other floor is "ground".'),
  cost: z.number().min(1).max(1e6).optional().describe("What a metre costs here. The default is 1."),
  walkable: z.boolean().default(true).describe("If false, the bounds are an obstacle."),
  bounds: bounds.optional(),
});

const offMeshLink = z.strictObject({
  id: linkId.describe("Paths report the link by this number."),
  start: point,
  end: point,
  bidirectional: z.boolean().default(true).describe("If false, it leads only from start to end."),
  radius: z
    .number()
    .positive()
    .max(100)
    .optional()
    .describe("How far an end may be from the mesh, in metres."),
  area: name.default("ground").describe("The area whose cost it has."),
});

const routeGroup = z.strictObject({
  name,
  enabledByDefault: z.boolean().default(true),
  bounds: bounds.optional(),
  linkIds: z.array(linkId).max(MAX_LINKS).default([]),
});

export const sidecarSchema = z
  .strictObject({
    $schema: z.string().optional(),
    schemaVersion: z.literal(SIDECAR_VERSION).optional(),
    agent: agent.prefault({}),
    cell: cell.prefault({}),
    model: model.prefault({}).describe("Brings the model to metres with Y up, as all else here is."),
    tileSize: z.number().positive().optional().describe("The side of a tile, in metres."),
    minIslandArea: z.number().min(0).optional().describe("Smaller islands are dropped, in square metres."),
    reachableFrom: z
      .array(point)
      .max(MAX_STARTS)
      .default([])
      .describe(
        "Points where agents stand. Floor that cannot be reached from any is dropped. Empty keeps all.",
      ),
    includedNodes: z
      .array(z.string())
      .default([])
      .describe("The objects or groups to bake. Empty means all."),
    areaOverrides: z.array(areaOverride).max(MAX_AREA_OVERRIDES).default([]).describe("Later ones win."),
    offMeshLinks: z.array(offMeshLink).max(MAX_LINKS).default([]).describe("Jumps, ladders and lifts."),
    routeGroups: z
      .array(routeGroup)
      .max(MAX_ROUTE_GROUPS)
      .default([])
      .describe("What a game opens and closes."),
  })
  .meta({ title: "Skein navigation sidecar", description: "Settings for `skein bake`." });

let jsonSchema: z.core.JSONSchema.JSONSchema | undefined;

export function sidecarJsonSchema(): z.core.JSONSchema.JSONSchema {
  jsonSchema ??= z.toJSONSchema(sidecarSchema, { io: "input", target: "draft-7" });
  return jsonSchema;
}
