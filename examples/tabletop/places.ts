import type { ModulePlace } from "skein3d/lockstep";

export const inWorker: ModulePlace = {
  worker: () => new Worker(new URL("./physics-worker.ts", import.meta.url), { type: "module" }),
};

/** Imported only when asked for, so that other pages load no engine. */
export async function inPage(): Promise<ModulePlace> {
  const [{ localSimulation }, { default: tabletop }] = await Promise.all([
    import("skein3d/physics/local"),
    import("./simulation.ts"),
  ]);
  return { inPage: localSimulation(tabletop) };
}
