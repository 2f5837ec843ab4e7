/* The code that a program hands to the driver: PTX, a cubin, or a fat binary with several of them.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
  char *bytes; /* as the driver can load them again */
  size_t size;
  /* These are known after image_study(). */
  bool studied;
  char *ptx;        /* the newest that the device can run, or NULL */
  char **variables; /* symbols that may be those of variables */
  size_t variable_count;
} Image;

/* Copies what the driver has accepted. */
Image *image_new(const void *code);

/* NULL if the file cannot be read. */
Image *image_read(const char *path);
void image_free(Image *self);

/* `arch` is the device's compute capability, as 90. */
void image_study(Image *self, unsigned arch);
