// Calls that reach nodes, and those that only Godot could answer.

import { quote } from "../../../../../shared/wording.ts";
import type { Exchange } from "../exchange.ts";
import { OWN_ID } from "../objects.ts";
import {
  asFloat,
  asTuple,
  badCall,
  isObject,
  OBJECT,
  textIn,
  tuple,
  VECTOR2,
  VECTOR3,
  wrongType,
} from "../variant.ts";
import { type HostCall, type HostCalls, unknownOperation } from "./host.ts";
import { MOST_ARGUMENTS } from "./values.ts";

/** By half the number of the operation. Even ones get, and odd ones set. */
const NODE_PROPERTIES = ["position", "rotation", "scale", undefined, "quaternion"];

/** From 1. With 0, the guest names the class. */
const NODE_CLASSES = ["Node", "Node2D", "Node3D"];

/** A small id is the handle of a Variant that holds the object. */
function objectIn(guest: Exchange, register: number): number {
  const id = guest.address(register);
  if (id >= OWN_ID || id === 0) return id;
  const value = guest.held(register);
  return isObject(value) ? value.id : wrongType(value, OBJECT);
}

const useNode3d: HostCall = (guest, { objects }) => {
  const [operation, id] = [guest.int(0), guest.address(1)];
  const name = NODE_PROPERTIES[operation >> 1];
  if (!name) throw unknownOperation("Node3D", operation);
  if (operation % 2 === 0) guest.put(2, objects.get(id, name));
  else objects.set(id, name, guest.variant(2));
};

/** A node in two dimensions lies in the plane of x and y, and turns about z. */
const useNode2d: HostCall = (guest, { objects }) => {
  const [operation, id] = [guest.int(0), guest.address(1)];
  if (operation < 0 || operation > 5) throw unknownOperation("Node2D", operation);
  const name = NODE_PROPERTIES[operation >> 1]!;
  const [x = 0, y = 0, z = 0] = asTuple(objects.get(id, name), VECTOR3).parts;
  if (operation % 2 === 0) return guest.put(2, name === "rotation" ? z : tuple(VECTOR2, [x, y]));
  const value = guest.variant(2);
  objects.set(
    id,
    name,
    tuple(VECTOR3, name === "rotation" ? [x, y, asFloat(value)] : [...asTuple(value, VECTOR2).parts, z]),
  );
};

const needsGodot =
  (what: (guest: Exchange) => string): HostCall =>
  (guest) => {
    throw badCall(`made call ${guest.int(7)}, ${what(guest)}, which needs Godot`);
  };
const operationOf = (name: string, register: number) =>
  needsGodot((guest) => `operation ${guest.int(register)} of ${name}`);

export const NODE_CALLS: HostCalls = {
  506: function callObject(guest, { objects }) {
    const result = objects.call(guest.address(0), guest.text(1), guest.variants(5, MOST_ARGUMENTS));
    if (guest.address(4) !== 0 && (guest.int(3) & 0xff) === 0) guest.put(4, result);
  },
  507: function getNode(guest, { objects }) {
    const [from, path] = [guest.address(0), guest.text(1)];
    guest.give(objects.idOf(path === "." && from !== 0 ? objects.nameOf(from) : path) ?? 0);
  },
  509: useNode2d,
  510: useNode3d,
  545: (guest, { objects }) => guest.put(3, objects.get(objectIn(guest, 0), guest.text(1))),
  546: (guest, { objects }) => objects.set(objectIn(guest, 0), guest.text(1), guest.variant(3)),

  504: needsGodot((guest) => `for the singleton ${quote(guest.text(0))}`),
  505: operationOf("Object (reflection and signals)", 0),
  508: operationOf("Node (the scene tree)", 0),
  530: needsGodot(() => "to start a Timer"),
  531: needsGodot(() => "to stop a Timer"),
  532: needsGodot((guest) => `to create a ${NODE_CLASSES[guest.int(0) - 1] ?? quote(guest.text(1))}`),
  538: needsGodot(() => "to create a Callable"),
  539: needsGodot(
    (guest) => `to load ${quote(guest.int(1) === -1 ? textIn(guest.variant(0)) : guest.text(0))}`,
  ),
  540: operationOf("Transform2D", 1),
  541: operationOf("Transform3D", 1),
  542: operationOf("Basis", 1),
  543: operationOf("Vector2", 0),
  544: operationOf("Quaternion", 1),
};
