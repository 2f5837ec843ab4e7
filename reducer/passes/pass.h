/* A pass looks at a view and proposes edits. It never runs a test, waits, or decides how many edits
 * to try at once. Each pass is a row of the table in pass.c, and lives in the file of its family.
 */
#pragma once

#include "reducer/passes/editing.h"
#include "reducer/passes/nodes.h"

/* In a file of at most this size, long shots are worth their tests. */
enum { SMALL_FILE_TOKENS = 150 };

/* What a running pass has. */
typedef struct {
  const View *view;
  GPtrArray *edits;
  double risk, exposure; /* that its edits start with */
  gboolean moves;
} Pass;

/* A new empty edit, which is proposed if it is no longer empty when the pass ends. Borrowed. */
Edit *pass_propose(Pass *self);

/* Takes back the edit that was proposed last. */
void pass_withdraw(Pass *self);

typedef void PassFunction(Pass *pass);

/* launch.c */
PassFunction propose_fewer_threads, propose_smaller_data;
/* unreachable.c */
PassFunction propose_unreachable;
/* delete.c */
PassFunction propose_deletions, propose_elements;
/* hoist.c */
PassFunction propose_hoisted_statements, propose_operands, propose_constants;
/* parameters.c */
PassFunction propose_parameters;
/* resolve.c */
PassFunction propose_resolutions;
/* templates.c */
PassFunction propose_instances;
/* classes.c */
PassFunction propose_plainer_classes;
/* variables.c */
PassFunction propose_inlined_variables;
/* inline.c */
PassFunction propose_inlined_functions;
/* types.c */
PassFunction propose_simpler_types, propose_scalars;
/* temporaries.c */
PassFunction propose_without_temporaries;
/* ordinary.c */
PassFunction propose_ordinary_code;
/* addresses.c */
PassFunction propose_without_addresses;
/* preprocess.c */
PassFunction propose_preprocessing;
/* values.c */
PassFunction propose_slice, propose_taken_branches, propose_values;
/* excerpt.c */
PassFunction propose_calculations;
/* moment.c */
PassFunction propose_moment;
/* names.c */
PassFunction propose_names, propose_assigned_values;
/* parts.c */
PassFunction propose_parts;
/* records.c */
PassFunction propose_records;
/* splice.c */
PassFunction propose_spliced_functions;
/* fortran.c */
PassFunction propose_plainer_fortran;
/* text.c */
PassFunction propose_no_comments, propose_lines, propose_token_runs;
