/* Kept regions: text that the user wants left alone, from a comment `cureduce: keep` to a comment
 * `cureduce: end`, in any source and any language. Passes know nothing of them; what they propose
 * is filtered. The markers stay in the text, so each case has its own regions, and a resumed run
 * finds them. */
#pragma once

#include "reducer/edit/edit.h"

/* Fails with ERROR_INPUT if a marker has no partner. */
gboolean keep_check(const Source *source, GError **error);

/* The regions of a source, as an array of Range, in order. Each has its markers, and the
 * indentation before the first. */
GArray *keep_regions(const Source *source);

/* Takes out of an array of Edit what would change or copy a region of `test_case`. An edit that is
 * left with no replacement stays in the array. */
void keep_filter(const Case *test_case, GPtrArray *edits);

/* `formatted` is another layout of `test_case`. Returns a case like it, with the regions as they
 * are in `test_case`; or where that cannot be done, a reference to `test_case`. */
Case *keep_restore(Case *test_case, const Case *formatted);
