/* What the parts of the parser share: parser.c reads the module and its declarations, decode.c the
 * instructions, depot.c finds the variables in a function's local memory, and flow.c works over
 * each function once it is read.
 *
 * Nothing here fails. What cannot be read becomes an instruction that ends the run as unsupported,
 * or is left undeclared, so that its uses do. */
#pragma once

#include "oracle/sides/ptx/form.h"

typedef enum {
  SYMBOL_REGISTER, /* one, or a numbered range */
  SYMBOL_ADDRESS,  /* a function, or a variable with a fixed address */
  SYMBOL_FRAME,    /* in the local memory of its function */
  SYMBOL_LABEL,
} SymbolKind;

typedef struct Symbol Symbol;
struct Symbol {
  Text name;
  SymbolKind kind;
  Symbol *hidden; /* the one of this name in an outer scope */
  guint width;    /* of a register */
  guint range;    /* the number of registers, or 0 for one without a number */
  GArray *slots;  /* of guint32, by number; 0 until it is used */
  guint64 address;
  Space space;
  Extent extent;
  guint target;    /* a label's instruction */
  GArray *targets; /* of Text: the labels of a `.branchtargets` */
};

/* A branch whose label may be yet to come. */
typedef struct {
  Text label;
  guint instruction;
} Jump;

typedef struct {
  Lexer lexer;
  PtxProgram *program;
  gboolean debug;      /* the code is not optimized */
  GHashTable *names;   /* of the innermost Symbol, by name */
  GPtrArray *symbols;  /* all that are in scope, the innermost last */
  GHashTable *opcodes; /* of the opcodes matched so far */
  GHashTable *depots;  /* 1 + the index of a function, by the name of its depot */
  guint place;         /* the `.loc` in force */
  /* Of the function being read: */
  Function *function;
  GHashTable *constants; /* their slots */
  GArray *jumps;         /* of Jump */
  Text depot;
  GArray *pieces; /* of Local: the variables in its depot, their sizes still unknown */
} Parser;

static inline Symbol *ptx_parser_find(const Parser *self, Text name) {
  return g_hash_table_lookup(self->names, &name);
}

/* Reads one instruction up to its semicolon, and appends its code. */
void ptx_decode(Parser *parser);

/* Appends an instruction that has no operands. */
void ptx_decode_bare(Parser *self, const char *opcode);

/* Appends an instruction that cannot run, because of the text from `start` to the token in hand. */
void ptx_decode_unsupported(Parser *self, const char *start);

/* The bits of a literal as a value of `type`. */
guint64 ptx_literal_bits(Literal literal, Scalar type);

#define DEPOT_PREFIX "__local_depot"

/* Adds the pieces of the function's depot to its local objects. */
void ptx_depot_finish(Parser *self);

/* Narrows the pieces of all depots, from the `.debug_info` section that runs up to `end`. */
void ptx_depot_read_debug_info(Parser *self, const char *end);

/* Marks the loads that loops wait on, and lets short-lived registers share slots. The function's
 * code is the last in the program. */
void ptx_flow_finish(PtxProgram *program, Function *function);
