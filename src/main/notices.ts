import type { SkeinError } from "../shared/errors.ts";
import { element } from "./dom.ts";

const STACK_STYLE = `position:fixed;z-index:1000;left:50%;top:16px;transform:translateX(-50%);display:grid;gap:8px;
  width:min(620px,calc(100vw - 32px));font:14px/1.45 system-ui,sans-serif;text-align:left`;
const CARD_STYLE = `position:relative;padding:12px 40px 12px 16px;border-radius:8px;border-left:4px solid #ff7a6b;
  background:#20141af2;color:#ffe9e6;box-shadow:0 6px 24px #0008;overflow-wrap:anywhere`;
const CLOSE_STYLE = `position:absolute;top:6px;right:6px;width:28px;height:28px;border:0;background:none;
  color:inherit;font-size:18px;cursor:pointer`;

/** Shows errors on the page, where a player or a newcomer will see them. */
export class Notices {
  private readonly stack = element("div", STACK_STYLE);
  private readonly cards = new Map<unknown, HTMLElement>();

  /** A later error on the same `topic` replaces this one. */
  show(error: SkeinError, topic: unknown): void {
    const close = element("button", CLOSE_STYLE, "×");
    close.ariaLabel = "Dismiss";
    close.onclick = () => this.hide(topic);
    const problem = element("div", "font-weight:600", error.problem);
    const card = element("div", CARD_STYLE, problem, element("div", "opacity:.85", error.fix), close);
    card.role = "alert";
    card.dataset.skeinError = error.code;

    this.cards.get(topic)?.remove();
    this.cards.set(topic, card);
    this.stack.append(card);
    (document.body ?? document.documentElement).append(this.stack);
  }

  hide(topic: unknown): void {
    this.cards.get(topic)?.remove();
    this.cards.delete(topic);
    if (this.cards.size === 0) this.stack.remove();
  }

  dispose(): void {
    this.cards.clear();
    this.stack.remove();
  }
}
