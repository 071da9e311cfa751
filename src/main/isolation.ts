import { SkeinError } from "../shared/errors.ts";

/** Shared memory, which every pose travels through, exists only on a cross-origin isolated page. */
export function checkIsolation(): void {
  if (crossOriginIsolated) return;
  if (!isSecureContext) {
    throw new SkeinError(
      "not-isolated",
      `This page cannot use shared memory, because ${location.origin} is not a secure origin.`,
      "Serve it over https, or open it as http://localhost.",
    );
  }
  const inFrame =
    window.top === window
      ? ""
      : ' In a frame, the outer page needs them too, and allow="cross-origin-isolated".';
  throw new SkeinError(
    "not-isolated",
    "This page cannot use shared memory, because it is not cross-origin isolated.",
    `Serve it with the headers "Cross-Origin-Opener-Policy: same-origin" and "Cross-Origin-Embedder-Policy: require-corp", as skein dev does.${inFrame}`,
  );
}
