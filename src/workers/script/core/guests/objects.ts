// The nodes that a guest can reach: its own, and those that it was given. Each is the game's own record of properties.

import { reasonOf } from "../../../../shared/errors.ts";
import type {
  GuestNode,
  GuestProperties,
  GuestValue,
  HostFunction,
} from "../../../../shared/guests/terms.ts";
import { quote } from "../../../../shared/wording.ts";
import { damagedSnapshot, Trap } from "../riscv/index.ts";
import { type Scope, toHost, toVariant } from "./convert.ts";
import type { Exchange } from "./exchange.ts";
import { MOST_HELD } from "./handles.ts";
import {
  allowance,
  asFloat,
  asInt,
  asText,
  asTuple,
  badCall,
  COLOR,
  FLOAT,
  isList,
  isTextType,
  isTuple,
  type Meter,
  QUATERNION,
  tuple,
  typeOf,
  UNMETERED,
  type Variant,
  VECTOR3,
  wrongType,
} from "./variant.ts";
import { fromEuler, lengthOf, normalized, toEuler } from "./vectors.ts";

/** A record that a local guest can reach by `get_node`. */
export interface GrantedObject {
  /** Undefined while the object does not exist. */
  readonly properties: GuestProperties | undefined;
  /** Lets the guest set its properties too. */
  readonly writable?: boolean | undefined;
}

export interface Grants {
  /** By the path that `get_node` takes. */
  objects?: Readonly<Record<string, GrantedObject>> | undefined;
  /** Methods of the guest's own node. They must not call the same guest. */
  functions?: Readonly<Record<string, HostFunction>> | undefined;
  messages?: readonly string[] | undefined;
  onMessage?: ((name: string, values: GuestValue[]) => void) | undefined;
}

/** Smaller ids could be taken for handles. */
export const OWN_ID = 65536;
const ALIASES = new Map([
  ["global_position", "position"],
  ["global_rotation", "rotation"],
  ["modulate", "color"],
]);
const POSE_TYPES = new Map([
  ["position", VECTOR3],
  ["quaternion", QUATERNION],
  ["scale", VECTOR3],
  ["color", COLOR],
  ["data", VECTOR3],
]);

export function restingNode(): GuestNode {
  return {
    position: { x: 0, y: 0, z: 0 },
    quaternion: { x: 0, y: 0, z: 0, w: 1 },
    scale: { x: 1, y: 1, z: 1 },
    color: { r: 1, g: 1, b: 1, a: 1 },
    data: { x: 0, y: 0, z: 0 },
  };
}

/** Defined and not assigned, so that `__proto__` is a name like any other. */
export function assignAll(
  properties: GuestProperties,
  entries: Iterable<readonly [string, GuestValue]>,
): void {
  for (const [name, value] of entries)
    Object.defineProperty(properties, name, { value, writable: true, enumerable: true, configurable: true });
}

/** What an entity is drawn with must be finite, and a rotation of length 1. Other properties pass. */
function checkPose(name: string, value: Variant): Variant {
  const type = POSE_TYPES.get(name);
  if (type === undefined) return value;
  const { parts } = asTuple(value, type);
  const length = type === QUATERNION ? lengthOf(parts) : 1;
  if (!parts.every(Number.isFinite) || length === 0) throw badCall(`set a ${name} of (${parts.join(", ")})`);
  return Math.abs(length - 1) > 1e-6 ? tuple(type, normalized(parts)) : { type, parts };
}

export class Objects implements Scope {
  private readonly names: string[];
  private readonly granted: GrantedObject[];

  constructor(
    private readonly guest: Exchange,
    node: GuestNode,
    private readonly grants: Grants,
  ) {
    this.names = [".", ...Object.keys(grants.objects ?? {})];
    this.granted = [{ properties: node, writable: true }, ...Object.values(grants.objects ?? {})];
  }

  spend(bytes: number): void {
    this.guest.handles.spend(bytes);
  }

  idOf(path: string): number | undefined {
    const id = this.indexOf(path);
    return id && this.granted[id - OWN_ID]!.properties && id;
  }

  nameOf(id: number): string {
    const name = this.names[id - OWN_ID];
    if (name !== undefined) return name;
    throw badCall(id === 0 ? "used a null object" : `used object ${id}, which it was not given`);
  }

  get(id: number, given: string): Variant {
    const [properties, name] = [this.propertiesOf(id), ALIASES.get(given) ?? given];
    if (Object.hasOwn(properties, name))
      return this.fromHost(`the property ${quote(name)}`, () => this.toVariant(name, properties[name]!));
    if (name === "name") return this.nameOf(id);
    if (name === "rotation" && properties.quaternion)
      return tuple(VECTOR3, toEuler(asTuple(this.get(id, "quaternion"), QUATERNION).parts));
    throw this.lacks(id, "property", name);
  }

  set(id: number, given: string, value: Variant): void {
    const [properties, name] = [this.propertiesOf(id), ALIASES.get(given) ?? given];
    if (!this.granted[id - OWN_ID]!.writable)
      throw badCall(`set ${quote(name)} of ${quote(this.nameOf(id))}, which it may only read`);
    if (Object.hasOwn(properties, name)) properties[name] = this.toProperty(name, value, properties[name]!);
    else if (name === "rotation" && properties.quaternion)
      this.set(id, "quaternion", tuple(QUATERNION, fromEuler(asTuple(value, VECTOR3).parts)));
    else throw this.lacks(id, "property", name);
  }

