import { existsSync, readdirSync } from "node:fs";
import type { Browser, LaunchOptions } from "playwright-core";
import { messageOf, SkeinError } from "../../shared/errors.ts";
import { findBrowser } from "./find-browser.ts";

type Gpu = "software" | "hardware";
type GpuChoice = Gpu | "auto";

const UNUSED_FEATURES = [
  // Even headless, each window would load its address bar's pop-ups, in a process that costs more than the tab.
  "WebUIOmniboxPopup",
  "WebUIOmniboxAimPopup",
  "WebUIOmniboxFullPopup",
  "SpareRendererForSitePerProcess",
  // This list replaces Playwright's, so it repeats those that reach for the network or upset automation.
  "AimEnabled",
  "AvoidCorsURLLoaderRestartOnRedirect",
  "AvoidUnnecessaryBeforeUnloadCheckSync",
  "DestroyProfileOnBrowserClose",
  "HttpsFirstBalancedModeAutoEnable",
  "HttpsUpgrades",
  "LensOverlay",
  "MediaRouter",
  "NetworkTimeServiceQuerying",
  "OptimizationHints",
  "PaintHolding",
  "PreconnectToSearch",
  "TcpPortRandomizationWin",
  "Translate",
];
const QUIET_ARGS = [
  `--disable-features=${UNUSED_FEATURES}`,
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];
const SOFTWARE_ARGS = [
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-angle=swiftshader",
  "--use-webgpu-adapter=swiftshader",
];
const HARDWARE_ARGS = ["--ignore-gpu-blocklist", "--enable-gpu"];
/** Elsewhere Chrome's own choice, Metal or Direct3D, is the right one. */
const LINUX_HARDWARE_ARGS = ["--enable-features=Vulkan", "--use-angle=vulkan", "--disable-vulkan-surface"];

/** The flags with which headless Chromium draws WebGPU and WebGL 2, and stays off the network. */
export function browserArgs(gpu: Gpu): string[] {
  const hardwareArgs = [...HARDWARE_ARGS, ...(process.platform === "linux" ? LINUX_HARDWARE_ARGS : [])];
  return [...QUIET_ARGS, "--enable-unsafe-webgpu", ...(gpu === "software" ? SOFTWARE_ARGS : hardwareArgs)];
}

/** Settles `auto`. `SKEIN_GPU` overrides the choice. */
export function chooseGpu(choice: GpuChoice = "auto"): Gpu {
  const wanted = process.env.SKEIN_GPU || choice;
  if (wanted === "software" || wanted === "hardware") return wanted;
  if (wanted === "auto") return gpuSeemsPresent() ? "hardware" : "software";
  throw new SkeinError("bad-argument", `SKEIN_GPU is "${wanted}".`, "Use auto, software or hardware.");
}

interface BrowserOptions extends LaunchOptions {
  gpu?: GpuChoice;
}

/** Starts an installed Chrome or Chromium, headless. Other options go to Playwright. */
export async function launchBrowser({ gpu, args = [], ...options }: BrowserOptions = {}): Promise<Browser> {
  const allArgs = [...browserArgs(chooseGpu(gpu)), ...args];
  const executablePath = await findBrowser();
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath, args: allArgs, ...options }).catch((cause: unknown) => {
    throw new SkeinError(
      "no-browser",
      `The browser ${executablePath} did not start (${messageOf(cause).split("\n")[0]}).`,
      "Check that it runs by itself, or set SKEIN_BROWSER to another Chrome or Chromium.",
      { cause },
    );
  });
}

/** For a command that heeds signals itself, and closes the browser when it is ready to. */
export function launchForCommand(): Promise<Browser> {
  return launchBrowser({ handleSIGINT: false, handleSIGTERM: false, handleSIGHUP: false });
}

function gpuSeemsPresent(): boolean {
  if (process.platform !== "linux" || existsSync("/dev/nvidiactl")) return true;
  return existsSync("/dev/dri") && readdirSync("/dev/dri").some((name) => name.startsWith("renderD"));
}
