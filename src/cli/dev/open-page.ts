import open from "open";
import { printProgress } from "../output.ts";

/** Opens the user's browser, or says where to point one. Never fails. */
export async function openPage(url: string): Promise<void> {
  const askUser = () => printProgress(`No browser could be opened from here. Open ${url} in one.`);
  const { DISPLAY, WAYLAND_DISPLAY, WSL_DISTRO_NAME, BROWSER } = process.env;
  // With no display, xdg-open would start a text browser in this terminal.
  if (process.platform === "linux" && !(DISPLAY || WAYLAND_DISPLAY || WSL_DISTRO_NAME || BROWSER))
    return askUser();
  try {
    const opener = await open(url);
    opener.on("error", askUser).on("exit", (code) => code === 0 || askUser());
  } catch {
    askUser();
  }
}
