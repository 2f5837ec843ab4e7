#include "oracle/sides/ptx/code_queries.h"

guint ptx_successor_count(const Instruction *at) {
  if (at->kind == KIND_BRANCH) return ptx_branches(at) ? 2 : 1;
  return ptx_is(at, "brx.idx") ? at->offset : !ptx_is(at, "ret") && !ptx_is(at, "exit");
}

/* `brx` skips into the row of branches that follows it. */
gint64 ptx_successor(const Instruction *at, guint index) {
  return at->kind != KIND_BRANCH ? index + 1 : index ? 1 : at->offset;
}

const PtxFunction *ptx_direct_callee(const PtxProgram *program, const PtxFunction *caller,
                                     const Instruction *at) {
  if (!ptx_is(at, "call") || at->in[0] >= caller->slots->len) return NULL;
  guint64 index =
      (g_array_index(caller->slots, PtxValue, at->in[0]).bits - WINDOW_BASE(WINDOW_CODE)) / 16;
  return index < program->functions->len ? program->functions->pdata[index] : NULL;
}

gboolean ptx_prints(const PtxProgram *program, const PtxFunction *caller, const Instruction *at) {
  const PtxFunction *callee = ptx_direct_callee(program, caller, at);
  return callee && g_str_equal(callee->name, "vprintf");
}
