// Skein's interface for guests in C or C++. docs/writing-guests.md is the guide.
// It makes godot-sandbox's calls, and needs no C library.

#ifndef SKEIN_H
#define SKEIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct { float x, y; } Vector2;
typedef struct { float x, y, z; } Vector3;
typedef struct { float r, g, b, a; } Color;

// The host holds these. One made after start-up lasts until the call returns, unless you `keep` it.
typedef struct { int32_t handle; } String;
typedef struct { int32_t handle; } Array;
typedef struct { int32_t handle; } Dictionary;
// An id of 0 is no node.
typedef struct { uint64_t id; } Node;

enum VariantType {
  TYPE_NIL = 0, TYPE_BOOL = 1, TYPE_INT = 2, TYPE_FLOAT = 3, TYPE_STRING = 4, TYPE_VECTOR2 = 5, TYPE_VECTOR3 = 9,
  TYPE_COLOR = 20, TYPE_OBJECT = 24, TYPE_DICTIONARY = 27, TYPE_ARRAY = 28,
};

typedef struct {
  int32_t type;
  union {
    bool boolean;
    int64_t integer;
    double real;
    String string;
    Vector2 vector2;
    Vector3 vector3;
    Color color;
    Node node;
    Dictionary dictionary;
    Array array;
  };
} Variant;

#ifdef __cplusplus
#define SKEIN_C_NAME extern "C"
#else
#define SKEIN_C_NAME
#endif

// Put it before each function that the host calls. Such a function returns a Variant.
#define EXPORT SKEIN_C_NAME __attribute__((used, retain))

static inline long skein_call(long number, long a, long b, long c, long d, long e, long f, long g) {
  register long a0 __asm__("a0") = a, a1 __asm__("a1") = b, a2 __asm__("a2") = c, a3 __asm__("a3") = d;
  register long a4 __asm__("a4") = e, a5 __asm__("a5") = f, a6 __asm__("a6") = g, a7 __asm__("a7") = number;
  __asm__ volatile("ecall" : "+r"(a0) : "r"(a1), "r"(a2), "r"(a3), "r"(a4), "r"(a5), "r"(a6), "r"(a7) : "memory");
  return a0;
}
#define SKEIN_PADDED(number, a, b, c, d, e, f, g, ...) \
  skein_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f), (long)(g))
#define SKEIN_CALL(...) SKEIN_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)
// 15, 21 and 22 are Quaternion, StringName and NodePath.
#define SKEIN_IS_HELD(value) \
  ((value).type == TYPE_STRING || (value).type == 15 || (value).type == 21 || (value).type == 22 || (value).type >= TYPE_DICTIONARY)
#define SKEIN_LENGTH(text) __builtin_strlen(text)

// Making Variants

#define SKEIN_MAKER(name, Type, tag, field) \
  static inline Variant name(Type value) {  \
    Variant made;                           \
    made.type = tag;                        \
    made.field = value;                     \
    return made;                            \
  }
SKEIN_MAKER(from_bool, bool, TYPE_BOOL, boolean)
SKEIN_MAKER(from_int, int64_t, TYPE_INT, integer)
SKEIN_MAKER(from_float, double, TYPE_FLOAT, real)
SKEIN_MAKER(from_string, String, TYPE_STRING, string)
SKEIN_MAKER(from_vector2, Vector2, TYPE_VECTOR2, vector2)
SKEIN_MAKER(from_vector3, Vector3, TYPE_VECTOR3, vector3)
SKEIN_MAKER(from_color, Color, TYPE_COLOR, color)
SKEIN_MAKER(from_node, Node, TYPE_OBJECT, node)
SKEIN_MAKER(from_dictionary, Dictionary, TYPE_DICTIONARY, dictionary)
SKEIN_MAKER(from_array, Array, TYPE_ARRAY, array)

static inline Variant nil(void) {
  Variant made = from_int(0);
  made.type = TYPE_NIL;
  return made;
}

// A whole number from the host may arrive as either type.
static inline double as_float(Variant value) { return value.type == TYPE_INT ? (double)value.integer : value.real; }

