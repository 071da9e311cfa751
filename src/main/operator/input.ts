interface OperatorActions {
  turn(quarters: number): void;
  zoom(direction: number): void;
  pan(right: number, forward: number): void;
  /** In CSS pixels. */
  drag(right: number, down: number): void;
  click(x: number, y: number): void;
  inspect(): void;
  follow(): void;
  survey(): void;
  switchProjection(): void;
}

/** A press that moves less than this many pixels is a click. */
const CLICK_SLOP = 5;
/** About one notch of a wheel. A touchpad sends many small deltas, which add up to one step. */
const WHEEL_STEP = 50;
/** Two fingers zoom a step each time the gap between them changes by this many pixels. */
const PINCH_STEP = 24;

export function bindInput(canvas: HTMLCanvasElement, actions: OperatorActions, signal: AbortSignal): void {
  bindKeys(canvas, actions, signal);
  bindPointer(canvas, actions, signal);
}

function bindKeys(canvas: HTMLCanvasElement, actions: OperatorActions, signal: AbortSignal): void {
  const held = new Set<string>();
  const axis = (plus: string, minus: string) => Number(held.has(plus)) - Number(held.has(minus));
  const updatePan = () => actions.pan(axis("KeyD", "KeyA"), axis("KeyW", "KeyS"));
  const commands: Record<string, () => void> = {
    KeyQ: () => actions.turn(-1),
    KeyE: () => actions.turn(1),
    KeyI: actions.inspect,
    KeyF: actions.follow,
    Escape: actions.survey,
    Equal: () => actions.zoom(-1),
    Minus: () => actions.zoom(1),
  };

  const onKeyDown = (event: KeyboardEvent) => {
    if (event.ctrlKey || event.metaKey || event.altKey || isTyping(event.target)) return;
    if (event.code === "Tab") {
      // Elsewhere, and with Shift, Tab still moves the focus, so that a keyboard is never trapped.
      if (event.shiftKey || (event.target !== canvas && event.target !== document.body)) return;
      event.preventDefault();
      if (!event.repeat) actions.switchProjection();
    } else if (!event.repeat) commands[event.code]?.();
    held.add(event.code);
    updatePan();
  };
  const onRelease = (event: Event) => {
    if (event instanceof KeyboardEvent) held.delete(event.code);
    else held.clear();
    updatePan();
  };
  addEventListener("keydown", onKeyDown, { signal });
  addEventListener("keyup", onRelease, { signal });
  addEventListener("blur", onRelease, { signal });
}

function bindPointer(canvas: HTMLCanvasElement, actions: OperatorActions, signal: AbortSignal): void {
  let press: { id: number; x: number; y: number; isDrag: boolean } | undefined;
  let wheel = 0;
  const fingers = new Map<number, { x: number; y: number }>();
  let pinchedGap = 0;
  const gap = () => {
    const [first, second] = fingers.values();
    return first && second ? Math.hypot(first.x - second.x, first.y - second.y) : 0;
  };
  // Or the browser takes a finger's drag for scrolling.
  const { touchAction } = canvas.style;
  canvas.style.touchAction = "none";
  signal.addEventListener("abort", () => Object.assign(canvas.style, { touchAction }));

  const onDown = ({ button, pointerId, clientX, clientY }: PointerEvent) => {
    if (button !== 0) return;
    const place = { x: clientX, y: clientY };
    canvas.setPointerCapture(pointerId);
    fingers.set(pointerId, place);
    press = fingers.size === 1 ? { id: pointerId, ...place, isDrag: false } : undefined;
    pinchedGap = gap();
  };
  const onMove = ({ pointerId, clientX, clientY }: PointerEvent) => {
    if (fingers.has(pointerId)) fingers.set(pointerId, { x: clientX, y: clientY });
    if (Math.abs(gap() - pinchedGap) >= PINCH_STEP) {
      actions.zoom(pinchedGap - gap());
      pinchedGap = gap();
    }
    if (press?.id !== pointerId) return;
    if (!press.isDrag && Math.hypot(clientX - press.x, clientY - press.y) < CLICK_SLOP) return;
    actions.drag(clientX - press.x, clientY - press.y);
    press = { id: pointerId, x: clientX, y: clientY, isDrag: true };
  };
  const onEnd = ({ type, pointerId, offsetX, offsetY }: PointerEvent) => {
    fingers.delete(pointerId);
    pinchedGap = gap();
    if (press?.id !== pointerId) return;
    if (type === "pointerup" && !press.isDrag) actions.click(offsetX, offsetY);
    press = undefined;
  };
  const onWheel = (event: WheelEvent) => {
    event.preventDefault();
    wheel +=
      event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? event.deltaY : Math.sign(event.deltaY) * WHEEL_STEP;
    if (Math.abs(wheel) < WHEEL_STEP) return;
    actions.zoom(wheel);
    wheel = 0;
  };
  canvas.addEventListener("pointerdown", onDown, { signal });
  canvas.addEventListener("pointermove", onMove, { signal });
  canvas.addEventListener("pointerup", onEnd, { signal });
  canvas.addEventListener("pointercancel", onEnd, { signal });
  canvas.addEventListener("wheel", onWheel, { signal, passive: false });
}

function isTyping(target: EventTarget | null): boolean {
  const fields = "textarea, select, input:not([type=range], [type=checkbox], [type=radio], [type=button])";
  return target instanceof HTMLElement && (target.isContentEditable || target.matches(fields));
}
