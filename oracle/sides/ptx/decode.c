/* The decoder: reads an instruction's operands as its form describes them, and appends its code. */

#include "oracle/sides/ptx/parser.h"
#include "oracle/sides/ptx/video.h"

enum { EPILOGUE_LIMIT = 8 };

/* An instruction that is being decoded. */
typedef struct {
  PtxParser *parser;
  Lexer *lexer;
  Instruction main;
  guint inputs, outputs;
  guint32 elements[8];                  /* of a vector that is too long for one Instruction */
  Instruction epilogue[EPILOGUE_LIMIT]; /* the steps that follow it */
  guint epilogue_length;
} Decoder;

typedef struct {
  PtxText text;
  Instruction instruction;
} KnownOpcode;

/* A blank instruction for an opcode. It has no form if the opcode is unknown. */
static Instruction blank(PtxParser *parser, PtxText opcode) {
  KnownOpcode *known = g_hash_table_lookup(parser->opcodes, &opcode);
  if (!known) {
    known = g_new0(KnownOpcode, 1);
    known->text = opcode;
    ptx_form_match(opcode, &known->instruction);
    g_hash_table_insert(parser->opcodes, &known->text, known);
  }
  return known->instruction;
}

static Instruction helper(PtxParser *parser, const char *opcode, guint32 result, guint32 operand) {
  Instruction self = blank(parser, ptx_text(opcode));
  self.mask = ptx_ones(self.width);
  self.out[0] = result;
  self.in[0] = operand;
  return self;
}

static guint emit(PtxParser *parser, Instruction instruction) {
  instruction.place = parser->place;
  g_array_append_val(parser->program->code, instruction);
  return parser->program->code->len - 1;
}

static guint32 new_slot(PtxParser *parser, PtxValue value) {
  g_array_append_val(parser->function->slots, value);
  return parser->function->slots->len - 1;
}

static guint32 new_register(PtxParser *parser, guint width) {
  return new_slot(parser, (PtxValue){.unset = ptx_ones(width)});
}

static guint32 constant(PtxParser *parser, guint64 bits) {
  if (bits == 0) return SLOT_ZERO;
  guint32 slot = GPOINTER_TO_UINT(g_hash_table_lookup(parser->constants, GSIZE_TO_POINTER(bits)));
  if (!slot) {
    slot = new_slot(parser, (PtxValue){.bits = bits});
    g_hash_table_insert(parser->constants, GSIZE_TO_POINTER(bits), GUINT_TO_POINTER(slot));
  }
  return slot;
}

/* The slot that holds the address of a local object, which is added to `locals` if need be. */
static guint32 local_address(PtxParser *parser, GArray *locals, FrameExtent extent) {
  for (guint i = locals->len; i-- > 0;) {
    const Local *local = &g_array_index(locals, Local, i);
    if (local->extent.offset == extent.offset && local->extent.size == extent.size)
      return local->slot;
  }
  Local local = {extent, new_slot(parser, (PtxValue){0})};
  g_array_append_val(locals, local);
  return local.slot;
}

guint64 ptx_literal_bits(Literal literal, Scalar type) {
  if (type == SCALAR_PRED) return literal.bits != 0;
  if (literal.kind == LITERAL_DOUBLE && type == SCALAR_F32)
    return ptx_float_bits((float)ptx_double(literal.bits));
  if (literal.kind == LITERAL_FLOAT && type == SCALAR_F64)
    return ptx_double_bits(ptx_float(literal.bits));
  return literal.bits;
}

