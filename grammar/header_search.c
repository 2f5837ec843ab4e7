#include "grammar/header_search.h"

#include <clang-c/Index.h>
#include <dlfcn.h>
#include <stdlib.h>

static void add_folder(GPtrArray *arguments, const char *flag, const char *folder,
                       const char *if_it_has) {
  g_autofree char *proof = g_build_filename(folder, if_it_has, NULL);
  if (g_file_test(proof, G_FILE_TEST_EXISTS))
    g_ptr_array_add(arguments, g_strconcat(flag, folder, NULL));
}

/* clang's own headers, such as stddef.h, lie beside libclang. Only a libclang that its distribution
 * has patched looks for them there. */
static void add_own_headers(GPtrArray *arguments) {
  Dl_info library;
  if (!dladdr(dlsym(RTLD_NEXT, "clang_createIndex"), &library)) return;
  CXString banner = clang_getClangVersion();
  const char *version = clang_getCString(banner);
  guint major = g_ascii_strtoull(version + strcspn(version, G_CSET_DIGITS), NULL, 10);
  clang_disposeString(banner);
  g_autofree char *parent = g_path_get_dirname(library.dli_fname);
  g_autofree char *folder = g_strdup_printf("%s/../lib/clang/%u", parent, major);
  add_folder(arguments, "-resource-dir=", folder, "include/stddef.h");
}

/* On a cluster g++ comes from a module, and the system may have none. */
static void add_standard_library(GPtrArray *arguments) {
  g_autofree char *found = g_find_program_in_path("g++");
  g_autofree char *program = found ? realpath(found, NULL) : NULL;
  g_autofree char *prefix = program ? g_canonicalize_filename("../..", program) : NULL;
  if (prefix) add_folder(arguments, "--gcc-toolchain=", prefix, "include/c++");
}

void header_search_add_flags(GPtrArray *arguments) {
  add_own_headers(arguments);
  add_standard_library(arguments);
}
