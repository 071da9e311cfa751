// Each kind of work gives a checksum. The benchmark picks one, and how much of it, by rewriting `choice` in the file.
// To rebuild work.elf, in this folder:
//   riscv64-linux-gnu-gcc -O2 -static -nostdlib -ffreestanding -fno-math-errno -I ../../include work.c -o work.elf

#include "skein.h"

static volatile char choice[] = "choice:\0\0";
static uint64_t state = 88172645463325252u;
static uint32_t numbers[1 << 16];
static uint8_t is_composite[1 << 20];

static uint64_t next(void) {
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

static uint64_t hash(void) {
  uint64_t sum = 0;
  for (int round = 0; round < 1000000; round++) sum = (sum ^ next()) * 0x100000001b3u;
  return sum;
}

static uint64_t sieve(void) {
  uint64_t primes = 0;
  for (uint32_t number = 0; number < sizeof is_composite; number++) is_composite[number] = number < 2;
  for (uint64_t number = 2; number < sizeof is_composite; number++) {
    if (is_composite[number]) continue;
    primes++;
    for (uint64_t multiple = number * number; multiple < sizeof is_composite; multiple += number) is_composite[multiple] = 1;
  }
  return primes;
}

static void quicksort(long low, long high) {
  if (low >= high) return;
  uint32_t pivot = numbers[(low + high) / 2];
  long left = low, right = high;
  while (left <= right) {
    while (numbers[left] < pivot) left++;
    while (numbers[right] > pivot) right--;
    if (left > right) break;
    uint32_t held = numbers[left];
    numbers[left++] = numbers[right];
    numbers[right--] = held;
  }
  quicksort(low, right);
  quicksort(left, high);
}

static uint64_t sort(void) {
  for (long index = 0; index < 1 << 16; index++) numbers[index] = next();
  quicksort(0, (1 << 16) - 1);
  return numbers[1000];
}

__attribute__((optimize("O1"), noinline)) static uint64_t fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
static uint64_t calls(void) { return fibonacci(27 + (next() == 0)); }

static uint64_t orbits(void) {
  double x = 1, y = 0, vx = 0, vy = 1.1 + (next() & 7) / 100.0;
  for (int step = 0; step < 300000; step++) {
    double square = x * x + y * y, pull = 0.001 / (square * __builtin_sqrt(square));
    vx -= x * pull, vy -= y * pull, x += vx * 0.001, y += vy * 0.001;
  }
  return (int64_t)(x * 1e15);
}

static uint64_t (*const KINDS[])(void) = {hash, sieve, sort, calls, orbits};

EXPORT Variant work(long kind, long rounds) {
  uint64_t sum = 0;
  while (rounds-- > 0) sum += KINDS[kind]();
  return from_int(sum);
}

EXPORT Variant add(long a, long b) { return from_int(a + b); }
EXPORT Variant move(Vector3 by) { return from_vector3((Vector3){by.x + 1, by.y, by.z}); }
EXPORT Variant measure(String text) { return from_int(string_length(text)); }

static long steps;
EXPORT Variant steps_taken(void) { return from_int(steps); }

// A small creature: it circles the origin, and faces the way it goes.
EXPORT Variant _physics_process(double delta) {
  Node self = get_node(".");
  Vector3 place = get_position(self);
  float pace = 4 * (float)delta / __builtin_sqrtf(place.x * place.x + place.z * place.z);
  set_position(self, (Vector3){place.x - place.z * pace, (float)host_sin(0.1 * ++steps + place.x), place.z + place.x * pace});
  set_rotation(self, (Vector3){0, (float)host_atan2(place.z, -place.x), 0});
  return nil();
}

int main(void) {
  Variant sum = work(choice[7], choice[8]);
  SKEIN_CALL(64, 1, &sum.integer, sizeof sum.integer);
  return 0;
}
