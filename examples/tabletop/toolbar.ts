import { onKeys } from "../shared/keys.ts";
import { byId } from "../shared/text.ts";
import type { Table } from "./table.ts";

export function addToolbar(table: Table): void {
  byId("toss").onclick = () => table.send({ type: "toss" });
  byId("reset").onclick = () => table.send({ type: "reset" });
  onKeys({
    KeyT: () => table.visible && byId("toss").click(),
    KeyR: () => table.visible && byId("reset").click(),
  });
}
