/** A press that moves further than this many pixels is a drag of the camera. A finger wanders more. */
const [MOUSE_SLACK, FINGER_SLACK] = [5, 12];

export function onClick(canvas: HTMLCanvasElement, listener: (event: MouseEvent) => void): void {
  let press = { x: 0, y: 0, slack: 0 };
  canvas.addEventListener("pointerdown", ({ x, y, pointerType }) => {
    press = { x, y, slack: pointerType === "touch" ? FINGER_SLACK : MOUSE_SLACK };
  });
  canvas.addEventListener("click", (event) => {
    if (Math.hypot(event.x - press.x, event.y - press.y) <= press.slack) listener(event);
  });
}
