// One ring of an eel. The head roams, and comes to look at the diver; every other ring trails the one ahead of it.
// To rebuild eel.elf, in this folder:
//   riscv64-linux-gnu-gcc -O2 -static -nostdlib -ffreestanding -fno-math-errno -I ../../../include eel.c -o eel.elf

#include "skein.h"

static const float GAP = 0.62f, SPEED = 4.5f, AGILITY = 0.9f;
static const float RANGE = 22, LOWEST = 3, HIGHEST = 15, SHYNESS = 15;

static Node self, ahead;
static Vector3 place, heading = {0, 0, -1}, goal;
static float seconds, patience;

static Vector3 add_scaled(Vector3 a, Vector3 b, float factor) {
  return (Vector3){a.x + b.x * factor, a.y + b.y * factor, a.z + b.z * factor};
}
static Vector3 between(Vector3 from, Vector3 to) { return add_scaled(to, from, -1); }
static float length_of(Vector3 a) { return __builtin_sqrtf(a.x * a.x + a.y * a.y + a.z * a.z); }
static Vector3 unit(Vector3 a) { return add_scaled((Vector3){0}, a, 1 / (length_of(a) + 1e-6f)); }
static float anywhere(float least, float most) { return least + (most - least) * (float)host_random(); }

// Gives how bright it is: it flashes when it is startled.
static float lead(float delta) {
  Node diver = get_node("diver");
  Vector3 watcher = diver.id ? get_position(diver) : (Vector3){0, 1000, 0};
  bool is_startled = length_of(between(place, watcher)) < SHYNESS;
  patience -= delta;
  if (is_startled) {
    goal = add_scaled(place, unit(between(watcher, place)), RANGE);
  } else if (patience < 0 || length_of(between(place, goal)) < 3) {
    bool is_curious = length_of(watcher) < 2 * RANGE && seconds > 20 && host_random() < 0.15;
    goal = is_curious ? watcher : (Vector3){anywhere(-RANGE, RANGE), anywhere(LOWEST, HIGHEST), anywhere(-RANGE, RANGE)};
    patience = anywhere(5, 10);
  }
  if (goal.y < LOWEST) goal.y = LOWEST;

  heading = unit(add_scaled(heading, unit(between(place, goal)), (is_startled ? 4 : 1) * AGILITY * delta));
  Vector3 sideways = {-heading.z, 0, heading.x};
  Vector3 weaving = unit(add_scaled(heading, sideways, 0.7f * (float)host_sin(2.6f * seconds)));
  place = add_scaled(place, weaving, (is_startled ? 2 : 1) * SPEED * delta);
  set_position(self, place);
  set_rotation(self, (Vector3){host_atan2(weaving.y, 1), host_atan2(-weaving.x, -weaving.z), 0});
  return is_startled ? 1 : (float)host_pow(0.5 + 0.5 * host_sin(2 * seconds), 12);
}

// It takes up the glow of the ring ahead a little late, so pulses run down the body.
static float follow(float glow) {
  Vector3 leader = get_position(ahead);
  heading = unit(between(place, leader));
  place = add_scaled(leader, heading, -GAP);
  set_position(self, place);
  float level = __builtin_sqrtf(heading.x * heading.x + heading.z * heading.z);
  set_rotation(self, (Vector3){host_atan2(heading.y, level), host_atan2(-heading.x, -heading.z), 0});
  return glow + 0.7f * (get_property(ahead, "data").vector3.x - glow);
}

EXPORT Variant _ready(void) {
  char name[32];
  self = get_node(".");
  place = get_position(self);
  if (string_read(get_property(self, "follows").string, name, sizeof name) > 0) ahead = get_node(name);
  else seconds = anywhere(0, 10);
  return nil();
}

EXPORT Variant _physics_process(double delta) {
  static float glow;
  seconds += (float)delta;
  glow = ahead.id ? follow(glow) : lead((float)delta);
  set_property(self, "data", from_vector3((Vector3){glow, 0, 0}));
  return nil();
}
