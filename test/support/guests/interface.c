// Uses all of skein.h, and misbehaves on request.

#include "skein.h"

static Variant remembered;
static long calls;
static double half;

__attribute__((constructor)) static void before_main(void) { half = 0.5; }

EXPORT Variant echo(Variant value) { return value; }
EXPORT Variant halve(double value) { return from_float(value * half); }
EXPORT Variant _process(double delta) { return from_float(delta); }
EXPORT Variant mixed(long count, double share, Vector2 flat, Vector3 solid, bool flag, Color color) {
  return from_float(count + share + flat.x * flat.y + solid.x * solid.y * solid.z + flag + color.a);
}
EXPORT Variant ninth(Variant a, Variant b, Variant c, Variant d, Variant e, Variant f, Variant g, Variant h, Variant i) { return i; }
EXPORT Variant count(void) { return from_int(++calls); }

EXPORT Variant describe(String name, Array items, Dictionary options) {
  char start[4];
  size_t bytes = string_read(name, start, sizeof start);
  string_append(name, "!");
  array_push(items, from_int(bytes));
  array_set(items, 0, from_text(start));
  Dictionary result = dictionary_new();
  dictionary_set(result, from_text("name"), from_string(name));
  dictionary_set(result, from_text("items"), from_array(items));
  dictionary_set(result, from_text("size"), dictionary_get(options, from_text("size")));
  dictionary_set(result, from_text("facts"), from_vector3((Vector3){string_length(name), array_size(items), string_equals(name, "é!")}));
  print_values((Variant[]){from_text("got "), from_dictionary(result), from_float(1.5), nil()}, 4);
  return from_dictionary(result);
}

EXPORT Variant remember(Variant value) { return remembered = keep(value); }
EXPORT Variant forget_to_keep(Variant value) { return remembered = value; }
EXPORT Variant replace(Variant value) {
  keep_in(&remembered, value);
  return nil();
}
EXPORT Variant id_of(Node node) { return from_int(node.id); }
EXPORT Variant recall(void) { return remembered; }

EXPORT Variant evaluate(long operation, Variant a, Variant b) {
  Variant result;
  return SKEIN_CALL(502, operation, &a, &b, &result) ? result : from_text("invalid");
}
EXPORT Variant method(Variant self, String name, Array given) {
  char text[32];
  Variant values[8];
  string_read(name, text, sizeof text);
  for (long index = 0; index < array_size(given); index++) values[index] = array_get(given, index);
  Array both = array_new();
  array_push(both, call_method(self, text, values, array_size(given)));
  array_push(both, self);
  return from_array(both);
}

// Through C++'s containers: out to a vector or a string, and back.
EXPORT Variant round_trip(Variant value, long form) {
  long container[4] = {0};
  Variant result;
  if (value.type == TYPE_ARRAY) SKEIN_CALL(521, 11, value.array.handle, 0, container);
  else SKEIN_CALL(519, value.string.handle, container, form);
  SKEIN_CALL(517, &result, value.type, value.type == TYPE_STRING ? form : -1, container);
  return result;
}

EXPORT Variant formula(long operation, double a, double b, double c) {
  register long a0 __asm__("a0") = operation, a7 __asm__("a7") = 549;
  register double fa0 __asm__("fa0") = a, fa1 __asm__("fa1") = b, fa2 __asm__("fa2") = c;
  __asm__ volatile("ecall" : "+f"(fa0) : "r"(a0), "r"(a7), "f"(fa1), "f"(fa2));
  return from_float(fa0);
}

static Node node_named(String name) {
  char text[32];
  string_read(name, text, sizeof text);
  return get_node(text);
}
EXPORT Variant find(String name) { return from_node(node_named(name)); }
EXPORT Variant on_node(String name, String method_name, Array given) {
  return array_get(method(from_node(node_named(name)), method_name, given).array, 0);
}

EXPORT Variant time_and_chance(void) {
  long time[2], chance = 0;
  SKEIN_CALL(113, 0, time);
  SKEIN_CALL(278, &chance, 2);
  return from_vector3((Vector3){time[0], chance, SKEIN_CALL(56, -100, "/etc/passwd") + SKEIN_CALL(198, 2, 1)});
}
EXPORT Variant roll(void) { return from_float(host_random()); }

EXPORT Variant long_work(long rounds) {
  Array seen = array_new();
  double *sums = host_malloc(64 * sizeof(double));
  __builtin_memset(sums, 0, 64 * sizeof(double));
  for (long round = 0; round < rounds; round++) {
    sums[round % 64] += host_sin(round) * sums[(round + 7) % 64] + 0.1;
    if (round % 500 == 0) array_push(seen, from_float(sums[3]));
  }
  host_free(sums);
  return from_array(seen);
}

EXPORT Variant raw(long number, long a, long b, long c, long d, long e, long f) { return from_int(SKEIN_CALL(number, a, b, c, d, e, f)); }
EXPORT Variant spin(void) { for (;;) __asm__ volatile(""); }
EXPORT Variant peek(long address) { return from_int(*(volatile long *)address); }
EXPORT Variant poke(long address) { return from_int(*(volatile long *)address = 1); }
EXPORT Variant deface(void) { return from_int(*(volatile char *)deface = 1); }
EXPORT Variant leap(long address) { return from_int(((long (*)(void))address)() + 1); }
EXPORT Variant recurse(long depth) {
  volatile long frame[20];
  frame[0] = depth;
  return depth < 0 ? nil() : from_int(recurse(depth + 1).integer + frame[0]);
}
EXPORT Variant vectors(void) {
  __asm__ volatile(".word 0x0d0072d7");
  return nil();
}
EXPORT Variant grab(long size) { return from_int((long)host_malloc(size)); }
EXPORT Variant hoard(void) {
  for (Array all = array_new();;) array_push(all, from_text("a string that is kept for ever and ever"));
}
EXPORT Variant copies(String text, long count) {
  Array all = array_new();
  while (count--) array_push(all, from_string(text));
  remembered = keep(from_array(all));
  return nil();
}
EXPORT Variant scraps(long count) {
  while (count--) {
    Variant times = from_int(1000000), range[] = {from_int(count), from_int(20)};
    Variant whole = call_method(from_text("x"), "repeat", &times, 1);
    keep(call_method(whole, "substr", range, 2));
    SKEIN_CALL(503, whole.string.handle, string_new("").handle);
  }
  return nil();
}
EXPORT Variant letter_by_letter(long count) {
  remembered = keep(from_text(""));
  while (count--) string_append(remembered.string, "x");
  return nil();
}
EXPORT Variant chatter(void) { for (;;) print_text("again"); }
EXPORT Variant give_up(void) { fail("no <b>luck</b>"); }
EXPORT Variant nest(long depth, long width) {
  Array inner = array_new();
  for (long level = 0; level < depth; level++) {
    Array outer = array_new();
    for (long index = 0; index < width; index++) array_push(outer, from_array(inner));
    inner = outer;
  }
  remembered = keep(from_array(inner));
  return nil();
}

int main(void) {
  DECLARE(echo, "Variant value");
  DECLARE(replace, "Variant value");
  DECLARE(id_of, "Node node");
  DECLARE(halve, "double value");
  DECLARE(remember, "Variant value");
  DECLARE(forget_to_keep, "Variant value");
  DECLARE(evaluate, "int operation, Variant a, Variant b");
  DECLARE(method, "Variant self, String name, Array given");
  DECLARE(round_trip, "Variant value, int form");
  DECLARE(formula, "int operation, double a, double b, double c");
  return 0;
}
