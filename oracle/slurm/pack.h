/* Cases and judgements as they travel in messages. Functions that give a GVariant give a floating
 * one. Unpacking accepts any value of the right type. */
#pragma once

#include "oracle/case.h"
#include "oracle/judgement.h"
#include "oracle/slurm/message.h"

/* A text that may be NULL, and need not be UTF-8. */
#define PACKED_TEXT "may"
GVariant *pack_text(const char *text);
char *unpack_text(GVariant *packed);

/* A message that holds `head` and a case, each of whose files is a part. */
Message *pack_message(MessageKind kind, GVariant *head, const Case *subject);

/* The case of such a message, and its head, which is of `type`. Fails if the two do not fit. */
Case *unpack_message(const Message *message, const char *type, GVariant **head, GError **error);

/* The members of a struct, each a number or a text. */
#define PACKED_MEMBERS "a(t" PACKED_TEXT ")"

/* A judgement that may be NULL: (its members; those of its difference; its remarks) */
#define PACKED_JUDGEMENT "m(" PACKED_MEMBERS PACKED_MEMBERS "aay)"
GVariant *pack_judgement(const Judgement *judgement);
Judgement *unpack_judgement(GVariant *packed);
