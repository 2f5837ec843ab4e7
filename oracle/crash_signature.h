/* Crash signatures: what tells one crash from another while a case is reduced. A signature is one
 * line of the crash's message, without what a reduction changes: numbers, paths and quoted names.
 *
 *   message:   k.cu:7: internal compiler error: in 'fold', at gcc/fold.c:12
 *   signature: internal compiler error: in , at
 */
#pragma once

/* Returns the signature of a command's output, which may have any other text around the message. It
 * runs from the most telling word (internal error, assert, signal, error, ...) to the end of that
 * line; warnings are skipped. NULL if there is no such word. Result folders store it, so it must
 * not change for the same output. The caller frees it. */
char *crash_signature_of_output(const char *output);

/* Returns the signature of a device compiler's log, from its first line. These compilers do not
 * quote mangled names, so digits and words with an underscore are dropped too. The caller frees it.
 */
char *crash_signature_of_log(const char *log);
