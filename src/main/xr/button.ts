import { element } from "../dom.ts";
import type { Xr, XrState } from "./xr.ts";

const LABELS: Record<XrState, string> = {
  checking: "Enter VR",
  unavailable: "No VR",
  ready: "Enter VR",
  switching: "One moment",
  presenting: "Leave VR",
};

/** A button that follows `xr`. It has no style, so that it takes the page's. */
export function createButton(xr: Xr): HTMLButtonElement {
  const button = element("button", "");
  button.type = "button";
  // The runtime has reported a failure already.
  button.onclick = () => void (xr.state === "presenting" ? xr.leave() : xr.enter()).catch(() => {});
  const show = () => {
    const { state, obstacle } = xr;
    button.textContent = obstacle === null ? LABELS[state] : `${LABELS[state]}. ${obstacle.problem}`;
    button.title = obstacle?.fix ?? "";
    button.disabled = state !== "ready" && state !== "presenting";
    button.dataset.state = state;
  };
  xr.on("state", show);
  show();
  return button;
}
