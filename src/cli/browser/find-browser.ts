import { homedir } from "node:os";
import { join } from "node:path";
import { findOnPath, isProgram } from "../../server/programs.ts";
import { SkeinError } from "../../shared/errors.ts";

const COMMAND_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"];

/** The path of an installed Chrome or Chromium. `SKEIN_BROWSER` overrides the search. */
export async function findBrowser(): Promise<string> {
  const chosen = process.env.SKEIN_BROWSER;
  if (chosen) {
    const path = isProgram(chosen) ? chosen : findOnPath(chosen);
    if (path) return path;
    throw new SkeinError(
      "no-browser",
      `SKEIN_BROWSER is "${chosen}", which is not a program.`,
      "Set it to the path of Chrome or Chromium, or unset it.",
    );
  }

  const installed = COMMAND_NAMES.map(findOnPath).find(Boolean) ?? usualPlaces().find(isProgram);
  if (installed) return installed;

  const downloaded = (await import("playwright-core")).chromium.executablePath();
  if (isProgram(downloaded)) return downloaded;
  throw new SkeinError(
    "no-browser",
    "Neither Chrome nor Chromium was found.",
    "Install one (`sudo apt install chromium`, `brew install --cask google-chrome`, " +
      "`winget install Google.Chrome` or `npx playwright-core install chromium`), " +
      "or set SKEIN_BROWSER to its path.",
  );
}

function usualPlaces(): string[] {
  if (process.platform === "darwin") {
    return ["/Applications", join(homedir(), "Applications")].flatMap((folder) =>
      ["Google Chrome", "Chromium"].map((name) => join(folder, `${name}.app/Contents/MacOS`, name)),
    );
  }
  if (process.platform === "win32") {
    const programs = ["Google/Chrome/Application/chrome.exe", "Chromium/Application/chrome.exe"];
    return ["PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA"].flatMap((variable) => {
      const folder = process.env[variable];
      return folder ? programs.map((program) => join(folder, program)) : [];
    });
  }
  return [
    "/opt/google/chrome/chrome",
    "/usr/bin/chromium",
    "/usr/bin/chromium-browser",
    "/snap/bin/chromium",
  ];
}
