#include "grammar/parse.h"

#include "grammar/macro_mask.h"
#include "grammar/tree_builder.h"

static void find_owners(Tree *self) {
  for (Node *node = self->nodes; node < self->end; node++) {
    guint token = node->first;
    for (const Node *child = node->child;; token = child->end, child = child->next) {
      while (token < (child ? child->first : node->end)) self->owners[token++] = node;
      if (!child) break;
    }
  }
}

static void tree_free(gpointer data) {
  Tree *self = data;
  g_free(self->nodes);
  g_free(self->owners);
  g_array_unref(self->decorations);
  g_free(self);
}

/* The language to parse one file in. That of the case wins over the file's own for a header of a C
 * or C++ case, whatever its name, and for any file of the main file's kind, so that a loaded
 * grammar applies to
 * it. */
static const Language *choose_language(const Tokens *tokens, const Tokens *main,
                                       const Language *language) {
  const Language *own = tokens->language;
  return own == main->language || (language->clang && (own->is_text || own->clang)) ? language
                                                                                    : own;
}

GPtrArray *tree_array_new(const GPtrArray *files, const Language *language) {
  GPtrArray *trees = g_ptr_array_new_with_free_func(tree_free);
  g_autoptr(MacroMask) mask = NULL;
  for (guint file = 0; file < files->len; file++) {
    const Tokens *tokens = files->pdata[file];
    Tree *self = g_new(Tree, 1);
    *self = (Tree){file, tokens, .owners = g_new(Node *, tokens->code->len + 1),
                   .decorations = g_array_new(FALSE, FALSE, sizeof(Range)),
                   .language = choose_language(tokens, files->pdata[0], language)};
    g_autoptr(TreeBuilder) builder =
        self->language->parse ? tree_builder_new(tokens, self->language) : NULL;
    if (builder)
      tree_builder_finish(builder, self);
    else
      self->language->parse_c(self, mask ? mask : (mask = macro_mask_new(files, language)));
    find_owners(self);
    g_ptr_array_add(trees, self);
  }
  return trees;
}