/* The slot of the register called `name`, or 0. */
static guint32 find_register(PtxParser *parser, PtxText name, guint *width) {
  PtxText stem = name;
  while (stem.length > 1 && g_ascii_isdigit(stem.start[stem.length - 1])) stem.length--;
  guint64 number = 0;
  for (gsize i = stem.length; i < name.length; i++) number = number * 10 + name.start[i] - '0';
  PtxSymbol *symbol = stem.length < name.length ? ptx_parser_find(parser, stem) : NULL;
  while (symbol && number >= symbol->range) symbol = symbol->hidden;
  /* Inline assembly may declare a `%r1` of its own inside the function's `%r<9>`. */
  PtxSymbol *single = ptx_parser_find(parser, name);
  if (single && !single->range && (!symbol || single->name.start > symbol->name.start)) {
    symbol = single;
    number = 0;
  }
  if (!symbol || symbol->kind != PTX_SYMBOL_REGISTER) return 0;
  if (number >= symbol->slots->len) g_array_set_size(symbol->slots, number + 1);
  guint32 *slot = &g_array_index(symbol->slots, guint32, number);
  if (!*slot) *slot = new_register(parser, symbol->width);
  *width = symbol->width;
  return *slot;
}

static gboolean read_offset(Lexer *lexer, gint64 *offset) {
  guint64 value = 0;
  if ((ptx_lexer_mark(lexer, '+') || ptx_lexer_at(lexer, '-')) && !ptx_lexer_integer(lexer, &value))
    return FALSE;
  *offset = (gint64)value;
  return TRUE;
}

/* Appends a step that gives a new register its value, and returns that. */
static guint32 prepare(Decoder *self, Instruction step) {
  step.out[0] = new_register(self->parser, step.width);
  emit(self->parser, step);
  return step.out[0];
}

static guint32 add_offset(Decoder *self, guint32 slot, gint64 offset) {
  if (offset == 0) return slot;
  Instruction sum = helper(self->parser, "add.u64", 0, slot);
  sum.in[1] = constant(self->parser, offset);
  return prepare(self, sum);
}

static gboolean read_named_source(Decoder *self, guint width, guint32 *slot) {
  PtxParser *parser = self->parser;
  PtxText name;
  guint register_width;
  gint64 offset;
  if (!ptx_lexer_take(self->lexer, LEXEME_NAME, &name)) return FALSE;
  if ((*slot = find_register(parser, name, &register_width))) return TRUE;
  const PtxSymbol *symbol = ptx_parser_find(parser, name);
  if (!symbol) {
    Instruction special = blank(parser, name);
    if (!special.form || !special.form->compute || *special.form->operands) return FALSE;
    special.mask = ptx_ones(ptx_is(&special, "%globaltimer") ? 64 : 32);
    *slot = prepare(self, special);
    return TRUE;
  }
  if (!read_offset(self->lexer, &offset) || (width < 64 && symbol->space != SPACE_SHARED))
    return FALSE;
  if (symbol->kind == PTX_SYMBOL_ADDRESS)
    *slot = constant(parser, (symbol->address + offset) & ptx_ones(width));
  else if (symbol->kind == PTX_SYMBOL_FRAME)
    *slot =
        add_offset(self, local_address(parser, parser->function->locals, symbol->extent), offset);
  return *slot != 0;
}

static gboolean read_scalar(Decoder *self, Scalar type, guint width, guint32 *slot) {
  Literal literal;
  gboolean negated = ptx_lexer_mark(self->lexer, '!');
  if (ptx_lexer_literal(self->lexer, &literal))
    *slot = constant(self->parser, ptx_literal_bits(literal, type) & ptx_ones(width));
  else if (!read_named_source(self, width, slot))
    return FALSE;
  if (negated) *slot = prepare(self, helper(self->parser, "not.pred", 0, *slot));
  return TRUE;
}

/* The number of elements in the braces that come next. */
static guint count_elements(Lexer lexer) {
  guint count = 1;
  for (; lexer.kind != LEXEME_END && !ptx_lexer_at(&lexer, '}') && !ptx_lexer_at(&lexer, ';');
       ptx_lexer_advance(&lexer))
    count += ptx_lexer_at(&lexer, ',');
  return count;
}

static gboolean read_destination(Decoder *self, guint32 *slot, guint64 *mask) {
  PtxText name;
  guint width = 64;
  if (!ptx_lexer_take(self->lexer, LEXEME_NAME, &name)) return FALSE;
  *slot = ptx_text_is(name, "_") ? SLOT_SINK : find_register(self->parser, name, &width);
  *mask = ptx_ones(width);
  return *slot != 0;
}

