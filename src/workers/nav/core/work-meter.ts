/** Budgets count work and not time, so that a rerun does the same. One unit is a node of a search. */
export interface WorkMeter {
  work: number;
}
