export const DEFAULT_ENTITY_LIMIT = 1_000_000;
/** A record has 22 bits for its slot, and each entity may need two slots while it changes kind. */
export const MAX_ENTITY_LIMIT = 2_000_000;
