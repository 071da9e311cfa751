import { byId, show } from "../shared/text.ts";
import type { ReplayBar } from "./replay-bar.ts";
import type { Table } from "./table.ts";

/** Makes replay files, and hands them, or any that the player opens, to the replay bar. */
export function addRecording(table: Table, replayBar: ReplayBar): void {
  const [record, watch] = [byId("record"), byId("watch")];
  const download = byId<HTMLAnchorElement>("download");
  const chooser = byId<HTMLInputElement>("file");

  function showStatus(): void {
    const { state, isRecording } = table.status;
    record.disabled = !isRecording && state !== "playing" && state !== "catching-up";
    record.ariaPressed = `${isRecording}`;
    show("record", isRecording ? "Stop" : "Record");
  }
  showStatus();
  table.on("status", showStatus);

  record.onclick = async () => {
    if (!table.status.isRecording) return table.startRecording();
    const recording = new Blob([await table.stopRecording()]);
    URL.revokeObjectURL(download.href);
    download.href = URL.createObjectURL(recording);
    watch.onclick = () => replayBar.play(recording);
    watch.hidden = download.hidden = false;
  };

  byId("open").onclick = () => chooser.click();
  chooser.onchange = () => {
    const file = chooser.files?.[0];
    if (file) void replayBar.play(file);
    // So that the same file can be chosen again.
    chooser.value = "";
  };
}
