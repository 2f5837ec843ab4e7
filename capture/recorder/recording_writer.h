/* Appends to the recording, which other processes may be doing too. A process has one tape, and its
 * callers take turns. Whatever is appended is whole on disk even if the process is killed. */
#pragma once

#include "capture/format.h"

#include <stdbool.h>
#include <stdio.h>

bool recording_writer_open(const char *path);
const RecordingHeader *recording_writer_header(void);

/* Counts a launch, and returns its number. */
uint64_t recording_writer_count_launch(void);

/* How many more bytes launches may take. */
uint64_t recording_writer_room(void);

/* The offset of a chunk with these bytes, which are stored only once; 0 if there is no room. */
uint64_t recording_writer_bytes(const void *bytes, size_t size);

/* A chunk of JSON in the making. */
typedef struct {
  FILE *stream;
  char *text;
  size_t size;
} JsonChunk;

void json_chunk_begin(JsonChunk *self);

/* Writes a JSON string. */
void json_chunk_quote(JsonChunk *self, const char *text);

/* Frees the draft, and appends it unless `tag` is NULL. Returns its offset, or 0. */
uint64_t json_chunk_end(JsonChunk *self, const char *tag);

/* Notes that a launch was not recorded. Each kernel and reason takes room only once. */
void recording_writer_skip(uint64_t number, const char *kernel, const char *reason);

/* realloc() that ends the process rather than fail. */
void *resize(void *memory, size_t size);
