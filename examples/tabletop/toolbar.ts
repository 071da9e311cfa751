import { byId, type Table } from "./page.ts";

export function addToolbar(table: Table): void {
  byId("toss").onclick = () => table.send({ type: "toss" });
  byId("reset").onclick = () => table.send({ type: "reset" });
  addEventListener("keydown", ({ code, repeat, ctrlKey, metaKey, altKey }) => {
    if (ctrlKey || metaKey || altKey || !table.visible) return;
    if (code === "KeyT") table.send({ type: "toss" });
    else if (code === "KeyR" && !repeat) table.send({ type: "reset" });
  });
}
