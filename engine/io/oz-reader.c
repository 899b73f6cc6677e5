#include "io/oz-reader.h"

#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <isa-l/igzip_lib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/oz-error.h"
#include "io/oz-errno.h"

#define INPUT_SIZE ((size_t)256 << 10)
#define STEP_SIZE ((size_t)4 << 20) /* between checks for cancellation */
#define LONGEST_GZIP_HEADER (INPUT_SIZE / 2)
#define BEST_DEFLATE_RATIO 1032 /* 258 bytes from two bits */

struct _OzReader {
  int fd;
  guint64 file_size;
  GCancellable *cancellable;
  gboolean gzip;
  gboolean in_member; /* a gzip file is any number of members, each with its checksum */
  struct inflate_state inflater;
  guint8 input[INPUT_SIZE];
};

static gboolean fail_truncated(GError **error) {
  return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is truncated: it ends before its data does"));
}

static gssize read_plain(OzReader *reader, guint8 *buffer, size_t size, GError **error) {
  gssize count = TEMP_FAILURE_RETRY(read(reader->fd, buffer, size));
  if (count < 0)
    oz_fail_errno(error, errno);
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

/* Like gzip itself, this takes anything but another member for padding at the end. */
static gboolean enter_member(OzReader *reader, GError **error) {
  /* ISA-L 2.30 forgets a header's flags between calls, so it must see the whole header at once. */
  if (!fill_input(reader, LONGEST_GZIP_HEADER, error))
    return FALSE;
  reader->in_member = is_gzip(reader->inflater.next_in, reader->inflater.avail_in);
  isal_inflate_reset(&reader->inflater);
  reader->inflater.crc_flag = ISAL_GZIP;
  return TRUE;
}

static gboolean inflate_step(OzReader *reader, GError **error) {
  struct inflate_state *inflater = &reader->inflater;
  if (!fill_input(reader, 1, error))
    return FALSE;
  gboolean starved = inflater->avail_in == 0;
  int status = isal_inflate(inflater);
  if (status == ISAL_INCORRECT_CHECKSUM)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is corrupt: its checksum does not match"));
  if (status != ISAL_DECOMP_OK)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is corrupt: it cannot be decompressed"));
  if (inflater->block_state == ISAL_BLOCK_FINISH)
    return enter_member(reader, error);
  return !starved || inflater->avail_out == 0 || fail_truncated(error);
}

static gssize read_gzip(OzReader *reader, guint8 *buffer, size_t size, GError **error) {
  reader->inflater.next_out = buffer;
  reader->inflater.avail_out = size;
  while (reader->in_member && reader->inflater.avail_out > 0)
    if (!inflate_step(reader, error))
      return -1;
  return (gssize)(size - reader->inflater.avail_out);
}

/* Returns fewer than `size` bytes only at the end, or -1. */
static gssize read_up_to(OzReader *reader, guint8 *buffer, size_t size, GError **error) {
  size_t done = 0;
  for (gssize count = 1; count > 0 && done < size; done += count) {
    if (g_cancellable_set_error_if_cancelled(reader->cancellable, error))
      return -1;
    size_t step = MIN(size - done, STEP_SIZE);
    count = reader->gzip ? read_gzip(reader, buffer + done, step, error)
                         : read_plain(reader, buffer + done, step, error);
    if (count < 0)
      return -1;
  }
  return (gssize)done;
}

static gboolean go_to_start(OzReader *reader, GError **error) {
  if (lseek(reader->fd, 0, SEEK_SET) < 0)
    return oz_fail_errno(error, errno);
  isal_inflate_init(&reader->inflater);
  reader->inflater.next_in = reader->input;
  return !reader->gzip || enter_member(reader, error);
}

static gboolean examine(OzReader *reader, GError **error) {
  struct stat status;
  if (reader->fd < 0 || fstat(reader->fd, &status) != 0)
    return oz_fail_errno(error, errno);
  if (!S_ISREG(status.st_mode))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This is not a regular file"));
  if (status.st_size == 0)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("The file is empty"));
  guint8 magic[2];
  gssize count = read_up_to(reader, magic, sizeof magic, error);
  if (count < 0)
    return FALSE;
  reader->file_size = status.st_size;
  reader->gzip = is_gzip(magic, count);
  return go_to_start(reader, error);
}

OzReader *oz_reader_open(const char *path, GCancellable *cancellable, GError **error) {
  g_autoptr(OzReader) reader = g_new0(OzReader, 1);
  reader->cancellable = cancellable;
  /* Without O_NONBLOCK, a named pipe would wait here for a writer. */
  reader->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  return examine(reader, error) ? g_steal_pointer(&reader) : NULL;
}

void oz_reader_free(OzReader *reader) {
  if (reader->fd >= 0)
    close(reader->fd);
  g_free(reader);
}

guint64 oz_reader_get_capacity(const OzReader *reader) {
  return reader->file_size * (reader->gzip ? BEST_DEFLATE_RATIO : 1);
}

gssize oz_reader_peek(OzReader *reader, void *buffer, size_t size, GError **error) {
  gssize count = read_up_to(reader, buffer, size, error);
  return count >= 0 && go_to_start(reader, error) ? count : -1;
}

gboolean oz_reader_read(OzReader *reader, void *buffer, size_t size, GError **error) {
  gssize count = read_up_to(reader, buffer, size, error);
  return count >= 0 && ((size_t)count == size || fail_truncated(error));
}

gint64 oz_reader_finish(OzReader *reader, GError **error) {
  g_autofree guint8 *scratch = g_malloc(INPUT_SIZE);
  gint64 total = 0;
  gssize count;
  while ((count = read_up_to(reader, scratch, INPUT_SIZE, error)) > 0)
    total += count;
  return count < 0 ? -1 : total;
}
