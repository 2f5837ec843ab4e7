/* What the head of a run and its workers on other machines say to each other. */
#pragma once

#include <glib.h>

typedef enum {
  MESSAGE_HELLO,   /* a worker's first: a MESSAGE_HELLO_BODY */
  MESSAGE_PING,    /* the worker sends it back */
  MESSAGE_CANCEL,  /* the request is still answered */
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

/* Sinks the body, which may be NULL. */
Message *message_new(MessageKind kind, GVariant *body);

/* Shares the parts. */
Message *message_copy(const Message *self, guint64 id);
void message_free(Message *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Message, message_free)

/* The body read as a value of `type`, whatever it holds. */
GVariant *message_body(const Message *self, const char *type);

/* An empty array that owns the GBytes put into it. */
GPtrArray *message_parts_new(void);

Message *message_from_error(const GError *error);
GError *message_to_error(const Message *self);

/* This program's version and build. Only equal ones understand each other. */
char *message_build_id(void);
