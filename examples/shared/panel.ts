import "./panel.css";

/** As in panel.css. */
const smallScreen = matchMedia("(max-width: 600px), (max-height: 500px) and (pointer: coarse)");

function foldIfSmall(): void {
  document.querySelector("details")!.open = !smallScreen.matches;
}
foldIfSmall();
smallScreen.addEventListener("change", foldIfSmall);
