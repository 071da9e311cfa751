export const MAX_TABS = 1000;
export const MAX_BOTS = 20_000;
export const MAX_SECONDS = 86_400;
/** What one trial of a search measures, and a run that is given no time. */
export const DEFAULT_SECONDS = 10;
export const DEFAULT_ENTITIES = 100;