// Makes the Variant's handle last for good.
static inline Variant keep(Variant value) {
  SKEIN_CALL(518, &value, 0);
  return value;
}

// Like `*place = keep(value)`, but it lets go of what it kept there before. `*place` starts as nil.
static inline void keep_in(Variant *place, Variant value) {
  if (SKEIN_IS_HELD(value)) {
    if (!SKEIN_IS_HELD(*place)) {
      SKEIN_CALL(517, place, TYPE_ARRAY, 0, 0);
      *place = keep(*place);
    }
    value.array.handle = (int32_t)SKEIN_CALL(503, place->array.handle, value.array.handle);
  } else if (SKEIN_IS_HELD(*place)) {
    SKEIN_CALL(503, place->array.handle, SKEIN_CALL(525, "", 0));
  }
  *place = value;
}

// Strings

static inline String string_new(const char *text) {
  String made = {(int32_t)SKEIN_CALL(525, text, SKEIN_LENGTH(text))};
  return made;
}
static inline Variant from_text(const char *text) { return from_string(string_new(text)); }
// In code points.
static inline long string_length(String string) { return SKEIN_CALL(528, string.handle); }
static inline void string_append(String string, const char *text) { SKEIN_CALL(529, string.handle, text, SKEIN_LENGTH(text)); }
static inline bool string_equals(String string, const char *text) { return SKEIN_CALL(526, 9, string.handle, 0, text); }

// Copies as much UTF-8 as fits, and a NUL. `size` is at least 1. Gives the full length in bytes.
static inline size_t string_read(String string, char *buffer, size_t size) {
  struct { char *bytes; size_t length; } span = {buffer, size - 1};
  SKEIN_CALL(526, 7, string.handle, 1, &span);
  buffer[span.length < size ? span.length : size - 1] = 0;
  return span.length;
}

// Arrays and dictionaries

static inline Array array_new(void) {
  Variant made;
  SKEIN_CALL(521, 0, 0, 0, &made);
  return made.array;
}
static inline long array_size(Array array) { return SKEIN_CALL(523, array.handle); }
static inline void array_push(Array array, Variant item) { SKEIN_CALL(521, 1, array.handle, 0, &item); }
static inline void array_set(Array array, uint32_t index, Variant item) { SKEIN_CALL(522, array.handle, ~index, &item); }
static inline Variant array_get(Array array, uint32_t index) {
  Variant item = nil();
  SKEIN_CALL(522, array.handle, index, &item);
  return item;
}

static inline Dictionary dictionary_new(void) {
  Variant made;
  SKEIN_CALL(517, &made, TYPE_DICTIONARY, 0, 0);
  return made.dictionary;
}
static inline void dictionary_set(Dictionary dictionary, Variant key, Variant value) {
  SKEIN_CALL(524, 1, dictionary.handle, &key, &value);
}
// Nil if it is absent.
static inline Variant dictionary_get(Dictionary dictionary, Variant key) {
  Variant value;
  SKEIN_CALL(524, 0, dictionary.handle, &key, &value);
  return value;
}

// Any method that docs/guest-interface.md lists, of a value or a node.
static inline Variant call_method(Variant self, const char *method, const Variant *values, int count) {
  Variant result;
  SKEIN_CALL(501, &self, method, SKEIN_LENGTH(method), values, count, &result);
  return result;
}

// Nodes

// "." is the guest's own. Others are found by the names that the host gave.
static inline Node get_node(const char *name) {
  Node node = {(uint64_t)SKEIN_CALL(507, 0, name, SKEIN_LENGTH(name))};
  return node;
}
static inline Variant get_property(Node node, const char *name) {
  Variant value;
  SKEIN_CALL(545, node.id, name, SKEIN_LENGTH(name), &value);
  return value;
}
static inline void set_property(Node node, const char *name, Variant value) {
  SKEIN_CALL(546, node.id, name, SKEIN_LENGTH(name), &value);
}
static inline Vector3 get_position(Node node) {
  Variant value;
  SKEIN_CALL(510, 0, node.id, &value);
  return value.vector3;
}
static inline void set_position(Node node, Vector3 position) {
  Variant value = from_vector3(position);
  SKEIN_CALL(510, 1, node.id, &value);
}
// Radians about x, y and z. It turns about y first, then x, then z.
static inline void set_rotation(Node node, Vector3 angles) {
  Variant value = from_vector3(angles);
  SKEIN_CALL(510, 3, node.id, &value);
}

