/* Serialization of cases and judgements, for messages. A returned GVariant is floating.
 * Deserializing accepts any value of the right type. */
#pragma once

#include "oracle/case.h"
#include "oracle/judgement.h"
#include "oracle/slurm/message.h"

/* A text that may be NULL, and need not be UTF-8. */
#define SERIALIZED_TEXT "may"
GVariant *serialize_text(const char *text);
char *deserialize_text(GVariant *serialized);

/* A message whose body holds `header`, and whose other parts are the files of a case. */
Message *serialize_case(MessageKind kind, GVariant *header, const Case *test_case);

/* The case of such a message. `header` receives its header, which is of `type`. Fails if the
 * message lacks files that its body names. */
Case *deserialize_case(const Message *message, const char *type, GVariant **header, GError **error);

/* The members of a struct, each a number or a text. */
#define SERIALIZED_MEMBERS "a(t" SERIALIZED_TEXT ")"

/* A judgement that may be NULL: (its members; those of its difference; its remarks) */
#define SERIALIZED_JUDGEMENT "m(" SERIALIZED_MEMBERS SERIALIZED_MEMBERS "aay)"
GVariant *serialize_judgement(const Judgement *judgement);
Judgement *deserialize_judgement(GVariant *serialized);
