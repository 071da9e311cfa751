import { instanceIndex, uint, uniform } from "three/tsl";
import type { Node } from "three/webgpu";
import { NO_KIND } from "../../shared/channel/header.ts";
import type { PoseSink } from "../../shared/channel/reader.ts";
import { HAS_LOOK, IDENTITY, IS_LOOK, RECORD_WORDS } from "../../shared/channel/record.ts";
import { PAGE_SHIFT, PAGE_SLOTS } from "../../shared/channel/segment.ts";
import { SkeinError } from "../../shared/errors.ts";
import type { SlotQuads } from "./motion-nodes.ts";

export const FIRST_CAPACITY = 2 ** 14;
/** Short of a power of two, for a look record that must stay with its motion record. */
const LARGEST_INBOX = 2 ** 20 - 2;

export interface StoreListener {
  onKindUsed(kind: number): void;
  report(error: SkeinError): void;
}

/** A list of page numbers that a vertex shader can read. */
export interface PageList {
  /** The page of the instance being drawn. */
  readonly page: Node<"uint">;
  upload(pages: readonly number[]): void;
  dispose(): void;
}

/** One kind's instances: whole pages of slots, end to end. */
export class KindPages {
  readonly pages: number[] = [];
  mostPages = 0;
  hasChanged = false;

  constructor(readonly list: PageList) {}

  /** The slot of the instance being drawn. */
  get slot(): Node<"uint"> {
    return this.list.page.shiftLeft(uint(PAGE_SHIFT)).add(instanceIndex.bitAnd(uint(PAGE_SLOTS - 1)));
  }
}

/**
 * The GPU's copy of a channel's table. The ring's bytes go to an inbox untouched, and the GPU scatters
 * them to their slots, so main never looks at a record. Each back end has its own way to do that.
 */
export abstract class PoseStore implements PoseSink {
  /** Rises whenever a page changes hands. */
  pagesVersion = 0;
  /** Records in the inbox. */
  protected readonly count = uniform(0, "uint");
  /** 1 if they come from a catch-up. */
  protected readonly snap = uniform(0, "uint");
  protected readonly capacity = uniform(FIRST_CAPACITY, "uint");

  /** By page. */
  private readonly owners: (KindPages | undefined)[] = [];
  private readonly kinds: KindPages[] = [];
  private readonly byKind = new Map<number, KindPages>();

  constructor(
    private readonly listener: StoreListener,
    /** The most slots that this GPU's buffers hold. */
    private readonly slotLimit: number,
  ) {}

  /** One slot's state. Call while a shader is being built. */
  abstract quadsOf(slot: Node<"uint">): SlotQuads;
  protected abstract createPageList(): PageList;
  /** Keeps the state that there is. */
  protected abstract grow(slots: number): void;
  /** Positions and the count are in records. */
  protected abstract upload(to: number, words: Int32Array, first: number, count: number): void;
  protected abstract scatter(): void;

  /** No slot in use is this high or higher. */
  get slotCount(): number {
    return this.owners.length * PAGE_SLOTS;
  }

  pagesOf(kind: number): KindPages {
    let pages = this.byKind.get(kind);
    if (pages === undefined) {
      pages = new KindPages(this.createPageList());
      this.byKind.set(kind, pages);
      this.kinds.push(pages);
    }
    return pages;
  }

  setPageKind(page: number, kind: number): void {
    const needed = (page + 1) * PAGE_SLOTS;
    if (needed > this.slotLimit) {
      if (kind !== NO_KIND) this.listener.report(overGpuLimit(this.slotLimit));
      return;
    }
    if (needed > this.capacity.value) {
      this.capacity.value = Math.min(this.slotLimit, 2 ** Math.ceil(Math.log2(needed)));
      this.grow(this.capacity.value);
    }

    this.pagesVersion++;
    while (this.owners.length <= page) this.owners.push(undefined);
    const former = this.owners[page];
    if (former !== undefined) {
      former.pages.splice(former.pages.lastIndexOf(page), 1);
      former.hasChanged = true;
    }
    const owner = kind === NO_KIND ? undefined : this.pagesOf(kind);
    this.owners[page] = owner;
    if (owner === undefined) return;
    owner.mostPages = Math.max(owner.mostPages, owner.pages.push(page));
    owner.hasChanged = true;
    this.listener.onKindUsed(kind);
  }

  write(words: Int32Array, first: number, count: number, snap: boolean): void {
    this.snap.value = snap ? 1 : 0;
    for (let done = 0; done < count; ) {
      const part = Math.min(count - done, Math.max(1, LARGEST_INBOX - this.count.value));
      this.upload(this.count.value, words, first + done, part);
      this.count.value += part;
      done += part;
      const awaitsLook =
        (words[(first + done - 1) * RECORD_WORDS + IDENTITY]! & (IS_LOOK | HAS_LOOK)) === HAS_LOOK;
      if (this.count.value >= LARGEST_INBOX && !awaitsLook) this.emptyInbox();
    }
  }

  /** Makes everything that was written visible to the next draw. */
  flush(): void {
    if (this.count.value > 0) this.emptyInbox();
    for (let i = 0; i < this.kinds.length; i++) {
      const kind = this.kinds[i]!;
      if (kind.hasChanged && kind.pages.length > 0) kind.list.upload(kind.pages);
      kind.hasChanged = false;
    }
  }

  dispose(): void {
    for (const { list } of this.kinds) list.dispose();
  }

  private emptyInbox(): void {
    this.scatter();
    this.count.value = 0;
  }
}

function overGpuLimit(slotLimit: number): SkeinError {
  return new SkeinError(
    "entity-limit",
    `This GPU's buffers hold ${slotLimit} entities, so the rest are not drawn.`,
    "Send fewer to this device.",
  );
}
