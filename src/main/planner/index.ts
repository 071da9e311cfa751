export type { AgentDetails } from "../../shared/planner/contract.ts";
export type * from "../../shared/planner/public-types.ts";
export type { Executor, ExecutorEvents, ExecutorOptions, PlanAction } from "./executor.ts";
export type { PlanAgent, PlanAgentOptions, PlanAgentStatus } from "./plan-agent.ts";
export type { PlanDomain, PlanOptions } from "./plan-domain.ts";
export type { PlanStep } from "./plan-step.ts";
export {
  type LoadDomainOptions,
  openPlanner,
  type Planner,
  type PlannerOptions,
  type PlanSource,
} from "./planner.ts";
export { walk, walkInCrowd } from "./walking.ts";
