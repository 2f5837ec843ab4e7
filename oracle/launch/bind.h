/* Binding a launch: turns its text into bytes, by the types of the kernel's signature. */
#pragma once

#include "oracle/launch/launch.h"
#include "oracle/launch/queries.h"

/* `results` are those of the launch's queries. `files` maps each path in a file() to its
 * GBytes. What random() gives depends on `seed` and on the buffer's name alone, so that other edits
 * leave it as it is. Fails with ERROR_INPUT. */
Launch *bind_launch(const LaunchSyntax *syntax, const QueryResults *results, GHashTable *files,
                    guint seed, GError **error);

/* The kernel that the launch names; or NULL. A name that several functions have means the one
 * kernel among them that takes so many arguments. */
const QueriedKernel *bind_kernel(const LaunchSyntax *syntax, const QueryResults *results);

/* The values that a stretch of an allocation should end with. */
typedef struct {
  guint allocation;
  guint64 first;  /* the index of the first element */
  GBytes *bytes;  /* one element or more, which fit */
  double epsilon; /* of the type in which a .npy file held them, or 0 */
} ExpectedValues;

/* Returns the ExpectedValues of each of the syntax's expectations. `launch` is what bind_launch()
 * made of the same arguments. Fails with ERROR_INPUT. */
GArray *bind_expectations(const LaunchSyntax *syntax, const QueryResults *results,
                          GHashTable *files, const Launch *launch, GError **error);
