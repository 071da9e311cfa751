export type { EntityReference } from "./inspector.ts";
export { createOperatorView, type OperatorOptions, type OperatorView } from "./operator-view.ts";
export type { OutlinedZone } from "./overlay.ts";