/* Reads `count` registers or values in braces, which one alone may do without. */
static gboolean read_vector(Decoder *self, gboolean result, guint count, guint width,
                            guint32 *slots, guint64 *mask) {
  gboolean braces = ptx_lexer_mark(self->lexer, '{');
  for (guint i = 0; i < count; i++) {
    guint64 element_mask;
    if (i > 0 && !(braces && ptx_lexer_mark(self->lexer, ','))) return FALSE;
    if (!(result ? read_destination(self, &slots[i], &element_mask)
                 : read_scalar(self, self->main.type, width, &slots[i])))
      return FALSE;
    if (result && slots[i] != SLOT_SINK) *mask = element_mask;
  }
  return !braces || ptx_lexer_mark(self->lexer, '}');
}

/* Reads the `{a, b}` that stands for one wider value. */
static gboolean read_parts(Decoder *self, gboolean result, guint width, guint32 *slot) {
  guint count = count_elements(*self->lexer), part = width / count;
  guint32 slots[4] = {0};
  guint64 mask;
  if (count > 4 || count == 3 || part < 8 || !read_vector(self, result, count, part, slots, &mask))
    return FALSE;
  if (!result) {
    Instruction pack = helper(self->parser, "%pack.b64", 0, 0);
    memcpy(pack.in, slots, sizeof slots);
    pack.from_width = part;
    pack.count = count;
    *slot = prepare(self, pack);
    return TRUE;
  }
  *slot = new_register(self->parser, width);
  self->main.mask = ptx_ones(width);
  for (guint i = 0; i < count && self->epilogue_length < EPILOGUE_LIMIT; i++) {
    Instruction unpack = helper(self->parser, "shr.b64", slots[i], *slot);
    unpack.in[1] = constant(self->parser, i * part);
    unpack.mask = ptx_ones(part);
    self->epilogue[self->epilogue_length++] = unpack;
  }
  return TRUE;
}

static gboolean is_within(FrameExtent extent, gint64 offset, guint size) {
  return offset >= 0 && (guint64)offset + size <= extent.size && offset % size == 0;
}

static gboolean read_address(Decoder *self, Instruction *access) {
  Lexer *lexer = self->lexer;
  if (!ptx_lexer_mark(lexer, '[')) return FALSE;
  const PtxSymbol *symbol = ptx_parser_find(self->parser, lexer->text);
  if (symbol && symbol->kind == PTX_SYMBOL_FRAME) {
    ptx_lexer_advance(lexer);
    if (!read_offset(lexer, &access->offset)) return FALSE;
    guint size = access->count * ptx_type_bytes(access);
    if (is_within(symbol->extent, access->offset, MAX(size, 1))) {
      access->space = SPACE_FRAME;
      access->offset += symbol->extent.offset;
    } else {
      access->base = local_address(self->parser, self->parser->function->locals, symbol->extent);
    }
    return ptx_lexer_mark(lexer, ']');
  }
  if (symbol && symbol->space == SPACE_SHARED) access->space = SPACE_SHARED;
  return read_scalar(self, SCALAR_U64, 64, &access->base) && read_offset(lexer, &access->offset) &&
         ptx_lexer_mark(lexer, ']');
}

/* Reads a register with a suffix such as `.b0`. */
static gboolean read_video_operand(Decoder *self, gboolean result, guint32 *slot) {
  PtxText name = self->lexer->text, selector = {name.start, 0};
  const char *dot = memchr(name.start, '.', name.length);
  if (dot) {
    selector = (PtxText){dot + 1, name.start + name.length - dot - 1};
    self->lexer->text.length = dot - name.start;
  }
  return ptx_video_select(&self->main, result ? 0 : self->inputs, selector) &&
         (result ? read_destination(self, slot, &self->main.mask)
                 : read_scalar(self, SCALAR_U32, 32, slot));
}

