import { className, type ZoneEntity } from "../../shared/zone-terms.ts";
import { element } from "../dom.ts";
import type { Zone } from "../net/zone.ts";

/** One entity of one zone. */
export interface EntityReference {
  zone: Zone;
  id: number;
}

const REFRESH_MS = 200;
const PANEL_STYLE = `position:absolute;right:16px;bottom:16px;width:280px;padding:12px 14px;border-radius:8px;
  background:#07111ee6;color:#e8f4ff;font:12px/1.6 system-ui,sans-serif;pointer-events:auto`;
const FIELDS_STYLE = `display:grid;grid-template-columns:auto 1fr;gap:0 12px;margin:6px 0 10px;
  font-variant-numeric:tabular-nums`;
const BUTTON_STYLE = `margin-right:8px;padding:4px 12px;border:1px solid #ffffff40;border-radius:6px;background:none;
  color:inherit;font:inherit;cursor:pointer`;

/** A panel with one entity's last record, kept current. */
export class Inspector {
  selected: EntityReference | null = null;
  private readonly title = element("strong", "font-size:14px");
  private readonly fields = element("dl", FIELDS_STYLE);
  private readonly panel: HTMLElement;
  private timer: number | undefined;

  constructor(
    private readonly parent: HTMLElement,
    onFollow: (entity: EntityReference) => void,
  ) {
    const follow = element("button", BUTTON_STYLE, "Follow");
    const close = element("button", BUTTON_STYLE, "Close");
    follow.onclick = () => this.selected && onFollow(this.selected);
    close.onclick = () => this.select(null);
    this.panel = element("section", PANEL_STYLE, this.title, this.fields, follow, close);
    this.panel.ariaLabel = "Inspector";
  }

  select(entity: EntityReference | null): void {
    clearTimeout(this.timer);
    this.selected = entity;
    if (entity === null) this.panel.remove();
    else void this.refresh(entity);
  }

  private async refresh(entity: EntityReference): Promise<void> {
    // A closed zone has no entities either.
    const record = await entity.zone.inspect(entity.id).catch(() => null);
    if (entity !== this.selected) return;
    if (record === null) return this.select(null);
    this.title.textContent = `Entity ${record.id}`;
    this.fields.replaceChildren(
      ...Object.entries(describe(record)).flatMap(([name, value]) => [
        element("dt", "opacity:.65", name),
        element("dd", "margin:0", value),
      ]),
    );
    if (!this.panel.isConnected) this.parent.append(this.panel);
    this.timer = setTimeout(() => this.refresh(entity), REFRESH_MS);
  }
}

function describe(record: ZoneEntity): Record<string, string> {
  const vector = (values: number[], unit: string) =>
    `${values.map((value) => value.toFixed(2)).join(", ")} ${unit}`;
  const usedWords = record.payload.slice(0, Math.max(1, record.payload.findLastIndex(Boolean) + 1));
  return {
    Class: `${record.class} (${className(record.class) ?? "unknown"})`,
    Owner: `${record.owner}`,
    Flags: record.flags.toString(2).padStart(8, "0"),
    Position: vector(record.position, "m"),
    Velocity: vector(record.velocity, "m/s"),
    Acceleration: vector(record.acceleration, "m/s²"),
    Tick: `${record.tick}`,
    Payload: usedWords.map((word) => word.toString(16).padStart(8, "0")).join(" "),
  };
}
