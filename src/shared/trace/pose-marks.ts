// The two marks from which a profiler joins a batch of poses to the frame that first shows it.

/** A writer has published a batch. `a` is the channel's number, and `b` the batch's records. */
export const COMMIT = "commit";
/** The reader takes all that was published before. `a` is the channel's number, and `b` its ring's fill, up to 1. */
export const TAKE = "take";
