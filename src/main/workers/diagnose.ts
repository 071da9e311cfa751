// A worker that fails to load gives an event with no address and no reason. These find out both.

import { messageOf, SkeinError } from "../../shared/errors.ts";

/** Calls `create`, and notes the URL that it hands to `new Worker`. */
export function createObserved(
  name: string,
  create: () => Worker,
): { worker: Worker; url: string | undefined } {
  const NativeWorker = Worker;
  let url: string | undefined;
  globalThis.Worker = new Proxy(NativeWorker, {
    construct(_, [script, options]) {
      url = new URL(script, location.href).href;
      return new NativeWorker(script, options);
    },
  });
  try {
    return { worker: create(), url };
  } catch (cause) {
    const problem = `The ${name} worker could not be created: ${messageOf(cause)}`;
    throw new SkeinError("worker-not-found", problem, "Serve its file from the page's own origin.", {
      cause,
    });
  } finally {
    globalThis.Worker = NativeWorker;
  }
}

export async function explainLoadFailure(name: string, url: string | undefined): Promise<SkeinError> {
  const notFound = (reason: string) =>
    new SkeinError(
      "worker-not-found",
      `The ${name} worker's file ${url ?? "(address unknown)"} ${reason}.`,
      `Serve the worker's file there, or start it yourself with the "worker" option.`,
    );

  const response = url === undefined ? undefined : await fetch(url).catch(() => undefined);
  if (response === undefined) return notFound("could not be fetched");
  void response.body?.cancel();
  if (!response.ok) return notFound(`was not found: the server answered ${response.status}`);
  const type = response.headers.get("content-type") ?? "no type";
  if (!/javascript|ecmascript/.test(type))
    return notFound(`was not found: the server sent ${type}, not JavaScript`);

  const policy = response.headers.get("cross-origin-embedder-policy") ?? "";
  if (response.url.startsWith("http") && !/require-corp|credentialless/.test(policy)) {
    return new SkeinError(
      "worker-not-isolated",
      `The page is isolated, but the browser refused the ${name} worker, because ${url} came without a Cross-Origin-Embedder-Policy header.`,
      'Send "Cross-Origin-Embedder-Policy: require-corp" with every file, not only with the page.',
    );
  }
  return notFound("was found, but has a syntax error or imports something that could not be loaded");
}