static gboolean read_operand(Decoder *self, char letter) {
  Instruction *main = &self->main;
  gboolean result = g_ascii_isupper(letter);
  Scalar type = main->type;
  guint width = main->width << !!(main->flags & FLAG_PAIR);
  switch (g_ascii_tolower(letter)) {
  case 'm': return read_address(self, main);
  case 'n': {
    Instruction access = {0};
    if (!read_address(self, &access) || access.space == SPACE_FRAME) return FALSE;
    main->in[self->inputs++] = add_offset(self, access.base, access.offset);
    return TRUE;
  }
  case 'v':
    if (main->count == 8) return read_vector(self, result, 8, width, self->elements, &main->mask);
    if (result) self->outputs = main->count;
    if (!result) self->inputs = main->count;
    return read_vector(self, result, main->count, width, result ? main->out : main->in,
                       &main->mask);
  case 'f':
    type = main->from;
    width = main->from_width << !!(main->flags & FLAG_FROM_PAIR);
    break;
  case 'z':
    /* Its step has to know that it is there, and whether it is a predicate. */
    find_register(self->parser, self->lexer->text, &width);
    main->from = width == 1 ? SCALAR_PRED : SCALAR_U32;
    break;
  case 'w': width *= 2; break;
  case 'u': width = ptx_scalar_width(type = SCALAR_U32); break;
  case 'q': width = ptx_scalar_width(type = SCALAR_U64); break;
  case 'p': width = ptx_scalar_width(type = SCALAR_PRED); break;
  default: break;
  }
  if ((result ? self->outputs : self->inputs) == 4) return FALSE;
  guint32 *slot = result ? &main->out[self->outputs++] : &main->in[self->inputs++];
  if (g_ascii_tolower(letter) == 's') return read_video_operand(self, result, slot);
  if (ptx_lexer_at(self->lexer, '{')) return read_parts(self, result, width, slot);
  return result ? read_destination(self, slot, &main->mask) : read_scalar(self, type, width, slot);
}

/* Makes a computed second result a step of its own. That goes first, before the main result can
 * overwrite an operand. */
static void split_second_result(Decoder *self) {
  Instruction second = self->main;
  second.compute = second.form->second;
  second.form = helper(self->parser, "%second", 0, 0).form;
  second.mask = 1;
  self->epilogue[self->epilogue_length++] =
      helper(self->parser, "mov.pred", self->main.out[1], prepare(self, second));
  self->main.out[1] = 0;
}

static gboolean read_operands(Decoder *self) {
  Instruction *main = &self->main;
  gboolean first = TRUE, optional = FALSE;
  for (const char *letter = main->form->operands; *letter; letter++) {
    guint64 mask;
    if (*letter == '?') {
      optional = TRUE;
    } else if (*letter == '0' || *letter == 'c') {
      main->in[self->inputs++] = *letter == 'c' ? SLOT_CARRY : SLOT_ZERO;
    } else if (*letter == 'C') {
      main->out[1] = SLOT_CARRY;
    } else if (*letter == '|') {
      if (ptx_lexer_mark(self->lexer, '|') && !read_destination(self, &main->out[1], &mask))
        return FALSE;
    } else if (optional && ptx_lexer_at(self->lexer, ';')) {
      break;
    } else {
      if (!(first || ptx_lexer_mark(self->lexer, ',')) || !read_operand(self, *letter))
        return FALSE;
      first = FALSE;
    }
  }
  if (main->form->second && main->out[1]) split_second_result(self);
  return TRUE;
}

/* Reads `(a, b)` and appends their extents to the program's. */
static gboolean read_call_list(Decoder *self) {
  PtxText name;
  if (!ptx_lexer_mark(self->lexer, '(')) return FALSE;
  while (ptx_lexer_take(self->lexer, LEXEME_NAME, &name)) {
    const PtxSymbol *symbol = ptx_parser_find(self->parser, name);
    if (!symbol || symbol->kind != PTX_SYMBOL_FRAME) return FALSE;
    g_array_append_val(self->parser->program->extents, symbol->extent);
    ptx_lexer_mark(self->lexer, ',');
  }
  return ptx_lexer_mark(self->lexer, ')');
}

