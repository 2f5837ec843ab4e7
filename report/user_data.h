/* The user's data in a case of the built-in oracle: the numbers other than zero in the files and
 * lists of its launch, and in the tables of its code. Each can be given a filler in its place. The
 * numbers of random() and iota() are not the user's, and expected values are left as they are. */
#pragma once

#include "oracle/builtin/evaluation.h"

typedef enum { FILLER_NONE, FILLER_ZERO, FILLER_ONE } Filler;
typedef enum { DATUM_IN_FILE, DATUM_IN_LAUNCH, DATUM_IN_CODE } DatumPlace;

/* One number. */
typedef struct {
  DatumPlace place;
  Filler filler; /* starts as FILLER_NONE; the caller sets it */
  gboolean is_one;
  /* The rest is private. */
  guint holder;     /* the index of its file, or of the case's text */
  Range range;      /* its bytes in that */
  const Type *type; /* in a file, if that is known */
} Datum;

typedef struct {
  GArray *numbers; /* of Datum */
  /* The rest is private. */
  Case *base;       /* the case in which each file() has a file of its own */
  GPtrArray *files; /* the names of those */
} UserData;

/* The evaluation must have a launch, and outlive the result. Files that are too large for repro.cu
 * are not looked at, since nothing of them is sent. */
UserData *user_data_new(const Evaluation *evaluation);
void user_data_free(UserData *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(UserData, user_data_free)

static inline Datum *user_data_at(const UserData *self, guint index) {
  return &g_array_index(self->numbers, Datum, index);
}

/* The case with the fillers in place. Its lines are those of the original. */
Case *user_data_fill(const UserData *self);
