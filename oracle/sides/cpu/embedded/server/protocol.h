/* The messages between cureduce and the server, framed as base/process.h describes.
 *
 * A request is a ServerRequest, a MemoryImage for each allocation and then for each argument, the
 * PointerPatches, and the bytes of all images. The answer is a RunReport for each run, the address
 * of each allocation, and for each run the bytes of all allocations, and what the first run has
 * printed. */
#pragma once

#include <stdint.h>

enum { RUN_COUNT = 2, STACK_DEPTH = 12, TEXT_SIZE = 200 };

/* The fill patterns, which unset bytes hold in each run: one for out() buffers, and one for all
 * other memory. Only the first run's have the top bit set. All ones are a NaN, which no arithmetic
 * absorbs. */
static const uint8_t BUFFER_FILLS[RUN_COUNT] = {0xa5, 0x5a};
static const uint8_t VARIABLE_FILLS[RUN_COUNT] = {0xff, 0x00};

typedef enum {
  EVENT_OUT_OF_BOUNDS,
  EVENT_DEADLOCK,
  EVENT_UNSET_USE,
  EVENT_UNDEFINED,
  EVENT_HANG,
  EVENT_FAULT,
  EVENT_UNSET_LOAD,     /* no fault in itself, but the likely cause if the runs differ */
  EVENT_UNSET_VARIABLE, /* a declaration, the next likeliest */
  EVENT_UNSUPPORTED,
  EVENT_COUNT,
} EventKind;

typedef struct {
  char library[4096];
  uint32_t grid[3], block[3];
  uint32_t shared_bytes;
  uint32_t runs;
  uint32_t has_volatile; /* if so, a loop may be waiting for another block */
  uint32_t stop_at;      /* a bit for each EventKind that ends a run */
  uint32_t on_host;      /* host code runs, in one thread; RunReport.stored_to is wanted */
  uint32_t allocations, arguments, patches;
  uint32_t print_limit; /* the most bytes to keep of what is printed */
  double timeout;       /* in seconds of processor time, for each run */
} ServerRequest;

typedef struct {
  char name[64];
  uint64_t size, element_size;
  uint32_t unset, variable;
} MemoryImage;

/* The 8 bytes at `offset` of an image are to hold an allocation's address plus `addend`. */
typedef struct {
  uint64_t image, offset, allocation;
  int64_t addend;
} PointerPatch;

typedef struct {
  uint32_t kind;
  uint32_t depth;
  uint64_t stack[STACK_DEPTH]; /* offsets in the library, innermost first */
  uint64_t thread;             /* all ones for none */
  char message[TEXT_SIZE];
} Event;

typedef struct {
  uint32_t started, finished;
  uint64_t count;
  Event events[EVENT_COUNT]; /* the first of each kind, in the order seen */
  uint64_t printed;          /* bytes */
  uint64_t stored_to; /* a bit for each of the first 64 allocations, if the request is on_host */
} RunReport;
