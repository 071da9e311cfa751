import { WebGLRenderer } from "three";
import * as animation from "../../../src/main/animation/index.ts";
import { showProfiler } from "../../../src/main/profiler/index.ts";
import * as scene from "../../../src/main/scene/index.ts";
import * as xr from "../../../src/main/xr/index.ts";
import "./existing-app.js";
import "./features.js";

Object.assign(globalThis, animation, scene, xr, { showProfiler, WebGLRenderer });