// A function or a message that the host granted.
static inline Variant call_host(const char *name, const Variant *values, int count) {
  return call_method(from_node(get_node(".")), name, values, count);
}

// Printing, failing, and telling the host a function's parameters

// One line, with nothing between the values.
static inline void print_values(const Variant *values, int count) { SKEIN_CALL(500, values, count); }
static inline void print_text(const char *text) {
  Variant line = from_text(text);
  print_values(&line, 1);
}

// Stops the guest with a fault.
__attribute__((noreturn)) static inline void fail(const char *message) {
  SKEIN_CALL(511, "Error", 5, message, SKEIN_LENGTH(message), 0, 0);
  __builtin_unreachable();
}

// Ends start-up without leaving `main`. If that returns, a C library destroys globals and can catch no more exceptions.
__attribute__((noreturn)) static inline void stay(void) {
  __asm__ volatile(".word 0x7ff00073" ::: "memory");
  __builtin_unreachable();
}

// In `main` only. The host then converts arguments to these types, and finds the function in a stripped file.
#define DECLARE(function, parameters) skein_declare(#function, (void *)function, parameters)
static inline void skein_declare(const char *name, void *function, const char *parameters) {
  struct { const char *text; size_t length; } about[3] = {{"", 0}, {"", 0}, {parameters, SKEIN_LENGTH(parameters)}};
  SKEIN_CALL(547, 1, name, SKEIN_LENGTH(name), function, about);
}

// Maths and memory from the host

static inline double skein_maths(long number, long operation, double x, double y) {
  register long a0 __asm__("a0") = operation, a7 __asm__("a7") = number;
  register double fa0 __asm__("fa0") = x, fa1 __asm__("fa1") = y;
  __asm__ volatile("ecall" : "+f"(fa0) : "r"(a0), "r"(a7), "f"(fa1));
  return fa0;
}
static inline double host_sin(double radians) { return skein_maths(534, 0, radians, 0); }
static inline double host_cos(double radians) { return skein_maths(534, 1, radians, 0); }
static inline double host_atan2(double y, double x) { return skein_maths(534, 6, y, x); }
static inline double host_pow(double base, double power) { return skein_maths(534, 7, base, power); }
// From 0 up to 1. The guest must have been given a seed.
static inline double host_random(void) { return skein_maths(549, 50, 0, 0); }

// It never gives null: a guest that is out of memory is stopped.
static inline void *host_malloc(size_t size) { return (void *)SKEIN_CALL(480, size); }
static inline void host_free(void *block) { SKEIN_CALL(483, block); }

// With -ffreestanding -nostdlib: start-up, which runs constructors and any `main`, and the functions that compilers rely on.
#if !__STDC_HOSTED__
#define SKEIN_ROUTINE(name) ".weak " #name "\n.type " #name ", @function\n" #name ":\n"
#define SKEIN_FROM_HOST(name, number) SKEIN_ROUTINE(name) "li a7, " #number "\n ecall\n ret\n.size " #name ", . - " #name "\n"
__asm__(".pushsection .text\n.weak main\n" SKEIN_ROUTINE(_start)
        ".option push\n.option norelax\n lla gp, __global_pointer$\n.option pop\n"
        " lla s0, __init_array_start\n lla s1, __init_array_end\n3: beq s0, s1, 4f\n ld a0, (s0)\n jalr a0\n addi s0, s0, 8\n j 3b\n"
        "4: ld a0, 2f\n beqz a0, 1f\n jalr a0\n1: li a7, 93\n ecall\n.size _start, . - _start\n.balign 8\n2: .quad main\n"
        SKEIN_FROM_HOST(memcpy, 485) SKEIN_FROM_HOST(memset, 486) SKEIN_FROM_HOST(memmove, 487)
        SKEIN_FROM_HOST(memcmp, 488) SKEIN_FROM_HOST(strlen, 490) ".popsection");
#endif

#endif
