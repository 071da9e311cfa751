import type { Trend } from "../../../shared/load/metrics.ts";
import { fetchText } from "../../fetch-text.ts";
import { Rate, unhurried } from "../fleet.ts";
import type { Recorder } from "../recorder.ts";

const ANSWER_MS = 5000;
const HISTOGRAMS: [string, Trend][] = [
  ["skein_tick_seconds", "server_tick_ms"],
  ["skein_backlog_seconds", "server_backlog_ms"],
];
/** Bounds the work that a wild answer can cause. A server ticks 20 times a second. */
const MOST_TICKS = 10_000;

/** Values by their name and labels, as written. */
type Series = Map<string, number>;

/** Reads the target's `/metrics` each second. A target without any is measured from its players alone. */
export class ServerWatch {
  private constructor(private readonly servers: WatchedServer[]) {}

  static async open(urls: string[], recorder: Recorder): Promise<ServerWatch> {
    const first = await Promise.all(urls.map(scrape));
    return new ServerWatch(
      urls.flatMap((url, at) => (first[at] ? [new WatchedServer(url, first[at], recorder)] : [])),
    );
  }

  get isEmpty(): boolean {
    return this.servers.length === 0;
  }

  /** One that answered at the start did not answer when last asked. */
  get hasLostOne(): boolean {
    return this.servers.some((server) => server.isLost);
  }

  async poll(): Promise<void> {
    await Promise.all(this.servers.map((server) => server.poll()));
  }
}

class WatchedServer {
  isLost = false;
  private readonly cpu = new Rate();
  private readonly sent = new Rate();

  constructor(
    private readonly url: string,
    private last: Series,
    private readonly recorder: Recorder,
  ) {}

  readonly poll = unhurried(async () => {
    const { last, recorder } = this;
    const series = await scrape(this.url);
    this.isLost = series === undefined;
    if (series === undefined) return;
    this.last = series;
    const read = (name: string) => series.get(name) ?? Number.NaN;
    const cpu = this.cpu.of(100 * read("process_cpu_seconds_total"));
    const sent = this.sent.of(read("skein_sent_bytes_total"));
    // Beside a page are a zone and a relay, and the one that it does not use must not water down the other.
    if (![...series].some(([name, value]) => name.startsWith("skein_clients") && value > 0)) return;

    for (const [name, trend] of HISTOGRAMS) recorder.sample(trend, newSamples(name, last, series));
    recorder.sample("server_memory_mb", [read("process_resident_memory_bytes") / 1e6]);
    if (cpu !== undefined) recorder.sample("server_cpu_percent", [cpu]);
    if (sent !== undefined) recorder.sample("server_bytes_per_second", [sent]);
  });
}

async function scrape(url: string): Promise<Series | undefined> {
  const { text } = await fetchText(url, ANSWER_MS).catch(() => ({ text: "" }));
  const lines = text.matchAll(/^([a-z_]+(?:\{.*\})?) (\S+)/gm);
  const series: Series = new Map(Array.from(lines, ([, name, value]) => [name!, Number(value)]));
  return series.has("skein_tick_seconds_count") ? series : undefined;
}

/** What a histogram has gained, in milliseconds. Each sample is taken as the top of its bucket. */
function newSamples(histogram: string, before: Series, after: Series): number[] {
  const samples: number[] = [];
  let top = 0;
  for (const [name, total] of after) {
    if (!name.startsWith(`${histogram}_bucket`)) continue;
    top = Number(/le="([\d.e-]+)"/.exec(name)?.[1] ?? top);
    // Buckets are cumulative, and in rising order.
    const gained = Math.min(MOST_TICKS, total - (before.get(name) ?? 0));
    while (samples.length < gained) samples.push(1000 * top);
  }
  return samples;
}
