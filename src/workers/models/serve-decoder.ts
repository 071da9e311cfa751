import { expose } from "comlink";
import type { DecoderApi, DecoderName, Decoders } from "../../shared/models/contract.ts";
import { serveWorker } from "../serve.ts";

/** Call once, from a decoder's entry file. */
export function serveDecoder<Name extends DecoderName>(
  decoderFor: (gpuFeatures: string[]) => Decoders[Name],
): void {
  // A loader whose own workers are refused would wait for them for ever.
  addEventListener("securitypolicyviolation", (event) => {
    const { effectiveDirective } = event as SecurityPolicyViolationEvent;
    throw new Error(`the Content-Security-Policy's ${effectiveDirective} does not let it run`);
  });
  serveWorker<DecoderApi<MessagePort>>(() => ({
    connect: (port, gpuFeatures) => expose(decoderFor(gpuFeatures), port),
  }));
}
