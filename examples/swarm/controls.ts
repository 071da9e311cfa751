import { Vector3 } from "three/webgpu";
import { axis } from "../shared/keys.ts";

const DEAD_ZONE = 0.15;
const [LEFT_TRIGGER, RIGHT_TRIGGER] = [6, 7];

/** Keyboard, gamepad and touch, as one wish: x is right, y is up and -z is ahead. */
export class Controls {
  private readonly stick = new Vector3();
  private lift = 0;
  private hasGamepad = false;

  constructor() {
    addEventListener("gamepadconnected", () => {
      this.hasGamepad = true;
    });
    this.addButton("#rise", 1);
    this.addButton("#sink", -1);
    this.addStick(document.querySelector("#stick")!);
  }

  read(out: Vector3): Vector3 {
    out.copy(this.stick);
    out.x += axis("KeyA", "KeyD");
    out.y += axis("KeyQ", "KeyE") + this.lift;
    out.z += axis("KeyW", "KeyS");
    const pad = this.hasGamepad ? navigator.getGamepads().find(Boolean) : undefined;
    if (pad) {
      out.x += pastDeadZone(pad.axes[0]);
      out.y +=
        pastDeadZone(pad.buttons[RIGHT_TRIGGER]?.value) - pastDeadZone(pad.buttons[LEFT_TRIGGER]?.value);
      out.z += pastDeadZone(pad.axes[1]);
    }
    return out.clampLength(0, 1);
  }

  private addButton(selector: string, lift: number): void {
    const button = document.querySelector<HTMLElement>(selector)!;
    button.onpointerdown = () => (this.lift = lift);
    button.onpointerup = button.onpointerleave = () => (this.lift = 0);
  }

  private addStick(pad: HTMLElement): void {
    const tilt = (x: number, z: number) => {
      this.stick.set(x, 0, z).clampLength(0, 1);
      pad.style.setProperty("--knob", `${50 + 30 * this.stick.x}% ${50 + 30 * this.stick.z}%`);
    };
    pad.onpointerdown = pad.onpointermove = ({ type, pointerId, offsetX, offsetY }) => {
      if (type === "pointerdown") pad.setPointerCapture(pointerId);
      if (!pad.hasPointerCapture(pointerId)) return;
      tilt((2 * offsetX) / pad.clientWidth - 1, (2 * offsetY) / pad.clientHeight - 1);
    };
    pad.onpointerup = pad.onpointercancel = () => tilt(0, 0);
  }
}

function pastDeadZone(value = 0): number {
  return Math.abs(value) < DEAD_ZONE ? 0 : value;
}
