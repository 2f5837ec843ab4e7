/* A call of an Oracle's function and its reply, as messages. The message's kind says which
 * function. */
#pragma once

#include "oracle/oracle.h"
#include "oracle/slurm/message.h"

typedef struct {
  Case *test_case;
  Judgement *goal; /* NULL for MESSAGE_EXAMINE */
  GArray *probes;  /* for MESSAGE_TRACE; else NULL or empty */
  guint round;     /* how often the head has had the input examined again */
} OracleCall;

/* A request of that kind for the call. The call is only borrowed. */
Message *oracle_call_serialize(const OracleCall *self, MessageKind kind);

/* Fills in `self`, which starts as zeros. Fails if the request is malformed. */
gboolean oracle_call_deserialize(OracleCall *self, const Message *message, GError **error);
void oracle_call_clear(OracleCall *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OracleCall, oracle_call_clear)

typedef struct {
  guint number; /* an Answer, or whether it is admitted, or whether there are items */
  Judgement *judgement;
  GBytes *items; /* of Sample or of SliceLine; or NULL */
  guint extra_calls;
} OracleReply;

/* A MESSAGE_ANSWER for the reply. */
Message *oracle_reply_serialize(const OracleReply *self);

/* Fills in `self`, which starts as zeros. Fails unless the message is a reply to a call of that
 * kind. */
gboolean oracle_reply_deserialize(OracleReply *self, const Message *message, MessageKind kind,
                                  GError **error);
void oracle_reply_clear(OracleReply *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OracleReply, oracle_reply_clear)

/* The bytes as an array of items of that size. A partial item at the end is dropped. */
GArray *oracle_call_items(GBytes *bytes, guint item_size);
