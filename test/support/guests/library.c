// Leans on the C library: formatting, the heap, sorting, maths in every rounding mode, and long jumps.

#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local uint64_t state = 88172645463325252u;
static jmp_buf escape;

static uint64_t next(void) {
  state ^= state << 13, state ^= state >> 7, state ^= state << 17;
  return state;
}

static int by_value(const void *a, const void *b) { return (*(int64_t *)a > *(int64_t *)b) - (*(int64_t *)a < *(int64_t *)b); }

static void descend(int depth) {
  if (depth == 3000) longjmp(escape, depth);
  if (depth < 5000) descend(depth + 1);
  puts("not reached");
}

int main(void) {
  size_t count = 0;
  int64_t *numbers = NULL;
  for (size_t room = 16; room <= 32768; room *= 2) {
    numbers = realloc(numbers, room * sizeof *numbers);
    while (count < room) numbers[count++] = (int64_t)next();
  }
  qsort(numbers, count, sizeof *numbers, by_value);
  printf("%ld %lu %d\n", numbers[count / 2], (uint64_t)((__int128)numbers[0] * numbers[9] >> 64), __builtin_popcountl(numbers[5]));
  free(numbers);
  char *large = calloc(1, 3 << 20);
  printf("%d\n", large[next() % (3 << 20)]);

  const int modes[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
  for (int round = 0; round < 200; round++) {
    fesetround(modes[round % 4]);
    feclearexcept(FE_ALL_EXCEPT);
    volatile double x = (double)(int64_t)next() / 0x1p58, y = ldexp(x, round * 11 - 1100);
    volatile float z = (float)y * 3;
    printf("%a %a %a %a %a %ld %.17g %Lg", sin(x), exp(x), pow(fabs(x), 1.3), fma(x, y, 1), z, lround(x), y, sqrtl(x));
    printf(" %x\n", fetestexcept(FE_ALL_EXCEPT));
  }

  struct __attribute__((packed)) { char tag; uint64_t value; } odd[600];
  for (int index = 0; index < 600; index++) *(volatile uint64_t *)((char *)&odd[index] + 1) = next();
  atomic_long total = 0;
  for (int index = 0; index < 600; index++) atomic_fetch_xor(&total, odd[index].value);
  printf("%lx %g\n", (long)total, strtod("0x1.8p1", NULL));
  if (!setjmp(escape)) descend(0);
  return 7;
}
