/* A call of an Oracle and its result, as messages. */
#pragma once

#include "oracle/oracle.h"
#include "oracle/slurm/message.h"

typedef struct {
  Case *subject;
  Judgement *goal; /* NULL for MESSAGE_EXAMINE */
  GArray *probes;  /* for MESSAGE_TRACE; else NULL or empty */
  guint round;     /* how often the head has had the input examined again */
} Query;

/* Borrows what the query holds. */
Message *query_pack(const Query *self, MessageKind kind);
gboolean query_unpack(Query *self, const Message *message, GError **error);
void query_clear(Query *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Query, query_clear)

typedef struct {
  guint number; /* an Answer, or whether it is admitted, or whether there are items */
  Judgement *judgement;
  GBytes *items; /* of Sample or of SliceLine; or NULL */
  guint extra_calls;
} Reply;

Message *reply_pack(const Reply *self);

/* Fails unless it is a reply to a query of that kind. */
gboolean reply_unpack(Reply *self, const Message *message, MessageKind kind, GError **error);
void reply_clear(Reply *self);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Reply, reply_clear)

/* The whole items of that size in some bytes. */
GArray *query_items(GBytes *bytes, guint item_size);
