// The page is touched only when something changes, and the browser runs the animations.

import type { Runtime } from "skein3d";
import { Vector2, type Vector3 } from "three/webgpu";
import { byId, frameFigures, show } from "../shared/text.ts";

export function showHealth(share: number): void {
  byId("health").style.setProperty("--share", `${share}`);
  byId("health").ariaValueNow = `${Math.ceil(100 * share)}`;
  show("health-left", byId("health").ariaValueNow!);
}

export function flashHurt(): void {
  byId("hurt").animate({ opacity: [1, 0] }, 450);
}

export function showCooldown(skill: string, seconds: number): void {
  document.querySelector(`[data-skill=${skill}] i`)!.animate({ scale: ["1 1", "1 0"] }, 1000 * seconds);
}

/** `share` is how much of a wave is left. */
export function showGoal(text: string, share = 0): void {
  show("goal", text);
  byId("wave").style.setProperty("--share", `${share}`);
  byId("wave").hidden = share === 0;
}

export function showScore(slain: number, braziers: number): void {
  show("slain", slain.toLocaleString("en"));
  for (const [index, mark] of [...byId("braziers").children].entries())
    mark.classList.toggle("lit", index < braziers);
}

export function announce(text: string): void {
  show("banner", text);
  byId("banner").animate({ opacity: [0, 1, 1, 1, 0], scale: [0.92, 1.04] }, 3200);
}

/** Resolves when the player takes the offer. */
export function showEnding(title: string, story: string, offer: string): Promise<void> {
  const dialog = byId<HTMLDialogElement>("ending");
  show("ending-title", title);
  show("ending-story", story);
  show("again", offer);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => resolve(), { once: true }));
}

/** An arrow at the screen's edge, while `target` is beyond it. */
export function addCompass(runtime: Runtime, target: Vector3): void {
  const { style } = byId("compass");
  const [point, middle] = [new Vector2(), new Vector2()];
  runtime.on("frame", () => {
    middle.set(runtime.size.width / 2, runtime.size.height / 2);
    const seen = runtime.projectWorldToScreen(target, point)?.sub(middle) ?? point.set(0, 2 * middle.y);
    const beyond = Math.max(Math.abs(seen.x) / middle.x / 0.9, Math.abs(seen.y) / middle.y / 0.7);
    style.opacity = beyond > 1.2 ? "1" : "0";
    if (beyond > 1)
      style.transform = `translate(${seen.x / beyond}px, ${seen.y / beyond}px) rotate(${seen.angle()}rad)`;
  });
}

export function addFigures(runtime: Runtime, countGhouls: () => number): void {
  setInterval(() => {
    const { drawing, main } = frameFigures(runtime);
    show("figures", `${countGhouls()} ghouls · ${drawing}\nMain thread: ${main}`);
  }, 500);
}
