#include "oracle/sides/ptx/runtime_calls.h"

#include "oracle/sides/ptx/access.h"
#include "oracle/sides/ptx/source_checks.h"

static guint64 argument(const Instruction *self, Thread *thread, FrameExtent extent) {
  PtxValue value = {0};
  memcpy(&value.bits, thread->frame_bytes + extent.offset, MIN(extent.size, 8));
  memcpy(&value.unset, thread->frame_unset + extent.offset, MIN(extent.size, 8));
  if (value.unset) ptx_report_unset(thread, self, &value, "is printed");
  return value.bits;
}

static guint64 read_printed(const Instruction *self, Thread *thread, guint64 address, guint size) {
  PtxValue value = ptx_access_read(self, thread, address, size);
  if (value.unset) ptx_report_unset(thread, self, &value, "is printed");
  return value.bits;
}

/* A read that fails gives 0, which ends the string. */
static char *read_string(const Instruction *self, Thread *thread, guint64 address, gsize limit) {
  GString *text = g_string_new(NULL);
  for (char c; address && text->len < limit && (c = read_printed(self, thread, address++, 1));)
    g_string_append_c(text, c);
  return g_string_free(text, FALSE);
}

/* Takes the next of printf's arguments, which lie each at its own alignment. */
static guint64 next_printed(const Instruction *self, Thread *thread, guint64 *list, guint size) {
  *list = (*list + size - 1) / size * size + size;
  return read_printed(self, thread, *list - size, size);
}

/* Prints nothing, but reads all that the device would. Returns the number of arguments. */
static guint32 print(const Instruction *self, Thread *thread, guint64 address, guint64 list) {
  g_autofree char *format = read_string(self, thread, address, G_MAXSIZE);
  guint32 count = 0;
  for (const char *at = format; (at = strchr(at, '%')); at++) {
    gboolean wide = FALSE;
    gsize precision = G_MAXSIZE;
    for (at++; *at && strchr("#0123456789-+ .*hlzjt", *at); at++) {
      wide |= strchr("lzjt", *at) != NULL;
      if (*at == '.') precision = strtoul(at + 1, NULL, 10);
      if (*at != '*') continue;
      guint64 given = next_printed(self, thread, &list, 4);
      if (at[-1] == '.') precision = given;
      count++;
    }
    if (!*at) break;
    if (*at == '%') continue;
    guint64 value = next_printed(self, thread, &list, wide || strchr("aAeEfFgGps", *at) ? 8 : 4);
    if (*at == 's') g_free(read_string(self, thread, value, precision));
    count++;
  }
  return count;
}

void ptx_runtime_call(const char *name, const Instruction *self, Thread *thread,
                      const FrameExtent *arguments, const PtxCall *call) {
  SourceChecks *checks = thread->run->checks;
  if (checks && ptx_checks_call(checks, name, self, thread, arguments, call)) return;
  if (strcmp(name, "vprintf") == 0 && call->count == 2) {
    guint32 count = print(self, thread, argument(self, thread, arguments[0]),
                          argument(self, thread, arguments[1]));
    guint size = MIN(call->result.size, sizeof count);
    memcpy(thread->frame_bytes + call->result.offset, &count, size);
    memset(thread->frame_unset + call->result.offset, 0, size);
  } else if (strcmp(name, "__assertfail") == 0 && call->count > 0) {
    g_autofree char *text = read_string(self, thread, argument(self, thread, arguments[0]), 200);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    ptx_report(thread->run, VERDICT_DEVICE_FAULT, ptx_site(thread, self),
               "fails the assertion `%s`", valid);
    ptx_stop(thread->run);
  } else {
    ptx_give_up(thread->run, "cannot run the function `%s`", name);
  }
}
