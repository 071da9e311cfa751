// The variables that the docs' code uses without declaring them. A name means one thing on every page.

import type * as Skein from "skein3d";
import type { AnimatedAppearance } from "skein3d/animation";
import type { ChannelContext } from "skein3d/channel/worker";
import type * as Lockstep from "skein3d/lockstep";
import type * as Models from "skein3d/models";
import type * as Nav from "skein3d/nav";
import type * as Net from "skein3d/net";
import type * as Physics from "skein3d/physics";
import type * as Planner from "skein3d/planner";
import type * as THREE from "three/webgpu";

declare global {
  // The page
  const canvas: HTMLCanvasElement;
  const runtime: Skein.Runtime;
  const url: string;
  const token: string;
  const bytes: Uint8Array;
  const text: string;
  const worker: () => Worker;
  const isKeyDown: boolean;
  const controls: { update(seconds: number): void };
  function nextFrame(): Promise<void>;
  function fly(): void;
  function use(...values: unknown[]): void;

  // three.js
  const renderer: THREE.WebGPURenderer;
  const scene: THREE.Scene;
  const camera: THREE.PerspectiveCamera;
  const BoxGeometry: typeof THREE.BoxGeometry;
  const geometry: THREE.BufferGeometry;
  const detailed: THREE.BufferGeometry;
  const plain: THREE.BufferGeometry;
  const speck: THREE.BufferGeometry;
  const material: THREE.Material;
  const unlit: THREE.Material;
  const hero: THREE.Object3D;
  const crate: THREE.Object3D;
  const sword: THREE.Object3D;
  const ground: THREE.Plane;
  const eye: THREE.Vector3;
  const target: THREE.Vector3;
  const direction: THREE.Vector3;
  const clicked: THREE.Vector3;
  function walkTo(place: THREE.Vector3 | null): void;

  // Models and animation
  const model: Models.Model;
  const copy: Models.ModelInstance;
  const clips: AnimatedAppearance["clips"];

  // Zones and channels
  const zone: Net.Zone;
  const writer: ChannelContext["writer"];
  const now: ChannelContext["now"];
  const slot: number;
  function signIn(name: string): Promise<string>;

  // Physics and lockstep
  const physics: Physics.Physics;
  const world: Physics.PhysicsWorld<"remote">;
  const character: Physics.Body;
  const post: Physics.Body;
  const gate: Physics.Body;
  const game: Lockstep.Simulation;

  // Navigation
  const mesh: Nav.NavMesh;
  const crowd: Nav.Crowd;
  const agent: number;
  const horde: number[];
  const heroAgent: Nav.CharacterAgent;
  const path: Nav.Path;
  const ends: Float32Array;
  function strike(agent: number): void;

  // Scripts
  interface Guard {
    navAgent: Nav.CharacterAgent;
    pickUp(item: string): boolean;
  }
  const guard: Guard;
  const guards: Guard[];
  const key: string;
  const places: Record<string, Skein.VectorLike>;
  const door: { isLocked: boolean; unlock(): void; open(): void };
  const domain: Planner.PlanDomain;
  const problem: string;
  const state: Planner.PlanState;
  const terrain: { heightAt(x: number, z: number): number };
  function think(guards: Guard[]): void;
}
