/* The functions that code built with -fsanitize=undefined calls, and the shim's own checks. */
#include "server.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

typedef struct {
  const char *file;
  uint32_t line, column;
} Location;

/* For an integer, `info` is twice the logarithm of its width, plus 1 if it is signed. */
typedef struct {
  uint16_t kind, info;
  char name[];
} TypeDescriptor;

/* The first members of the data that UBSan passes to most of its handlers. */
typedef struct {
  Location location;
  const TypeDescriptor *type, *second_type;
} Check;

typedef struct {
  char text[24];
} NumberText;

static unsigned width(const TypeDescriptor *type) { return 1u << (type->info >> 1); }

static NumberText number(const TypeDescriptor *type, uintptr_t value) {
  if (width(type) > 64) return (NumberText){"a 128-bit value"};
  NumberText result;
  unsigned spare = 64 - width(type);
  if (type->info & 1)
    snprintf(result.text, sizeof result.text, "%ld", (long)(value << spare) >> spare);
  else
    snprintf(result.text, sizeof result.text, "%lu", value << spare >> spare);
  return result;
}

static void overflow(const TypeDescriptor *type, uintptr_t a, const char *operation, uintptr_t b) {
  if (event_find(EVENT_UNDEFINED)) return;
  event(EVENT_UNDEFINED, "computes %s %s %s, which overflows %s", number(type, a).text, operation,
        number(type, b).text, type->name);
}

#define OVERFLOW(name, operation)                                                                  \
  void __ubsan_handle_##name##_overflow(const Check *check, uintptr_t a, uintptr_t b) {            \
    overflow(check->type, a, operation, b);                                                        \
  }
OVERFLOW(add, "+")
OVERFLOW(sub, "-")
OVERFLOW(mul, "*")

void __ubsan_handle_negate_overflow(const Check *check, uintptr_t a) {
  overflow(check->type, 0, "-", a);
}

void __ubsan_handle_divrem_overflow(const Check *check, uintptr_t a, uintptr_t b) {
  if (b == 0 || width(check->type) > 64) FATAL(EVENT_UNDEFINED, "divides by zero");
  overflow(check->type, a, "/", b);
}

void __ubsan_handle_shift_out_of_bounds(const Check *check, uintptr_t value, uintptr_t count) {
  if (event_find(EVENT_UNDEFINED)) return;
  NumberText by = number(check->second_type, count);
  if (count >= width(check->type))
    event(EVENT_UNDEFINED, "shifts a %u-bit value by %s", width(check->type), by.text);
  else
    event(EVENT_UNDEFINED, "computes %s << %s, which is negative or overflows %s",
          number(check->type, value).text, by.text, check->type->name);
}

void __ubsan_handle_out_of_bounds(const Check *check, uintptr_t index) {
  if (event_find(EVENT_OUT_OF_BOUNDS)) return;
  event(EVENT_OUT_OF_BOUNDS, "uses index %s of an array of type %s",
        number(check->second_type, index).text, check->type->name);
}

void __ubsan_handle_float_cast_overflow(const Check *check) {
  event(EVENT_UNDEFINED, "converts a %s that is outside the range of %s", check->type->name,
        check->second_type->name);
}

void __ubsan_handle_type_mismatch_v1(const Check *check, uintptr_t address) {
  if (address == 0) FATAL(EVENT_OUT_OF_BOUNDS, "follows a null pointer");
  event(EVENT_UNDEFINED, "accesses a %s at a misaligned address", check->type->name);
}

void __ubsan_handle_alignment_assumption(void) {
  event(EVENT_UNDEFINED, "assumes an alignment that the pointer lacks");
}

void __ubsan_handle_load_invalid_value(const Check *check, uintptr_t value) {
  event(EVENT_UNDEFINED, "loads %lu, which is not a value of %s", value, check->type->name);
}

void __ubsan_handle_invalid_builtin(void) {
  event(EVENT_UNDEFINED, "counts the leading or trailing zeros of 0");
}

void __ubsan_handle_missing_return(void) {
  FATAL(EVENT_UNDEFINED, "reaches the end of a function without returning a value");
}

void __ubsan_handle_builtin_unreachable(void) {
  FATAL(EVENT_UNDEFINED, "reaches code that it declares unreachable");
}

static long long magnitude(long long x, long long lowest) {
  if (x == lowest) event(EVENT_UNDEFINED, "takes the absolute value of %lld, which overflows", x);
  return x < 0 && x != lowest ? -x : x;
}

int __cureduce_abs(int x) { return magnitude(x, INT_MIN); }
long long __cureduce_llabs(long long x) { return magnitude(x, LLONG_MIN); }
ALIAS(__cureduce_labs, __cureduce_llabs);

static const char *cast_source;

void __cureduce_cast_from(const char *type) { cast_source = type; }

void __cureduce_cast_to(const char *type, const volatile void *address) {
  if (type && cast_source && strcmp(type, cast_source) != 0 &&
      !memory_is_untyped((uintptr_t)address))
    event(EVENT_UNDEFINED, "accesses an object of type %s as %s", cast_source, type);
}
