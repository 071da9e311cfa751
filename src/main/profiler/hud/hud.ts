import { checkRange, SkeinError } from "../../../shared/errors.ts";
import { chromeTrace } from "../../../shared/trace/chrome-trace.ts";
import { channelsOf } from "../../../shared/trace/journeys.ts";
import { Span } from "../../../shared/trace/tracer.ts";
import type { Track } from "../../../shared/trace/track.ts";
import { element } from "../../dom.ts";
import type { Runtime } from "../../runtime.ts";
import type { Frame } from "../../runtime-types.ts";
import { Tracing } from "../tracing.ts";
import { ageRows } from "./ages.ts";
import { History } from "./history.ts";
import { Lanes } from "./lanes.ts";
import { ALARM, button, inMs, ONE_LINE, ROWS } from "./looks.ts";

/** For `showProfiler`. */
export interface ProfilerOptions {
  /** A frame that comes this long after the last is kept, with the seconds before it. Default 50. */
  longFrameMs?: number;
  /** How much a saved trace holds, from 1 to 60. Default 5. */
  seconds?: number;
}

const RING_ENTRIES = 2 ** 17;
const REFRESH_MS = 500;
const FIGURES_MS = 1000;
const SHORTEST_LANE_MS = 100;
const FRAMES_IN_LANE = 4;
const PANEL_STYLE = `position:fixed;z-index:999;right:12px;bottom:12px;box-sizing:border-box;padding:10px 12px;
  width:min(560px,calc(100vw - 24px));max-height:calc(100vh - 24px);overflow:auto;border-radius:8px;
  background:#10141cf0;color:#e6ecf7;box-shadow:0 6px 24px #0008;font:12px/1.35 system-ui,sans-serif;
  font-variant-numeric:tabular-nums;text-align:left`;
const REFRESH = new Span("profiler HUD");

/** Traces every thread and the GPU, and shows them over the page. */
export function showProfiler(runtime: Runtime, options: ProfilerOptions = {}): ProfilerHud {
  if (typeof runtime?.adopt !== "function")
    throw new SkeinError(
      "bad-argument",
      "showProfiler was given no runtime.",
      "Pass what createRuntime gave.",
    );
  const longFrameMs = checkRange("longFrameMs", options.longFrameMs ?? 50, 1, 60_000);
  return new ProfilerHud(runtime, longFrameMs, 1000 * checkRange("seconds", options.seconds ?? 5, 1, 60));
}

/** The profiler's panel over the page. */
export class ProfilerHud {
  /** Restyle it to move it. */
  readonly element: HTMLElement = element("div", PANEL_STYLE);

  private readonly history: History;
  private readonly lanes = new Lanes();
  private readonly ages = element("div", ROWS);
  private readonly summary = element("div", `flex:1;min-width:150px;${ONE_LINE}`);
  private readonly pauseButton = button("Pause", () => this.togglePause());
  private readonly longFrameButton = button("", () => this.saveLongFrame());
  private cleanups: (() => void)[];
  private isPaused = false;
  private lastFrameTime = Number.NaN;
  /** The longest since the last was saved. Its tracks are copied at the next refresh, when its spans have ended. */
  private longFrame: { milliseconds: number; tracks?: Track[] } | undefined;

  /** @internal */
  constructor(
    private readonly runtime: Runtime,
    private readonly longFrameMs: number,
    private readonly keptMs: number,
  ) {
    const release = runtime.adopt(this);
    const tracing = Tracing.join(RING_ENTRIES);
    tracing.timeGpu(runtime);
    this.history = new History(tracing, keptMs);
    const timer = setInterval(() => this.refresh(), REFRESH_MS);
    document.addEventListener("visibilitychange", this.forgetLastFrame);
    this.cleanups = [
      release,
      runtime.on("frame", (frame) => this.noteFrame(frame)),
      () => clearInterval(timer),
      () => document.removeEventListener("visibilitychange", this.forgetLastFrame),
      () => tracing.leave(),
    ];
    this.build();
  }

