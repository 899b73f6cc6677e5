#include "engine/io/oz-reader.h"

#include <bzlib.h>
#include <glib/gi18n-lib.h>
#include <isa-l/igzip_lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-unpacker.h"

#define INPUT_SIZE ((size_t)256 << 10)
#define STEP_SIZE ((size_t)4 << 20) /* between checks for cancellation */
#define LONGEST_GZIP_HEADER (INPUT_SIZE / 2)
#define BEST_DEFLATE_RATIO 1032  /* 258 bytes from two bits */
#define BEST_BZIP2_RATIO 2000000 /* a block of 46 MB from some 30 bytes */

struct _OzReader {
  OzFile *file;
  /* A file in a ZIP file has these instead. Its start is held, and all of it once that is passed.
   */
  char *zipped_path;
  GBytes *held;
  guint64 zipped_size;
  guint64 position; /* of the next byte to read from it */
  guint64 size;     /* of the file, from the offset */
  GCancellable *cancellable;
  OzCompression compression;
  gboolean in_member; /* a packed file is any number of members, each with its checksum */
  struct inflate_state inflater; /* keeps track of the input for bzip2 too */
  bz_stream bzip2;
  guint8 input[INPUT_SIZE];
};

gboolean oz_reader_fail_truncated(GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is truncated: it ends before its data does"));
}

static gboolean fail_unpacking(GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is corrupt: it cannot be decompressed"));
}

static gboolean hold(OzReader *reader, size_t most, GError **error) {
  g_autoptr(OzUnpacker) unpacker = oz_unpacker_new();
  GBytes *bytes = oz_unpacker_read(unpacker, reader->zipped_path, most, &reader->zipped_size,
                                   reader->cancellable, error);
  if (bytes == NULL)
    return FALSE;
  g_bytes_unref(reader->held);
  reader->held = bytes;
  return TRUE;
}

static gssize read_at_position(OzReader *reader, guint8 *buffer, size_t size, GError **error) {
  if (reader->file != NULL) {
    const gssize count = oz_file_read_at(reader->file, reader->position, buffer, size);
    if (count < 0)
      oz_fail_errno(error, errno);
    return count;
  }
  if (MIN(reader->position + size, reader->zipped_size) > g_bytes_get_size(reader->held) &&
      !hold(reader, OZ_UNPACK_WHOLE, error))
    return -1;
  gsize held;
  const guint8 *bytes = g_bytes_get_data(reader->held, &held);
  if (reader->position >= held)
    return 0;
  size = MIN(size, held - reader->position);
  memcpy(buffer, bytes + reader->position, size);
  return (gssize)size;
}

static gssize read_plain(OzReader *reader, guint8 *buffer, size_t size, GError **error) {
  gssize count = read_at_position(reader, buffer, size, error);
  if (count > 0)
    reader->position += count;
  return count;
}

/* Makes `wanted` bytes of input available, or all that the file has left. */
static gboolean fill_input(OzReader *reader, size_t wanted, GError **error) {
  struct inflate_state *inflater = &reader->inflater;
  for (gssize count = 1; count > 0 && inflater->avail_in < wanted;) {
    size_t kept = inflater->avail_in;
    inflater->next_in = memmove(reader->input, inflater->next_in, kept);
    count = read_plain(reader, reader->input + kept, INPUT_SIZE - kept, error);
    if (count < 0)
      return FALSE;
    inflater->avail_in += count;
  }
  return TRUE;
}

static gboolean is_gzip(const guint8 *bytes, size_t size) {
  return size >= 2 && bytes[0] == 0x1f && bytes[1] == 0x8b;
}

static gboolean enter_bzip2_member(OzReader *reader, GError **error) {
  const struct inflate_state *inflater = &reader->inflater;
  BZ2_bzDecompressEnd(&reader->bzip2);
  reader->in_member = inflater->avail_in >= 3 && memcmp(inflater->next_in, "BZh", 3) == 0;
  return BZ2_bzDecompressInit(&reader->bzip2, 0, 0) == BZ_OK || fail_unpacking(error);
}

