import { Pose, type Runtime } from "skein3d";
import type { Channel } from "skein3d/channel";
import type { Executor, PlanAgent, PlanNode } from "skein3d/planner";
import { Vector2 } from "three/webgpu";
import "./plan-card.css";

const words = (name: string) => name.replaceAll("_", " ");

function add<Tag extends keyof HTMLElementTagNameMap>(parent: Element, tag: Tag, text = "") {
  return Object.assign(parent.appendChild(document.createElement(tag)), { textContent: text });
}

/** The plan of the chosen lantern as a tree, and a ring that follows it. */
export class PlanCard {
  private readonly card = Object.assign(add(document.body, "section"), {
    id: "plan",
    className: "card",
    ariaLabel: "Plan",
  });
  private readonly ring = Object.assign(add(document.body, "div"), { id: "chosen", hidden: true });
  private readonly title = add(this.card, "h2");
  private readonly tree = add(this.card, "ol");
  private readonly note = add(this.card, "p");
  private readonly button = add(this.card, "button", "Startle it");
  private readonly pose = new Pose();
  private readonly point = new Vector2();
  private agent: PlanAgent<number> | undefined;
  /** A row for each action of the plan. */
  private steps: HTMLElement[] = [];
  private markedStep = -1;
  private failure = "";

  constructor(
    private readonly runtime: Runtime,
    executor: Executor<number>,
    private readonly bodies: Pick<Channel, "pose">,
    startle: (lantern: number) => void,
  ) {
    this.button.onclick = () => startle(this.agent!.subject);
    executor.on("plan", ({ agent }) => agent === this.agent && this.showPlan(agent));
    executor.on("fail", ({ agent, action }) => {
      if (agent === this.agent) this.failure = `It failed to ${words(action[0])}, and planned again.`;
    });
    runtime.on("view", () => this.agent && this.follow(this.agent));
    this.show(undefined);
  }

  show(agent: PlanAgent<number> | undefined): void {
    this.agent = agent;
    this.steps = [];
    this.failure = "";
    this.card.hidden = this.ring.hidden = agent === undefined;
    if (agent !== undefined) void this.showPlan(agent);
  }

  private async showPlan(agent: PlanAgent<number>): Promise<void> {
    const { tree } = await agent.inspect();
    if (agent !== this.agent || tree === undefined) return;
    this.title.textContent = `Lantern ${agent.subject + 1}`;
    this.tree.replaceChildren();
    const rows = tree.map((node) => this.addRow(node));
    this.steps = rows.filter((_, index) => tree[index]!.kind === "action");
    this.markedStep = -1;
    this.note.textContent = this.failure;
    this.failure = "";
  }

  private addRow({ kind, name, alternative, depth, start, end }: PlanNode): HTMLElement {
    const row = add(this.tree, "li");
    row.className = kind;
    row.style.setProperty("--depth", `${depth}`);
    row.style.setProperty("--seconds", `${end - start}s`);
    add(row, "span", words(name));
    add(row, "i", alternative ?? "");
    add(row, "time", `${start} to ${end} s`);
    return row;
  }

  private follow({ subject, step, status }: PlanAgent<number>): void {
    const pose = this.bodies.pose(subject, this.pose);
    const point = pose && this.runtime.projectWorldToScreen(pose.position, this.point);
    this.ring.hidden = point === null;
    if (point) this.ring.style.translate = `${point.x}px ${point.y}px`;
    if (status !== "acting" || step === this.markedStep) return;
    this.markedStep = step;
    for (const [index, row] of this.steps.entries()) {
      row.classList.toggle("done", index < step);
      row.ariaCurrent = index === step ? "step" : null;
    }
  }
}
