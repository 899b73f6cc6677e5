#include "engine/io/oz-writer.h"

#include <isa-l/igzip_lib.h>

#include "engine/os/oz-atomic-file.h"

#define CHUNK_BYTES ((size_t)1 << 20)

struct _OzWriter {
  OzAtomicFile *file;
  gboolean gzip;
  struct isal_zstream deflater;
  guint8 workspace[ISAL_DEF_LVL2_DEFAULT];
  guint8 output[64 << 10];
};

static gboolean deflate_input(OzWriter *writer, GError **error) {
  struct isal_zstream *deflater = &writer->deflater;
  do {
    deflater->next_out = writer->output;
    deflater->avail_out = sizeof writer->output;
    int status = isal_deflate(deflater);
    g_assert(status == COMP_OK); /* only wrong settings fail */
    if (!oz_atomic_file_write(writer->file, writer->output, deflater->next_out - writer->output,
                              error))
      return FALSE;
  } while (deflater->end_of_stream ? deflater->internal_state.state != ZSTATE_END
                                   : deflater->avail_in > 0);
  return TRUE;
}

OzWriter *oz_writer_new(const char *path, GCancellable *cancellable, GError **error) {
  OzAtomicFile *file = oz_atomic_file_new(path, cancellable, error);
  if (file == NULL)
    return NULL;
  OzWriter *writer = g_new0(OzWriter, 1);
  writer->file = file;
  return writer;
}

void oz_writer_start_gzip(OzWriter *writer) {
  writer->gzip = TRUE;
  isal_deflate_init(&writer->deflater);
  writer->deflater.gzip_flag = IGZIP_GZIP;
  writer->deflater.level = 2;
  writer->deflater.level_buf = writer->workspace;
  writer->deflater.level_buf_size = sizeof writer->workspace;
}

static gboolean write_chunk(OzWriter *writer, const void *data, size_t size, GError **error) {
  if (!writer->gzip)
    return oz_atomic_file_write(writer->file, data, size, error);
  writer->deflater.next_in = (guint8 *)data;
  writer->deflater.avail_in = size;
  return deflate_input(writer, error);
}

gboolean oz_writer_write(OzWriter *writer, const void *data, size_t size, GError **error) {
  for (size_t done = 0; done < size; done += CHUNK_BYTES)
    if (!write_chunk(writer, (const char *)data + done, MIN(size - done, CHUNK_BYTES), error))
      return FALSE;
  return TRUE;
}

gboolean oz_writer_commit(OzWriter *writer, GError **error) {
  writer->deflater.next_in = writer->output; /* empty, but the caller's data may be gone */
  writer->deflater.end_of_stream = TRUE;
  return (!writer->gzip || deflate_input(writer, error)) &&
         oz_atomic_file_commit(writer->file, error);
}

void oz_writer_free(OzWriter *writer) {
  oz_atomic_file_free(writer->file);
  g_free(writer);
}
