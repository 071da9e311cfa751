// Runs only on a page that is not cross-origin isolated. It installs a service worker that adds the missing headers,
// and loads the page again. Where that cannot help, the page goes on, and Skein says what is wrong.

const WORKER = new URL("./isolate-worker.js", import.meta.url);
const LAST_TRY = "skein-isolate";
/** A page that is still not isolated this soon after a try never will be. */
const RETRY_MS = 10_000;

async function isolate() {
  if (!navigator.serviceWorker || Date.now() - Number(sessionStorage.getItem(LAST_TRY)) < RETRY_MS) return;
  const { scope, active } = (await navigator.serviceWorker.getRegistration(WORKER)) ?? {};
  if (scope === new URL(".", WORKER).href && active && active.scriptURL !== WORKER.href)
    throw new Error(`The site has a service worker of its own, ${active.scriptURL}.`);

  const { installing } = await navigator.serviceWorker.register(WORKER);
  while (installing && installing.state !== "activated") {
    if (installing.state === "redundant") throw new Error(`${WORKER} could not be installed.`);
    await new Promise((resolve) => installing.addEventListener("statechange", resolve, { once: true }));
  }
  sessionStorage.setItem(LAST_TRY, Date.now());
  location.reload();
  // Holds back the page's own scripts.
  await new Promise(() => {});
}

await isolate().catch((error) => console.warn("No service worker could isolate this page.", error));