  /** The last seconds as a Chrome trace, which Perfetto opens. */
  trace(): Blob {
    const now = performance.now();
    this.history.update(now);
    return traceFile(this.history.since(now - this.keptMs));
  }

  /** Removes the HUD, and stops tracing. */
  dispose(): void {
    for (const cleanup of this.cleanups.splice(0)) cleanup();
    this.element.remove();
  }

  private build(): void {
    const { summary, longFrameButton, pauseButton } = this;
    const save = button(`Save ${this.keptMs / 1000} s`, () => download(this.trace(), "skein-trace.json"));
    const close = button("×", () => this.dispose());
    close.ariaLabel = "Close the profiler";
    longFrameButton.style.color = ALARM;
    longFrameButton.hidden = true;
    const barStyle = "display:flex;flex-wrap:wrap;gap:6px;align-items:center";
    const bar = element("div", barStyle, summary, longFrameButton, save, pauseButton, close);
    this.element.append(bar, this.lanes.element, this.ages);
    this.element.role = "region";
    this.element.ariaLabel = "Profiler";
    (document.body ?? document.documentElement).append(this.element);
  }

  /** A hidden tab draws nothing, which is no long frame. */
  private readonly forgetLastFrame = (): void => {
    this.lastFrameTime = Number.NaN;
  };

  private noteFrame({ time }: Frame): void {
    const milliseconds = time - this.lastFrameTime;
    this.lastFrameTime = time;
    if (milliseconds > (this.longFrame?.milliseconds ?? this.longFrameMs)) this.longFrame = { milliseconds };
  }

  private refresh(): void {
    const { history, longFrame } = this;
    REFRESH.begin();
    const now = performance.now();
    // The frame itself may have been longer than all that is kept.
    history.update(now - (longFrame && !longFrame.tracks ? longFrame.milliseconds + REFRESH_MS : 0));
    if (longFrame !== undefined && longFrame.tracks === undefined) {
      longFrame.tracks = history.since(0);
      this.longFrameButton.textContent = `Save ${inMs(longFrame.milliseconds)} frame`;
      this.longFrameButton.hidden = false;
    }
    if (!this.isPaused && !document.hidden) this.show(now);
    REFRESH.end();
  }

  private show(now: number): void {
    const { fps, mainThreadMs } = this.runtime.stats();
    const laneMs = Math.min(
      this.keptMs,
      Math.max(SHORTEST_LANE_MS, fps > 0 ? (FRAMES_IN_LANE * 1000) / fps : 0),
    );
    const since = now - Math.min(this.keptMs, Math.max(FIGURES_MS, 2 * laneMs));
    const tracks = this.history.since(since);
    const gpuMs = this.lanes.show(tracks, { since, from: now - laneMs, to: now });
    this.ages.replaceChildren(...ageRows(channelsOf(tracks), gpuMs));
    this.summary.replaceChildren(
      element("b", "font-size:14px", `${fps.toFixed(0)} fps`),
      ` main ${mainThreadMs.mean.toFixed(1)}, p99 ${inMs(mainThreadMs.p99)}`,
    );
  }

  private togglePause(): void {
    this.isPaused = !this.isPaused;
    this.pauseButton.textContent = this.isPaused ? "Resume" : "Pause";
  }

  private saveLongFrame(): void {
    download(traceFile(this.longFrame?.tracks ?? this.history.since(0)), "skein-long-frame.json");
    this.longFrame = undefined;
    this.longFrameButton.hidden = true;
    // Saving makes a long frame of its own.
    this.forgetLastFrame();
  }
}

const traceFile = (tracks: Track[]) => new Blob([chromeTrace(tracks)], { type: "application/json" });

function download(file: Blob, name: string): void {
  const link = Object.assign(element("a", ""), { href: URL.createObjectURL(file), download: name });
  link.click();
  // Some browsers read it only once the user has chosen a place.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
