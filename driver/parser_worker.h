/* `cureduce worker parser`: the worker of grammar/unit_worker.h, with the questions of all folders.
 */
#pragma once

#include <glib.h>

G_NORETURN void parser_worker_main(void);
