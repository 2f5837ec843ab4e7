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

/* Returns the line of a device compiler's log that has its first error, or else its first line. The
 * caller frees it. */
char *crash_signature_first_error(const char *log);

/* Returns the signature of a device compiler's log, from that line. Where the line names a place
 * within the compiler, that is the signature. These compilers quote whole sentences, which stay,
 * and do not quote mangled names, so digits and words with an underscore are dropped. The caller
 * frees it. */
char *crash_signature_of_log(const char *log);
