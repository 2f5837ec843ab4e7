/* Compares what two programs printed. White space does not count. Whole numbers must be equal, and
 * others within a tolerance, however C, Fortran, Julia or Python spell them; NaN equals NaN. */
#pragma once

#include "oracle/compare.h"

typedef enum { DISCORD_NONE, DISCORD_NUMBER, DISCORD_TEXT } DiscordKind;

typedef struct {
  DiscordKind kind; /* of the first difference */
  gsize at[2];      /* where that is in each text */
  double size;      /* the larger of the two numbers that are furthest apart: 0 if none differ, and
                       infinite if one of them is not finite */
  double tolerated; /* the largest relative difference that was within the tolerance */
} Discord;

/* A number counts as at least `floor` in size where the relative tolerance is applied. */
Discord printout_compare(GBytes *one, GBytes *other, Tolerance tolerance, double floor);

/* The part of a line around an offset, fit to be shown. `number` receives that of the line. */
char *printout_quote(GBytes *text, gsize at, guint *number);
