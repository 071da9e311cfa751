// `skein dev` adds this to each page. It reloads the page after a good build, and shows why a build failed.

const RECONNECT_MS = 1000;
const pageVersion = new URL(import.meta.url).searchParams.get("version");

const panel = document.createElement("pre");
panel.id = "skein-build-error";
panel.role = "alert";
panel.style.cssText = `
  position: fixed; inset: 0; z-index: 2147483647; margin: 0; padding: 2rem; overflow: auto;
  background: #160b10f2; color: #ffd9d9; font: 14px/1.5 ui-monospace, monospace; white-space: pre-wrap`;

function connect() {
  const socket = new WebSocket(new URL("./builds", import.meta.url).href.replace(/^http/, "ws"));
  socket.addEventListener("close", () => setTimeout(connect, RECONNECT_MS));
  socket.addEventListener("message", ({ data }) => {
    const { version, error } = JSON.parse(data);
    if (error) {
      panel.textContent = error;
      document.body.append(panel);
    } else if (version !== pageVersion) {
      location.reload();
    }
  });
}

connect();
