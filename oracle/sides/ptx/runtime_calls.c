#include "oracle/sides/ptx/runtime_calls.h"

#include "oracle/sides/ptx/print.h"
#include "oracle/sides/ptx/source_checks.h"

static guint64 argument(const Instruction *self, Thread *thread, FrameExtent extent) {
  PtxValue value = {0};
  memcpy(&value.bits, thread->frame_bytes + extent.offset, MIN(extent.size, 8));
  memcpy(&value.unset, thread->frame_unset + extent.offset, MIN(extent.size, 8));
  if (value.unset) ptx_report_unset(thread, self, &value, "is printed");
  return value.bits;
}

void ptx_runtime_call(const char *name, const Instruction *self, Thread *thread,
                      const FrameExtent *arguments, const PtxCall *call) {
  SourceChecks *checks = thread->run->checks;
  if (checks && ptx_checks_call(checks, name, self, thread, arguments, call)) return;
  if (strcmp(name, "vprintf") == 0 && call->count == 2) {
    guint32 count = ptx_print(self, thread, argument(self, thread, arguments[0]),
                              argument(self, thread, arguments[1]));
    guint size = MIN(call->result.size, sizeof count);
    memcpy(thread->frame_bytes + call->result.offset, &count, size);
    memset(thread->frame_unset + call->result.offset, 0, size);
  } else if (strcmp(name, "__assertfail") == 0 && call->count > 0) {
    g_autofree char *text =
        ptx_read_string(self, thread, argument(self, thread, arguments[0]), 200);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    ptx_report(thread->run, VERDICT_DEVICE_FAULT, ptx_site(thread, self),
               "fails the assertion `%s`", valid);
    ptx_stop(thread->run);
  } else {
    ptx_give_up(thread->run, "cannot run the function `%s`", name);
  }
}