static gboolean read_call(Decoder *self) {
  PtxProgram *program = self->parser->program;
  PtxCall call = {.first = program->extents->len};
  if (ptx_lexer_at(self->lexer, '(')) {
    if (!read_call_list(self) || program->extents->len != call.first + 1) return FALSE;
    call.result = g_array_index(program->extents, FrameExtent, call.first++);
    ptx_lexer_mark(self->lexer, ',');
  }
  if (!read_scalar(self, SCALAR_U64, 64, &self->main.in[0])) return FALSE;
  PtxText prototype;
  while (ptx_lexer_mark(self->lexer, ','))
    if (!ptx_lexer_take(self->lexer, LEXEME_NAME, &prototype) && !read_call_list(self))
      return FALSE;
  call.count = program->extents->len - call.first;
  self->main.offset = program->calls->len;
  g_array_append_val(program->calls, call);
  return TRUE;
}

/* A branch that is taken unless `condition` equals `unless`. */
static Instruction branch(PtxParser *parser, guint32 condition, guint64 unless) {
  Instruction self = helper(parser, "bra", 0, condition);
  self.kind = KIND_BRANCH;
  self.mask = unless;
  return self;
}

static void emit_jump(PtxParser *parser, Instruction branch, PtxText label) {
  Jump jump = {label, emit(parser, branch)};
  g_array_append_val(parser->jumps, jump);
}

/* `brx` skips into the row of branches that follows it. */
static gboolean read_indexed_branch(Decoder *self) {
  PtxText name;
  if (!read_operands(self) || !ptx_lexer_mark(self->lexer, ',') ||
      !ptx_lexer_take(self->lexer, LEXEME_NAME, &name) || !ptx_lexer_at(self->lexer, ';'))
    return FALSE;
  const PtxSymbol *table = ptx_parser_find(self->parser, name);
  if (!table || !table->targets) return FALSE;
  self->main.offset = table->targets->len;
  emit(self->parser, self->main);
  for (guint i = 0; i < table->targets->len; i++)
    emit_jump(self->parser, branch(self->parser, SLOT_ZERO, 1),
              g_array_index(table->targets, PtxText, i));
  return TRUE;
}

/* Makes `add.u64 %rd1, %SP, 32` the address of an object of its own; see depot.c. */
static void claim_piece(Decoder *self) {
  PtxParser *parser = self->parser;
  Instruction *main = &self->main;
  guint width;
  if (!parser->debug || main->type != SCALAR_U64 || !ptx_is(main, "add") ||
      main->in[0] != find_register(parser, ptx_text("%SP"), &width) || !main->in[0] ||
      parser->function->locals->len == 0)
    return;
  FrameExtent depot = g_array_index(parser->function->locals, Local, 0).extent;
  PtxValue offset = g_array_index(parser->function->slots, PtxValue, main->in[1]);
  if (offset.unset || offset.bits >= depot.size) return;
  FrameExtent piece = {depot.offset + offset.bits, depot.size - offset.bits};
  *main = helper(parser, "mov.u64", main->out[0], local_address(parser, parser->pieces, piece));
}

/* Makes an access to eight elements two to four, after a step that checks the whole address. */
static void split_long_vector(Decoder *self) {
  Instruction *main = &self->main, whole = *main;
  whole.form = helper(self->parser, "%locate", 0, 0).form;
  whole.step = whole.form->step;
  emit(self->parser, whole);
  main->count = 4;
  Instruction *upper = &self->epilogue[self->epilogue_length++];
  *upper = *main;
  upper->offset += 4 * ptx_type_bytes(main);
  gboolean stores = main->form->traits & TRAIT_STORES;
  memcpy(stores ? main->in : main->out, self->elements, sizeof main->in);
  memcpy(stores ? upper->in : upper->out, self->elements + 4, sizeof main->in);
}

/* Rewrites arithmetic on floats that has a third operand to compare, or halves among its operands,
 * as the steps that it stands for. */
