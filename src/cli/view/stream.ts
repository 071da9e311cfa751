import type { ViewFlags } from "../commands/view.ts";

export async function view(_source: string, _flags: ViewFlags): Promise<void> {
  throw new Error("There is no stream viewer yet.");
}
