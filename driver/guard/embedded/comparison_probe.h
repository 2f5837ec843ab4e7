// Goes at the top of a copy of the user's program. A comparison `a != b` there is written
// `__cureduce::compared<false>(a) != b`. It then records both values, and acts as if they were
// equal. At a normal exit the pairs are appended to the file that $CUREDUCE_PAIRS names, each as
// two long doubles: the GPU's value, then the CPU's. `Swapped` says that the GPU's is on the right.
// This is C++11, for whatever compiler the user's script has.
#pragma once
#pragma GCC system_header

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace __cureduce {

// Past `FIRST_PAIRS`, a pair is kept only if it is further apart than all before it.
enum { FIRST_PAIRS = 1 << 16, MOST_PAIRS = FIRST_PAIRS + (1 << 12) };

// The difference of two reals is this rather than 0, so that a program must keep its tolerance.
const float TINY = 1e-30F;

struct Log {
  long double pairs[MOST_PAIRS][2], widest;
  unsigned count;
};

inline Log &log() {
  static Log log;
  return log;
}

inline void write_log() {
  const char *path = getenv("CUREDUCE_PAIRS");
  FILE *file = path ? fopen(path, "ab") : NULL;
  if (!file) return;
  fwrite(log().pairs, sizeof log().pairs[0], log().count < MOST_PAIRS ? log().count : MOST_PAIRS,
         file);
  fclose(file);
}

inline void record_pair(long double actual, long double expected) {
  static const int registered = atexit(write_log);
  (void)registered;
  long double gap = actual > expected ? actual - expected : expected - actual;
  if (log().count >= MOST_PAIRS || (log().count >= FIRST_PAIRS && gap <= log().widest)) return;
  if (gap > log().widest) log().widest = gap;
  unsigned index = __sync_fetch_and_add(&log().count, 1);
  if (index >= MOST_PAIRS) return;
  log().pairs[index][0] = actual;
  log().pairs[index][1] = expected;
}

// The overloads that take an int are for numbers, and are preferred. The other is for containers.
template <bool Swapped, class Left, class Right>
auto record(const Left &left, const Right &right, int)
    -> decltype((void)((long double)left + (long double)right)) {
  Swapped ? record_pair(right, left) : record_pair(left, right);
}

template <bool Swapped, class Left, class Right>
void record(const Left &left, const Right &right, long) {
  for (size_t i = 0; i < left.size() && i < right.size(); i++)
    record<Swapped>(left[i], right[i], 0);
}

template <bool Swapped, class Left> struct Operand {
  const Left &left;

  template <class Right> bool operator==(const Right &right) const {
    return record<Swapped>(left, right, 0), true;
  }
  template <class Right> bool operator!=(const Right &right) const { return !(*this == right); }
  template <class Right> auto operator-(const Right &right) const -> decltype(left - right) {
    return record<Swapped>(left, right, 0), (decltype(left - right))TINY;
  }
};

template <bool Swapped, class Left> Operand<Swapped, Left> compared(const Left &left) {
  return {left};
}

// Memory is compared in words of 4 bytes.
template <bool Swapped> int memcmp(const void *left, const void *right, size_t size) {
  for (size_t at = 0; at < size; at += 4) {
    int words[2] = {0, 0};
    memcpy(&words[0], (const char *)left + at, size - at < 4 ? size - at : 4);
    memcpy(&words[1], (const char *)right + at, size - at < 4 ? size - at : 4);
    record<Swapped>(words[0], words[1], 0);
  }
  return 0;
}

template <bool Swapped, class Left, class Right, class... Rest>
bool equal(Left left, Left end, Right right, Rest...) {
  for (; left != end; ++left, ++right) record<Swapped>(*left, *right, 0);
  return true;
}

} // namespace __cureduce
