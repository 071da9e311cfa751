import { SkeinError } from "../shared/errors.ts";

interface Connection {
  readonly status: { state: string };
  on(name: "status", listener: () => void): () => void;
}

/** Resolves when the connection is live, and rejects if it is closed first. */
export function whenLive(connection: Connection, what: string): Promise<void> {
  return new Promise((resolve, reject) => {
    const check = () => {
      const { state } = connection.status;
      if (state !== "live" && state !== "closed") return;
      stop();
      if (state === "live") resolve();
      else reject(new SkeinError("disposed", `The ${what} was closed before it was live.`, "Connect again."));
    };
    const stop = connection.on("status", check);
    check();
  });
}
