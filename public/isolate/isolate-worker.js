// Adds the headers that shared memory needs to pages and workers, for a host that cannot. It caches nothing.

const ISOLATED = new Set(["document", "iframe", "worker", "sharedworker"]);

addEventListener("install", () => skipWaiting());

addEventListener("fetch", (event) => {
  if (ISOLATED.has(event.request.destination)) event.respondWith(fetch(event.request).then(withHeaders));
});

function withHeaders(response) {
  // A redirect, which cannot be read. The browser follows it, and asks again.
  if (response.status === 0) return response;
  const { status, statusText } = response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status, statusText, headers });
}
