import { createRuntime } from "skein3d";
import { MathUtils } from "three/webgpu";
import { expose, pageOptions, query } from "../shared/page.ts";
import { Camera } from "./camera.ts";
import { Combat } from "./combat.ts";
import { addControls } from "./controls.ts";
import { Flasks } from "./flasks.ts";
import { Guard } from "./guard.ts";
import { Hero } from "./hero.ts";
import { Horde } from "./horde.ts";
import * as hud from "./hud.ts";
import { Mechanisms } from "./mechanisms.ts";
import { Quest } from "./quest.ts";
import { Scenery } from "./scenery.ts";
import { openWorld } from "./world.ts";
import "./style.css";

// ?horde=N sets how many ghouls stand at once in the last wave, and ?wave=1, 2 or 3 starts at that one's brazier.
// ?quality=low drops shadows, bloom and antialiasing.
const whole = (name: string, usual: number, most: number) =>
  MathUtils.clamp(Math.round(Number(query.get(name))) || usual, Math.min(1, usual), most);
const hasEffects = query.get("quality") !== "low";

const runtime = await createRuntime({ ...pageOptions, antialias: hasEffects });
const world = await openWorld(runtime);
const camera = new Camera(runtime);
const scenery = new Scenery(runtime, hasEffects);
const mechanisms = new Mechanisms(world);
const hero = await Hero.create(world, camera);
const guard = await Guard.create(world, hero.actor, mechanisms.gate);
const horde = await Horde.create(world, hero, whole("horde", 400, 2000));
const combat = new Combat(world, hero, horde, camera);
const quest = new Quest(world, { scenery, hero, guard, horde, mechanisms, flasks: new Flasks(world, hero) });

addControls(world, hero, combat);
hud.addCompass(runtime, scenery.beacon);
hud.addFigures(runtime, () => horde.ghouls.size);
quest.start(whole("wave", 0, 3));
runtime.start();
hud.announce("The Sunken Crypt");
await expose(runtime, { game: { ...world, camera, mechanisms, hero, guard, horde, combat, quest } });
