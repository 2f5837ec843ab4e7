/* The vocabulary of the shipped files: the words and numbers in their texts and names. Quoting
 * those reveals nothing that the archive does not hold anyway. */
#pragma once

#include "grammar/source.h"

typedef GHashTable Vocabulary;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Vocabulary, g_hash_table_unref)

/* A word: a run of letters, digits, underscores and bytes outside ASCII. */
#define VOCABULARY_WORD "[\\w\\x80-\\xff]+"

/* `files` is an array of Source. */
Vocabulary *vocabulary_new(const GPtrArray *files);

/* Whether it has a word, in any letter case. */
gboolean vocabulary_has(Vocabulary *self, const char *word);

/* The matches of a pattern in a text, in their order. */
GStrv vocabulary_split(const char *pattern, const char *text);
