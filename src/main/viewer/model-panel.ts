import { describeModel } from "../../shared/models/describe.ts";
import type { ModelReport } from "../../shared/models/viewer-contract.ts";
import { element } from "../dom.ts";

const CARD = `position:fixed;padding:14px 16px;border-radius:12px;border:1px solid #ffffff1a;background:#10141cd9;
  font:13px/1.55 system-ui,sans-serif;color:#dfe7f3;overflow:auto;overflow-wrap:anywhere;box-sizing:border-box;`;
const FACTS = `${CARD}left:16px;top:16px;width:min(320px,100vw - 32px);max-height:55vh`;
const CLIPS = `${CARD}left:50%;bottom:16px;transform:translateX(-50%);width:max-content;max-width:calc(100vw - 32px);
  max-height:30vh;padding:8px;display:flex;flex-wrap:wrap;justify-content:center;gap:6px`;
const BUTTON = "padding:7px 14px;border:0;border-radius:8px;font:inherit;cursor:pointer";

/** The model's name and figures, and a button for each clip. */
export class ModelPanel {
  private readonly bar = element("progress", "width:100%;accent-color:#7cc4ff");
  private readonly facts: HTMLElement;

  constructor(name: string) {
    const title = element("h1", "margin:0 0 6px;font-size:16px;font-weight:600", name);
    this.facts = document.body.appendChild(element("section", FACTS, title, this.bar));
  }

  showProgress(fraction: number): void {
    this.bar.value = fraction;
  }

  showReport(report: ModelReport, square: number): void {
    const rows = [...describeModel(report), ["Grid", `${square} m`]].flatMap(([label, value]) => [
      element("dt", "color:#8b9ab2", label!),
      element("dd", "margin:0", value!),
    ]);
    this.bar.replaceWith(
      element("dl", "margin:0;display:grid;grid-template-columns:max-content 1fr;gap:0 14px", ...rows),
      ...report.warnings.map((warning) => element("p", "margin:8px 0 0;color:#ffcf7a", warning)),
    );
  }

  /** `onChoice` gets a clip's index, or -1 for the rest pose. It is called for `first` at once. */
  offerClips(names: string[], first: number, onChoice: (clip: number) => void): void {
    if (names.length === 0) return;
    const buttons = ["Rest pose", ...names].map((name) => element("button", BUTTON, name));
    const choose = (chosen: number) => {
      for (const [place, button] of buttons.entries()) {
        const isChosen = place === chosen + 1;
        button.ariaPressed = `${isChosen}`;
        button.style.background = isChosen ? "#7cc4ff" : "#ffffff14";
        button.style.color = isChosen ? "#0b1420" : "inherit";
      }
      onChoice(chosen);
    };
    for (const [place, button] of buttons.entries()) button.onclick = () => choose(place - 1);
    document.body.append(element("nav", CLIPS, ...buttons));
    choose(first);
  }

  dispose(): void {
    this.facts.remove();
  }
}
