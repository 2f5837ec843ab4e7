/* tokens FILE...: prints how many tokens the files have together, comments left out. */
#include "grammar/tokens.h"

#include <stdio.h>

int main(int argc, char **argv) {
  guint total = 0;
  for (int i = 1; i < argc; i++) {
    g_autofree char *text = NULL;
    gsize length;
    if (!g_file_get_contents(argv[i], &text, &length, NULL)) return 2;
    g_autoptr(Source) source = source_new(argv[i], text, length);
    g_autoptr(Tokens) tokens = tokens_new(source);
    total += tokens->code->len;
  }
  printf("%u\n", total);
  return 0;
}