/* Like gzip itself, this takes anything but another member for padding at the end. */
static gboolean enter_member(OzReader *reader, GError **error) {
  /* ISA-L 2.30 forgets a header's flags between calls, so it must see the whole header at once. */
  if (!fill_input(reader, LONGEST_GZIP_HEADER, error))
    return FALSE;
  if (reader->compression == OZ_COMPRESSION_BZIP2)
    return enter_bzip2_member(reader, error);
  reader->in_member = is_gzip(reader->inflater.next_in, reader->inflater.avail_in);
  isal_inflate_reset(&reader->inflater);
  reader->inflater.crc_flag = ISAL_GZIP;
  return TRUE;
}

/* Both set *ended at the end of a member. */
static gboolean inflate_step(struct inflate_state *inflater, gboolean *ended, GError **error) {
  int status = isal_inflate(inflater);
  if (status == ISAL_INCORRECT_CHECKSUM)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is corrupt: its checksum does not match"));
  *ended = inflater->block_state == ISAL_BLOCK_FINISH;
  return status == ISAL_DECOMP_OK || fail_unpacking(error);
}

static gboolean bzip2_step(OzReader *reader, gboolean *ended, GError **error) {
  struct inflate_state *place = &reader->inflater;
  bz_stream *stream = &reader->bzip2;
  stream->next_in = (char *)place->next_in;
  stream->avail_in = place->avail_in;
  stream->next_out = (char *)place->next_out;
  stream->avail_out = place->avail_out;
  int status = BZ2_bzDecompress(stream);
  place->next_in = (guint8 *)stream->next_in;
  place->avail_in = stream->avail_in;
  place->next_out = (guint8 *)stream->next_out;
  place->avail_out = stream->avail_out;
  *ended = status == BZ_STREAM_END;
  return *ended || status == BZ_OK || fail_unpacking(error);
}

static gboolean unpack_step(OzReader *reader, GError **error) {
  if (!fill_input(reader, 1, error))
    return FALSE;
  gboolean starved = reader->inflater.avail_in == 0, ended = FALSE;
  if (reader->compression == OZ_COMPRESSION_BZIP2 ? !bzip2_step(reader, &ended, error)
                                                  : !inflate_step(&reader->inflater, &ended, error))
    return FALSE;
  if (ended)
    return enter_member(reader, error);
  return !starved || reader->inflater.avail_out == 0 || oz_reader_fail_truncated(error);
}

static gssize read_packed(OzReader *reader, guint8 *buffer, size_t size, GError **error) {
  reader->inflater.next_out = buffer;
  reader->inflater.avail_out = size;
  while (reader->in_member && reader->inflater.avail_out > 0)
    if (!unpack_step(reader, error))
      return -1;
  return (gssize)(size - reader->inflater.avail_out);
}

gssize oz_reader_read_up_to(OzReader *reader, void *buffer, size_t size, GError **error) {
  size_t done = 0;
  for (gssize count = 1; count > 0 && done < size; done += count) {
    if (g_cancellable_set_error_if_cancelled(reader->cancellable, error))
      return -1;
    size_t step = MIN(size - done, STEP_SIZE);
    if (reader->compression == OZ_COMPRESSION_NONE)
      count = read_plain(reader, (guint8 *)buffer + done, step, error);
    else
      count = read_packed(reader, (guint8 *)buffer + done, step, error);
    if (count < 0)
      return -1;
  }
  return (gssize)done;
}

static gboolean start_unpacking(OzReader *reader, gboolean as_gzip, GError **error) {
  isal_inflate_init(&reader->inflater);
  reader->inflater.next_in = reader->input;
  if (!enter_member(reader, error))
    return FALSE;
  if (reader->compression == OZ_COMPRESSION_DEFLATE && !as_gzip) {
    reader->in_member = TRUE;
    reader->inflater.crc_flag = ISAL_ZLIB;
  }
  return reader->in_member || fail_unpacking(error);
}