  call(id: number, method: string, values: Variant[]): Variant {
    const { functions = {}, messages, onMessage } = this.grants;
    if (id === OWN_ID && Object.hasOwn(functions, method)) {
      const given = values.map((value) => toHost(value, this));
      return this.fromHost(`the function ${quote(method)}`, () =>
        toVariant(functions[method]!(...given) as GuestValue, this),
      );
    }
    if (id === OWN_ID && messages?.includes(method)) {
      const { handles, machine } = this.guest;
      const given = values.map((value) => toHost(value, this));
      machine.countOutput(handles.endExchange());
      onMessage?.(method, given);
      return null;
    }
    if (method === "is_binary_translated") return false;
    const [, verb, suffix] = /^(get|set)(?:_(.+))?$/.exec(method) ?? [];
    if (verb === undefined) throw this.lacks(id, "method", method);
    const name = suffix ?? asText(values.shift() ?? null);
    if (verb === "get") return this.get(id, name);
    this.set(id, name, values[0] ?? null);
    return null;
  }

  /** The game's value as a property of the guest's own: checked, copied, and just as a snapshot gives it back. */
  adopt(given: string, value: GuestValue): [name: string, value: GuestValue] {
    const name = ALIASES.get(given) ?? given;
    if (name !== "rotation") return [name, this.fromSaved(name, this.forSaving(name, value), UNMETERED)];
    const angles = asTuple(toVariant(value, this.within(UNMETERED), VECTOR3), VECTOR3).parts;
    return ["quaternion", this.fromSaved("quaternion", tuple(QUATERNION, fromEuler(angles)), UNMETERED)];
  }

  /** It costs the guest nothing: being saved must not change it. */
  forSaving(name: string, value: GuestValue): Variant {
    return this.toVariant(name, value, this.within(UNMETERED));
  }

  revive(saved: readonly [string, Variant][]): [string, GuestValue][] {
    const meter = allowance(4 * MOST_HELD);
    try {
      return saved.map(([name, value]) => [name, this.fromSaved(name, value, meter)]);
    } catch {
      throw damagedSnapshot();
    }
  }

  private fromSaved(name: string, value: Variant, meter: Meter): GuestValue {
    return typeof value === "bigint" && !POSE_TYPES.has(name)
      ? value
      : toHost(checkPose(name, value), this.within(meter));
  }

  private within(meter: Meter): Scope {
    return {
      isProperty: true,
      spend: (bytes) => meter.spend(bytes),
      idOf: (path) => this.indexOf(path),
      nameOf: (id) => this.nameOf(id),
    };
  }

  private indexOf(path: string): number | undefined {
    if (path === ".") return OWN_ID;
    const index = this.names.indexOf(path.replace(/^(\.\.?\/|\/root\/|%)/, ""));
    return index < 0 ? undefined : OWN_ID + index;
  }

  private toVariant(name: string, value: GuestValue, scope: Scope = this): Variant {
    return toVariant(value, scope, POSE_TYPES.get(name) ?? (typeof value === "number" ? FLOAT : undefined));
  }

  /** Traps unless `value` can take the place of `old`. */
  private toProperty(name: string, value: Variant, old: GuestValue): GuestValue {
    if (POSE_TYPES.has(name)) return toHost(checkPose(name, value), this);
    if (typeof old === "number") return asFloat(value);
    if (typeof old === "bigint") return asInt(value);
    const was = this.fromHost(`the property ${quote(name)}`, () => this.toVariant(name, old));
    if (isTuple(was)) return toHost(asTuple(value, was.type), this);
    const fits =
      was === null ||
      typeOf(was) === typeOf(value) ||
      (isList(was) && isList(value)) ||
      [was, value].map(typeOf).every(isTextType);
    if (!fits) return wrongType(value, typeOf(was));
    // There and back once more, so that it is just as a snapshot gives it back.
    const copy = this.fromHost(`the property ${quote(name)}`, () =>
      this.forSaving(name, toHost(value, this.within(this))),
    );
    return this.fromSaved(name, copy, UNMETERED);
  }

  private propertiesOf(id: number): GuestProperties {
    const name = this.nameOf(id);
    const { properties } = this.granted[id - OWN_ID]!;
    if (properties) return properties;
    throw badCall(`used ${quote(name)}, which is gone`);
  }

  /** The game's own mistake stops the guest that ran into it, and no more. */
  private fromHost(what: string, work: () => Variant): Variant {
    try {
      return work();
    } catch (error) {
      if (error instanceof Trap) throw error;
      throw badCall(`used ${what}, which failed (${reasonOf(error)})`);
    }
  }

  private lacks(id: number, kind: string, name: string): Trap {
    const owner = this.nameOf(id) === "." ? "its node" : quote(this.nameOf(id));
    return badCall(`used the ${kind} ${quote(name)} of ${owner}, which needs Godot or was not granted`);
  }
}
