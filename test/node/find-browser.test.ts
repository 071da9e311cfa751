import { chmodSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { findBrowser } from "../../src/cli/browser/find-browser.ts";
import { chooseGpu } from "../../src/cli/browser/launch.ts";
import { temporaryFolder } from "./support/processes.ts";

afterEach(() => void vi.unstubAllEnvs());

test("SKEIN_BROWSER comes before the PATH, and must name a program", async () => {
  const folder = temporaryFolder({ chromium: "not executable", "google-chrome": "" });
  chmodSync(join(folder, "google-chrome"), 0o755);
  vi.stubEnv("PATH", folder).stubEnv("SKEIN_BROWSER", "");
  expect(await findBrowser()).toBe(join(folder, "google-chrome"));
  vi.stubEnv("SKEIN_BROWSER", process.execPath);
  expect(await findBrowser()).toBe(process.execPath);
  vi.stubEnv("SKEIN_BROWSER", folder);
  await expect(findBrowser()).rejects.toMatchObject({ code: "no-browser" });
});

test("SKEIN_GPU overrides the caller's choice", () => {
  vi.stubEnv("SKEIN_GPU", "hardware");
  expect(chooseGpu("software")).toBe("hardware");
  vi.stubEnv("SKEIN_GPU", "fast");
  expect(() => chooseGpu()).toThrow("auto, software or hardware");
});