static gboolean open_file(OzReader *reader, const char *path, OzFileInfo *info, GError **error) {
  if ((reader->file = oz_file_open(path)) != NULL)
    return oz_file_get_info(reader->file, info) || oz_fail_errno(error, errno);
  const int number = errno;
  g_autofree char *zip = oz_unpacker_find_zip(path);
  if (zip == NULL)
    return oz_fail_errno(error, number);
  reader->zipped_path = g_strdup(path);
  if (!hold(reader, 2 * INPUT_SIZE, error))
    return FALSE;
  *info = (OzFileInfo){.is_regular = TRUE, .stamp.size = (gint64)reader->zipped_size};
  return TRUE;
}

static gboolean start(OzReader *reader, const char *path, guint64 offset, GError **error) {
  OzFileInfo info = {0};
  if (!open_file(reader, path, &info, error))
    return FALSE;
  if (!info.is_regular)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This is not a regular file"));
  if (info.stamp.size == 0)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is empty"));
  if (offset >= (guint64)info.stamp.size)
    return oz_reader_fail_truncated(error);
  reader->size = info.stamp.size - offset;
  reader->position = offset;

  guint8 magic[2];
  gssize count = read_at_position(reader, magic, sizeof magic, error);
  if (count < 0)
    return FALSE;
  if (reader->compression == OZ_COMPRESSION_MAYBE_GZIP)
    reader->compression = is_gzip(magic, count) ? OZ_COMPRESSION_DEFLATE : OZ_COMPRESSION_NONE;
  return reader->compression == OZ_COMPRESSION_NONE ||
         start_unpacking(reader, is_gzip(magic, count), error);
}

OzReader *oz_reader_open(const char *path, guint64 offset, OzCompression compression,
                         GCancellable *cancellable, GError **error) {
  g_autoptr(OzReader) reader = g_new0(OzReader, 1);
  reader->cancellable = cancellable;
  reader->compression = compression;
  return start(reader, path, offset, error) ? g_steal_pointer(&reader) : NULL;
}

void oz_reader_free(OzReader *reader) {
  g_clear_pointer(&reader->file, oz_file_close);
  g_clear_pointer(&reader->held, g_bytes_unref);
  g_free(reader->zipped_path);
  BZ2_bzDecompressEnd(&reader->bzip2);
  g_free(reader);
}

guint64 oz_reader_get_capacity(const OzReader *reader) {
  return reader->size * (reader->compression == OZ_COMPRESSION_DEFLATE ? BEST_DEFLATE_RATIO
                         : reader->compression == OZ_COMPRESSION_BZIP2 ? BEST_BZIP2_RATIO
                                                                       : 1);
}

gboolean oz_reader_read(OzReader *reader, void *buffer, size_t size, GError **error) {
  gssize count = oz_reader_read_up_to(reader, buffer, size, error);
  return count >= 0 && ((size_t)count == size || oz_reader_fail_truncated(error));
}

/* Returns how many of `size` bytes there were, or -1. */
static gint64 discard(OzReader *reader, guint64 size, GError **error) {
  g_autofree guint8 *scratch = g_malloc(INPUT_SIZE);
  gint64 total = 0;
  gssize count;
  while ((count = oz_reader_read_up_to(reader, scratch, MIN(INPUT_SIZE, size - total), error)) > 0)
    total += count;
  return count < 0 ? -1 : total;
}

gboolean oz_reader_skip(OzReader *reader, guint64 size, GError **error) {
  gint64 count = discard(reader, size, error);
  return count >= 0 && ((guint64)count == size || oz_reader_fail_truncated(error));
}

gint64 oz_reader_finish(OzReader *reader, GError **error) {
  return discard(reader, G_MAXUINT64, error);
}

GBytes *oz_read_start(const char *path, size_t size, OzCompression compression, GError **error) {
  g_autoptr(OzReader) reader = oz_reader_open(path, 0, compression, NULL, error);
  if (reader == NULL)
    return NULL;
  size = MIN(size, oz_reader_get_capacity(reader));
  g_autofree char *bytes = g_malloc0(size + 1);
  gssize count = oz_reader_read_up_to(reader, bytes, size, error);
  return count >= 0 ? g_bytes_new_take(g_steal_pointer(&bytes), count) : NULL;
}
