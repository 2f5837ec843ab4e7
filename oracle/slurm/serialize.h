/* Cases and judgements as they travel in messages. Functions that give a GVariant give a floating
 * one. Unpacking accepts any value of the right type. */
#pragma once

#include "oracle/case.h"
#include "oracle/judgement.h"
#include "oracle/slurm/message.h"

/* A text that may be NULL, and need not be UTF-8. */
#define SERIALIZED_TEXT "may"
GVariant *serialize_text(const char *text);
char *deserialize_text(GVariant *packed);

/* A message that holds `head` and a case, each of whose files is a part. */
Message *serialize_case(MessageKind kind, GVariant *head, const Case *subject);

/* The case of such a message, and its head, which is of `type`. Fails if the two do not fit. */
Case *deserialize_case(const Message *message, const char *type, GVariant **head, GError **error);

/* The members of a struct, each a number or a text. */
#define SERIALIZED_MEMBERS "a(t" SERIALIZED_TEXT ")"

/* A judgement that may be NULL: (its members; those of its difference; its remarks) */
#define SERIALIZED_JUDGEMENT "m(" SERIALIZED_MEMBERS SERIALIZED_MEMBERS "aay)"
GVariant *serialize_judgement(const Judgement *judgement);
Judgement *deserialize_judgement(GVariant *packed);
