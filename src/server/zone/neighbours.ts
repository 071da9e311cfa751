import { randomUUID } from "node:crypto";
import { clauseOf, SkeinError } from "../../shared/errors.ts";
import { fromUtf8 } from "../../shared/parts.ts";
import { readBody } from "../../shared/read-stream.ts";
import type { Shard } from "../../shared/zone-terms.ts";
import { repeat } from "./ticker.ts";

const ASK_EVERY_MS = 2000;
const ANSWER_MS = 3000;
const MAX_LIST_BYTES = 65_536;
/** Servers that start together miss each other at first, and one slow answer is no reason to drop a zone. */
const MISSES_TO_DROP = 2;

/** The other servers that one lists beside itself, as each last described itself. */
export class Neighbours {
  /** Goes with each question, so that a server knows when it has been told to list itself. */
  private readonly id = randomUUID();
  private readonly answers = new Map<string, Shard[]>();
  private readonly stops: (() => void)[];

  constructor(
    urls: readonly string[],
    private readonly ownName: string,
    private readonly onWarning: (warning: SkeinError) => void,
  ) {
    for (const url of urls) this.answers.set(url, []);
    this.stops = [...this.answers.keys()].map((url) => this.follow(url));
  }

  /** Another server, which gives its id as `from`, is told only of this one, so that lists cannot echo each other. */
  listFor(from: string | null, own: Shard): Shard[] {
    if (from === null) return [own, ...[...this.answers.values()].flat()];
    return from === this.id ? [] : [own];
  }

  close(): void {
    for (const stop of this.stops) stop();
  }

  private follow(url: string): () => void {
    const question = new URL(url);
    question.searchParams.set("from", this.id);
    let misses = 0;
    return repeat(ASK_EVERY_MS, async (stopped) => {
      try {
        this.answers.set(url, this.withNewNames(url, await fetchShards(question, stopped)));
        misses = 0;
      } catch (cause) {
        if (stopped.aborted || ++misses !== MISSES_TO_DROP) return;
        this.answers.set(url, []);
        const reason = clauseOf((cause as Error).cause ?? cause);
        const problem = `${url} is left out of this server's list: ${reason}.`;
        this.onWarning(
          new SkeinError("discovery-failed", problem, "It is asked again every 2 s.", { cause }),
        );
      }
    });
  }

  /** A client chooses by name, and could never reach the second of two. */
  private withNewNames(url: string, shards: Shard[]): Shard[] {
    const others = [...this.answers].flatMap(([other, listed]) => (other === url ? [] : listed));
    const taken = new Set([this.ownName, ...others.map(({ name }) => name)]);
    const twin = shards.find(({ name }) => name !== undefined && taken.has(name));
    if (twin) throw new Error(`the name ${JSON.stringify(twin.name)} is taken, and each needs its own`);
    return shards;
  }
}

async function fetchShards(url: URL, stopped: AbortSignal): Promise<Shard[]> {
  // Not AbortSignal.any, which in Node 20 keeps every signal that it has made.
  const asking = new AbortController();
  const giveUp = () => asking.abort(new Error(`it gave no answer in ${ANSWER_MS / 1000} s`));
  const timer = setTimeout(giveUp, ANSWER_MS);
  stopped.addEventListener("abort", giveUp);
  try {
    const response = await fetch(url, { signal: asking.signal, redirect: "error" });
    if (!response.ok) throw new Error(`it answered ${response.status}`);
    return shardsIn(fromUtf8(await readBody(response, MAX_LIST_BYTES)));
  } finally {
    clearTimeout(timer);
    stopped.removeEventListener("abort", giveUp);
    asking.abort();
  }
}

function shardsIn(text: string): Shard[] {
  try {
    const { shards } = JSON.parse(text).data;
    if (shards.every(({ address, port }: Shard) => typeof address === "string" && port > 0)) return shards;
  } catch {}
  throw new Error("its answer is not a list of shards");
}
