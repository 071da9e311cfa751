export type { PlanDocument } from "./files.ts";
export type {
  PlanCall,
  PlanNode,
  PlanProblem,
  PlanRequest,
  PlanResult,
  PlanState,
  PlanStatus,
  PlanTask,
  PlanTimes,
  PlanTiming,
  PlanValue,
} from "./terms.ts";
