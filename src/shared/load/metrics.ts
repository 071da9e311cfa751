// Every metric of `skein load`, with what the report calls it. docs/load.md defines each.

/** Kept as histograms. */
export const TRENDS = {
  join_ms: "Join time",
  pose_age_ms: "Pose age",
  frame_ms: "Time between frames",
  main_ms: "Main thread's time in a frame",
  round_trip_ms: "Round trip",
  input_delay_ms: "Input delay",
  loss_percent: "Packets lost",
  bytes_per_second: "Bytes received by a player",
  main_busy_percent: "Main thread busy",
  net_busy_percent: "Net thread busy",
  physics_busy_percent: "Physics thread busy",
  nav_busy_percent: "Nav thread busy",
  other_busy_percent: "Other workers busy",
  heap_mb: "A tab's JavaScript heap",
  memory_mb: "Memory for each player",
  server_tick_ms: "Server's tick",
  server_backlog_ms: "Server's backlog",
  server_cpu_percent: "Server's CPU",
  server_memory_mb: "Server's memory",
  server_bytes_per_second: "Bytes sent by the server",
  generator_lag_ms: "Generator's event-loop lag",
  generator_cpu_percent: "Generator's busiest machine",
} as const;

/** Kept as totals. */
export const COUNTERS = {
  failed: "Players that failed",
  errors: "Errors",
  stalls: "Seconds in which a tab drew no frame",
  ring_overflows: "Ring overflows",
  mismatches: "Lockstep mismatches",
} as const;

export type Trend = keyof typeof TRENDS;
export type Counter = keyof typeof COUNTERS;
