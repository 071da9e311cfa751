import { NO_KIND } from "../../shared/channel/header.ts";
import type { PoseSink } from "../../shared/channel/reader.ts";
import { PAGE_SLOTS } from "../../shared/channel/segment.ts";
import type { SlotQuads } from "./motion-nodes.ts";

/** One kind's instances: whole pages of slots, end to end. */
export abstract class KindInstances {
  readonly pages: number[] = [];
  mostPages = 0;

  /** The state of the instance being drawn. Call while a vertex shader is being built. */
  abstract quads(): SlotQuads;
  /** `pages[position]` is new. */
  abstract addPage(position: number): void;
  /** The page that was at `from` is now at `to`. */
  abstract movePage(from: number, to: number): void;
  abstract dispose(): void;
}

/** The GPU's copy of a channel's table. Each back end has its own way to keep it. */
export abstract class PoseStore<Instances extends KindInstances = KindInstances> implements PoseSink {
  /** Rises whenever a page changes hands. */
  pagesVersion = 0;
  /** By page. */
  protected readonly owners: (Instances | undefined)[] = [];
  /** By page: its place among its owner's pages. */
  protected readonly positions: number[] = [];
  protected readonly kinds: Instances[] = [];
  private readonly byKind = new Map<number, Instances>();

  constructor(private readonly onKindUsed: (kind: number) => void) {}

  abstract write(words: Int32Array, first: number, count: number, snap: boolean): void;
  /** Makes everything that was written visible to the next draw. */
  abstract flush(): void;
  protected abstract createInstances(): Instances;

  /** No slot in use is this high or higher. */
  get slotCount(): number {
    return this.owners.length * PAGE_SLOTS;
  }

  instancesOf(kind: number): Instances {
    let instances = this.byKind.get(kind);
    if (instances === undefined) {
      instances = this.createInstances();
      this.byKind.set(kind, instances);
      this.kinds.push(instances);
    }
    return instances;
  }

  setPageKind(page: number, kind: number): void {
    while (this.owners.length <= page) {
      this.owners.push(undefined);
      this.positions.push(0);
    }
    this.pagesVersion++;
    this.release(page);
    if (kind === NO_KIND) return;
    const owner = this.instancesOf(kind);
    this.owners[page] = owner;
    this.positions[page] = owner.pages.push(page) - 1;
    owner.mostPages = Math.max(owner.mostPages, owner.pages.length);
    owner.addPage(owner.pages.length - 1);
    this.onKindUsed(kind);
  }

  dispose(): void {
    for (const instances of this.kinds) instances.dispose();
  }

  /** The owner's last page fills the gap, so that its instances stay contiguous. */
  private release(page: number): void {
    const owner = this.owners[page];
    if (owner === undefined) return;
    this.owners[page] = undefined;
    const last = owner.pages.pop()!;
    if (last === page) return;
    const gap = this.positions[page]!;
    owner.pages[gap] = last;
    this.positions[last] = gap;
    owner.movePage(owner.pages.length, gap);
  }
}