static void split_arithmetic(Decoder *self) {
  Instruction *main = &self->main;
  const char *operands = main->form->operands;
  if (ptx_is(main, "min") || ptx_is(main, "max")) {
    guint32 third = main->in[2];
    main->in[2] = main->from = 0;
    main->in[0] = prepare(self, *main);
    main->in[1] = third;
  } else if (ptx_is(main, "add") || ptx_is(main, "sub") || ptx_is(main, "fma")) {
    const char *widen = main->from == SCALAR_F16 ? "cvt.f32.f16" : "cvt.f32.bf16";
    for (guint i = 0; operands[i + 1] == 'f'; i++)
      main->in[i] = prepare(self, helper(self->parser, widen, 0, main->in[i]));
    main->from = main->from_width = 0;
  }
}

static void note_traits(PtxProgram *program, const Instruction *instruction) {
  guint traits = instruction->form->traits;
  if (ptx_is_inexact(instruction)) program->inexact = TRUE;
  if (ptx_is(instruction, "membar") || ptx_is(instruction, "fence") ||
      instruction->flags & FLAG_RELEASE)
    program->has_fences = TRUE;
  if (traits & TRAIT_COMMUNICATES || instruction->flags & (FLAG_VOLATILE | FLAG_STRONG))
    program->communicates = TRUE;
  if (instruction->flags & FLAG_READ_ONLY) program->loads_read_only = TRUE;
}

static gboolean read_unguarded(Decoder *self) {
  if (ptx_is(&self->main, "brx.idx")) return read_indexed_branch(self);
  if (!(ptx_is(&self->main, "call") ? read_call(self) : read_operands(self)) ||
      !ptx_lexer_at(self->lexer, ';'))
    return FALSE;
  claim_piece(self);
  if (self->main.type == SCALAR_F32 && self->main.from) split_arithmetic(self);
  if (self->main.count == 8) split_long_vector(self);
  note_traits(self->parser->program, &self->main);
  emit(self->parser, self->main);
  for (guint i = 0; i < self->epilogue_length; i++) emit(self->parser, self->epilogue[i]);
  return TRUE;
}

void ptx_decode(PtxParser *parser) {
  Lexer *lexer = &parser->lexer;
  Decoder self;
  self.parser = parser;
  self.lexer = lexer;
  self.inputs = self.outputs = self.epilogue_length = 0;
  GArray *code = parser->program->code;
  guint first = code->len;
  guint32 guard = SLOT_ZERO;
  gboolean guarded = ptx_lexer_mark(lexer, '@'), negated = !guarded || ptx_lexer_mark(lexer, '!');
  PtxText opcode = lexer->text, label;
  if ((guarded && !read_named_source(&self, 1, &guard)) ||
      !ptx_lexer_take(lexer, LEXEME_NAME, &opcode)) {
    ptx_decode_unsupported(parser, opcode.start);
    return;
  }
  self.main = blank(parser, opcode);
  gboolean jumps = self.main.form && ptx_is(&self.main, "bra");
  if (jumps && ptx_lexer_take(lexer, LEXEME_NAME, &label)) {
    emit_jump(parser, branch(parser, guard, negated), label);
  } else {
    guint skip = guarded ? emit(parser, branch(parser, guard, !negated)) : 0, body = code->len;
    if (jumps || !self.main.form || *opcode.start == '%' || !read_unguarded(&self)) {
      g_array_set_size(code, body);
      ptx_decode_unsupported(parser, opcode.start);
    }
    if (guarded) ptx_instruction(parser->program, skip)->offset = code->len - skip;
  }
  ptx_instruction(parser->program, first)->weight = 1;
}

void ptx_decode_bare(PtxParser *self, const char *opcode) {
  emit(self, helper(self, opcode, 0, 0));
}

void ptx_decode_unsupported(PtxParser *self, const char *start) {
  ptx_lexer_skip_past(&self->lexer, ';');
  g_autofree char *text = g_strndup(start, MIN(strcspn(start, ";\n"), 120));
  g_autofree char *valid = g_utf8_make_valid(g_strdelimit(text, "\t\r", ' '), -1);
  Instruction instruction = helper(self, "%unsupported", 0, 0);
  instruction.offset = self->program->strings->len;
  g_ptr_array_add(self->program->strings, g_strdup_printf("cannot run `%s`", g_strstrip(valid)));
  emit(self, instruction);
}
