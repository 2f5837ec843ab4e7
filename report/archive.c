#include "report/archive.h"

#include "base/error.h"

#include <archive.h>
#include <archive_entry.h>

/* The time of every file, 2000-01-01. It is not 0, since tar warns of a file that is as old as the
 * epoch. */
enum { FIXED_TIME = 946684800 };

typedef struct archive Archive;
typedef struct archive_entry ArchiveEntry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Archive, archive_write_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ArchiveEntry, archive_entry_free)

static la_ssize_t collect(G_GNUC_UNUSED Archive *archive, void *bytes, const void *data,
                          size_t size) {
  g_string_append_len(bytes, data, (gssize)size);
  return (la_ssize_t)size;
}

static gboolean add_file(Archive *archive, const Source *source) {
  g_autoptr(ArchiveEntry) entry = archive_entry_new();
  archive_entry_copy_pathname(entry, source->name);
  archive_entry_set_mode(entry, AE_IFREG | (source->mode & S_IXUSR ? 0755 : 0644));
  archive_entry_set_size(entry, source->length);
  archive_entry_set_mtime(entry, FIXED_TIME, 0);
  return archive_write_header(archive, entry) >= ARCHIVE_WARN &&
         archive_write_data(archive, source->text, source->length) == (la_ssize_t)source->length;
}

Source *archive_pack(const char *name, const GPtrArray *sources, GError **error) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  g_autoptr(Archive) archive = archive_write_new();
  gboolean ok = archive_write_set_format_pax_restricted(archive) == ARCHIVE_OK &&
                archive_write_add_filter_gzip(archive) == ARCHIVE_OK &&
                archive_write_set_filter_option(archive, "gzip", "timestamp", NULL) == ARCHIVE_OK &&
                archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK &&
                archive_write_open(archive, bytes, NULL, collect, NULL) == ARCHIVE_OK;
  for (guint i = 0; ok && i < sources->len; i++) ok = add_file(archive, sources->pdata[i]);
  if (ok && archive_write_close(archive) == ARCHIVE_OK)
    return source_new(name, bytes->str, bytes->len);
  return FAIL_NULL(error, ERROR_MACHINERY, "cannot pack %s: %s", name,
                   archive_error_string(archive));
}
