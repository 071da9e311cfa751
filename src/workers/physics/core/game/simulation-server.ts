import type { Clock } from "../../../../shared/clock.ts";
import { SkeinError } from "../../../../shared/errors.ts";
import type { LinkEvent, LinkOrder } from "../../../../shared/lockstep/messages.ts";
import type { PhysicsEngine } from "../../../../shared/physics/engine.ts";
import type { PhysicsPort } from "../../../../shared/physics/remote/messages.ts";
import type {
  SimulationApi,
  SimulationNotice,
  SimulationSettings,
} from "../../../../shared/simulation/contract.ts";
import type { SimulationModule } from "../../../../shared/simulation/module.ts";
import { LockstepGame } from "./lockstep-game.ts";
import { ReplayPlayer } from "./replay-player.ts";
import { SoloGame } from "./solo-game.ts";
import { Stage } from "./stage.ts";

interface SimulationHost {
  clock: Clock;
  notify(notice: SimulationNotice): void;
  /** Takes over the port that leads to the net worker. */
  adopt(port: PhysicsPort): PhysicsPort;
}

type Saved = [settings: LiveSettings, stage: ReturnType<Stage["save"]>, driver: object];
type LiveSettings = SimulationSettings & { mode: "solo" | "relay" };
type Driver = SoloGame | LockstepGame | ReplayPlayer;

/** What a page can ask of a module, wherever the module runs. */
export function simulationServer(
  module: SimulationModule,
  engine: PhysicsEngine,
  host: SimulationHost,
): SimulationApi & { snapshot(): Saved | undefined; resume(...saved: Saved): void } {
  let stage: Stage;
  let driver: Driver | undefined;

  /** The page's handles offer each call only where it has a meaning, but for pausing a shared game. */
  function able<Name extends string>(name: Name): Extract<Driver, Record<Name, unknown>> {
    if (driver !== undefined && name in driver) return driver as Extract<Driver, Record<Name, unknown>>;
    throw new SkeinError(
      "bad-argument",
      "One peer cannot pause or step a shared game.",
      "Send an input that your module heeds.",
    );
  }

  return {
    open(settings) {
      stage = new Stage(module, engine, settings, host.clock, host.notify);
      if (settings.mode === "replay") driver = new ReplayPlayer(stage, settings.bytes);
      else {
        const game = liveGame(stage, settings, host);
        driver = game;
        game.start(settings.mode === "solo" ? settings.seed : 0);
      }
    },
    snapshot() {
      if (driver instanceof ReplayPlayer) {
        throw new SkeinError(
          "bad-argument",
          "A replay cannot be captured in mid-run.",
          "Capture it from its start-up.",
        );
      }
      const saved = driver?.save();
      return saved && [{ ...(stage.settings as LiveSettings), record: false }, stage.save(), saved];
    },
    resume(settings, savedStage, saved) {
      stage ??= new Stage(module, engine, settings, host.clock, host.notify);
      stage.load(savedStage);
      const game = liveGame(stage, settings, host);
      driver = game;
      game.load(saved as never);
    },
    relink(port) {
      // A capture in mid-run resumes with these settings.
      Object.assign(stage.settings, { port });
      able("relink").relink(linkTo(host.adopt(port), () => able("relink")));
    },
    query: (name, parameters) => (stage.game.world[name] as (...given: unknown[]) => unknown)(...parameters),
    state: () => stage.game.state,
    setDebug: (enabled) => stage.setDebug(enabled),
    takeNews: () => stage.takeNews(),
    send: (text) => able("send").send(text),
    startRecording: () => able("startRecording").startRecording(),
    stopRecording: () => able("stopRecording").stopRecording(),
    setPaused: (paused) => able("setPaused").setPaused(paused),
    stepByHand: (count) => able("stepByHand").stepByHand(count),
    setSpeed: (speed) => able("setSpeed").setSpeed(speed),
    seek: (step) => able("seek").seek(step),
    close() {
      driver?.close();
      stage?.game.world.dispose();
    },
  };
}

function liveGame(stage: Stage, settings: LiveSettings, host: SimulationHost): SoloGame | LockstepGame {
  if (settings.mode === "solo") return new SoloGame(stage, settings.record);
  const { room, record, port, seat } = settings;
  const game: LockstepGame = new LockstepGame(
    stage,
    room,
    record,
    linkTo(host.adopt(port), () => game),
    seat,
  );
  return game;
}

/** Has the game hear what comes through `port`, and returns its way to answer. */
function linkTo(port: PhysicsPort, game: () => LockstepGame): (order: LinkOrder) => void {
  port.addEventListener("message", ({ data }: { data: LinkEvent }) => game().hear(data));
  port.start?.();
  return (order) => port.postMessage(order, []);
}
