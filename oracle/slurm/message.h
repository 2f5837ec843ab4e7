/* Messages between the head of a run, which is the cureduce that the user started, and its workers
 * on other machines. */
#pragma once

#include <glib.h>

typedef enum {
  MESSAGE_HELLO,   /* a worker's first: a MESSAGE_HELLO_BODY */
  MESSAGE_PING,    /* the worker sends it back */
  MESSAGE_CANCEL,  /* cancels the request with the same id, which is still answered */
  MESSAGE_ANSWER,  /* to the request with the same id */
  MESSAGE_FAILURE, /* in place of an answer: a MESSAGE_FAILURE_BODY */
  /* The requests. Those of an Oracle come last. */
  MESSAGE_SETUP,
  MESSAGE_REPORT,
  MESSAGE_EXAMINE,
  MESSAGE_TEST,
  MESSAGE_CONFIRM,
  MESSAGE_ADMITS,
  MESSAGE_TRACE,
  MESSAGE_SLICE,
} MessageKind;

/* (message_build_id(); the node's name; how many tests it can run at once) */
#define MESSAGE_HELLO_BODY "(ssu)"

/* (an ErrorCode; what failed) */
#define MESSAGE_FAILURE_BODY "(iay)"

typedef struct {
  MessageKind kind;
  guint64 id;
  /* Of GBytes: the body, and then whatever may be large and much the same in the next message. */
  GPtrArray *parts;
} Message;

/* A message whose only part is `body`. Sinks the body, which may be NULL. */
Message *message_new(MessageKind kind, GVariant *body);

/* A copy with another id, which shares the parts. */
Message *message_copy(const Message *self, guint64 id);
void message_free(Message *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

/* The body as a value of `type`. Any bytes give some value of that type. */
GVariant *message_body(const Message *self, const char *type);

/* An empty array that owns the GBytes put into it. */
GPtrArray *message_parts_new(void);

/* A MESSAGE_FAILURE for an error, and the reverse. */
Message *message_from_error(const GError *error);
GError *message_to_error(const Message *self);

/* The version of this cureduce and a hash of its executable. A head and a worker work together only
 * if theirs are equal. */
char *message_build_id(void);
