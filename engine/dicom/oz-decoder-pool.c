#include "engine/dicom/oz-decoder-pool.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-dataset.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-helper-process.h"
#include "engine/os/oz-string.h"
#include "engine/os/oz-unpacker.h"

/* More would cost memory, and then wait for the disk. */
#define MOST_DECODERS 8
/* Starting a helper takes as long as this many requests. */
#define REQUESTS_PER_DECODER 8
/* The start of a packed file that holds the header of nearly every slice. */
#define HEADER_BYTES 16384

struct _OzDecoder {
  OzDecoderPool *pool;
  OzHelperProcess *process; /* NULL until it is needed */
  OzUnpacker *unpacker;     /* likewise */
  char *held;               /* the path of the unpacked file that the helper holds, or NULL */
};

struct _OzDecoderPool {
  const OzDicomOptions *options;
  GCancellable *cancellable;
  OzSharedMemory *shared;
  double progress;
  OzDecoder each[MOST_DECODERS];

  /* The present run. */
  OzDecoderTask task;
  gpointer data;
  guint count;
  gint next;
  GError *error;
};

OzDecoderPool *oz_decoder_pool_new(const OzDicomOptions *options, GCancellable *cancellable,
                                   GError **error) {
  OzSharedMemory *shared = oz_shared_memory_new(error);
  if (shared == NULL)
    return NULL;
  OzDecoderPool *pool = g_new(OzDecoderPool, 1);
  *pool = (OzDecoderPool){.options = options, .cancellable = cancellable, .shared = shared};
  for (int i = 0; i < MOST_DECODERS; i++)
    pool->each[i].pool = pool;
  return pool;
}

static void stop(OzDecoder *decoder) {
  g_clear_pointer(&decoder->process, oz_helper_process_free);
  g_clear_pointer(&decoder->held, g_free);
}

void oz_decoder_pool_free(OzDecoderPool *pool) {
  for (int i = 0; i < MOST_DECODERS; i++) {
    stop(&pool->each[i]);
    g_clear_pointer(&pool->each[i].unpacker, oz_unpacker_free);
  }
  oz_shared_memory_free(pool->shared);
  g_free(pool);
}

OzSharedMemory *oz_decoder_pool_shared_memory(const OzDecoderPool *pool) {
  return pool->shared;
}

static gboolean start(OzDecoder *decoder, GError **error) {
  /* Its output is not kept, as what GDCM prints can hold a patient's name. */
  const OzHelperOptions options = {.program = "organza-dicom", .shared = decoder->pool->shared};
  decoder->process = oz_helper_process_start(&options, error);
  return decoder->process != NULL;
}

/* NULL when the helper has gone, or on cancellation. */
static GBytes *exchange(const OzDecoder *decoder, const OzDicomRequest *request, GBytes *unpacked,
                        OzDicomReply *reply) {
  GCancellable *cancellable = decoder->pool->cancellable;
  if (!oz_helper_process_send(decoder->process, request, sizeof *request, cancellable, NULL) ||
      (unpacked != NULL &&
       !oz_helper_process_send(decoder->process, g_bytes_get_data(unpacked, NULL),
                               request->unpacked_size, cancellable, NULL)) ||
      !oz_helper_process_receive(decoder->process, reply, sizeof *reply, cancellable, NULL))
    return NULL;
  g_autofree char *content = oz_try_alloc(reply->size, 1, NULL);
  if (content == NULL) {
    *reply = (OzDicomReply){OZ_DICOM_SYSTEM_ERROR, ENOMEM, 0};
    return g_bytes_new(NULL, 0);
  }
  if (!oz_helper_process_receive(decoder->process, content, reply->size, cancellable, NULL))
    return NULL;
  return g_bytes_new_take(g_steal_pointer(&content), reply->size);
}

static gboolean refuse_syntax(GBytes *content, GError **error) {
  /* By what follows "1.2.840.10008.1.2." */
  static const struct {
    const char *pattern, *name;
  } names[] = {
      {"4\\.11[0-2]", "JPEG XL"},
      {"4\\.10[01](\\.1)?", "MPEG-2"},
      {"4\\.10[2-6](\\.1)?", "H.264"},
      {"4\\.10[78]", "H.265"},
      {"4\\.9[23]", "JPEG 2000 Part 2"},
      {"4\\.(9[45]|20[45])", "JPIP"},
      {"4\\.(5[2-689]|6[0-6])", "retired JPEG"},
  };
  gsize size;
  const char *bytes = g_bytes_get_data(content, &size);
  g_autofree char *uid = g_strndup(size > 0 ? bytes : "", size);
  uid[strspn(uid, "0123456789.")] = '\0';
  const char *name = *uid != '\0' ? uid : "?";
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *pattern = g_strdup_printf("^1.2.840.10008.1.2.%s$", names[i].pattern);
    if (g_regex_match_simple(pattern, uid, 0, 0))
      name = names[i].name;
  }
  return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("This DICOM file’s compression (%s) is not supported; export it uncompressed, "
                   "or as JPEG, JPEG-LS, JPEG 2000 or RLE"),
                 name);
}

static gboolean check_reply(const OzDicomReply *reply, GBytes *content, GError **error) {
  switch (reply->status) {
  case OZ_DICOM_DONE:
    return TRUE;
  case OZ_DICOM_CUT_SHORT:
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("This DICOM file is truncated: it holds less than its header promises"));
  case OZ_DICOM_UNKNOWN_SYNTAX:
    return refuse_syntax(content, error);
  case OZ_DICOM_SYSTEM_ERROR:
    if (reply->system_error == ENOMEM)
      return oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory"));
    return oz_fail(error, OZ_ERROR_CORRUPT, "%s", g_strerror(reply->system_error));
  default:
    return oz_fail(error, OZ_ERROR_CORRUPT, _("This DICOM file is damaged"));
  }
}

static GBytes *ask(OzDecoder *decoder, const char *path, GBytes *unpacked, OzDicomRequest *request,
                   GError **error) {
  if (decoder->process == NULL && !start(decoder, error))
    return NULL;
  g_strlcpy(request->path, path, sizeof request->path);
  request->unpacked_size = unpacked != NULL ? g_bytes_get_size(unpacked) : 0;
  OzDicomReply reply = {0};
  g_autoptr(GBytes) content = exchange(decoder, request, unpacked, &reply);
  if (content == NULL) {
    stop(decoder);
    reply.status = OZ_DICOM_DAMAGED;
  } else if (reply.status == OZ_DICOM_SYSTEM_ERROR && reply.system_error == ENOMEM) {
    stop(decoder);
  }
  if (g_cancellable_set_error_if_cancelled(decoder->pool->cancellable, error) ||
      !check_reply(&reply, content, error))
    return NULL;
  return g_steal_pointer(&content);
}

static gboolean is_packed(const char *path) {
  char start[128 + 4];
  const size_t size = oz_file_read_start(path, start, sizeof start);
  if (size > 0)
    return oz_unpacker_is_gzip(start, size) &&
           (size < sizeof start || memcmp(start + 128, "DICM", 4) != 0);
  g_autofree char *zip = oz_unpacker_find_zip(path);
  return zip != NULL;
}

/* Saves unpacking each slice twice. NULL where the start does not reach the pixels. */
static GBytes *ask_header_from_start(OzDecoder *decoder, const char *path,
                                     OzDicomRequest *request) {
  g_autoptr(GBytes) start = oz_unpacker_unpack(decoder->unpacker, path, HEADER_BYTES, NULL, NULL);
  if (start == NULL || g_bytes_get_size(start) < HEADER_BYTES ||
      oz_string_find_bytes(g_bytes_get_data(start, NULL), HEADER_BYTES, "\xe0\x7f\x10\x00", 4) ==
          NULL)
    return NULL;
  g_autoptr(GBytes) header = ask(decoder, path, start, request, NULL);
  return header != NULL && *oz_dataset_text(oz_dataset_view(header), OZ_TAG_PIXEL_DATA) != '\0'
             ? g_steal_pointer(&header)
             : NULL;
}

static GBytes *ask_unpacked(OzDecoder *decoder, const char *path, OzDicomRequest *request,
                            GError **error) {
  if (decoder->unpacker == NULL)
    decoder->unpacker = oz_unpacker_new();
  GBytes *content =
      request->kind == OZ_ASK_HEADER ? ask_header_from_start(decoder, path, request) : NULL;
  if (content != NULL)
    return content;
  g_autoptr(GBytes) whole = oz_unpacker_unpack(decoder->unpacker, path, OZ_UNPACK_WHOLE,
                                               decoder->pool->cancellable, error);
  if (whole != NULL && (content = ask(decoder, path, whole, request, error)) != NULL)
    decoder->held = g_strdup(path);
  return content;
}

GBytes *oz_decoder_ask(OzDecoder *decoder, const char *path, OzDicomRequest *request,
                       GError **error) {
  request->is_held = g_strcmp0(decoder->held, path) == 0;
  if (request->is_held)
    return ask(decoder, path, NULL, request, error);
  g_clear_pointer(&decoder->held, g_free);
  return is_packed(path) ? ask_unpacked(decoder, path, request, error)
                         : ask(decoder, path, NULL, request, error);
}

/* FALSE when there is nothing left to do. */
static gboolean run_next(OzDecoder *decoder) {
  OzDecoderPool *pool = decoder->pool;
  guint index = g_atomic_int_add(&pool->next, 1);
  if (index >= pool->count || g_atomic_pointer_get(&pool->error) != NULL)
    return FALSE;
  GError *error = NULL;
  if (!g_cancellable_set_error_if_cancelled(pool->cancellable, &error) &&
      pool->task(decoder, index, pool->data, &error))
    return TRUE;
  if (!g_atomic_pointer_compare_and_exchange(&pool->error, NULL, error))
    g_error_free(error);
  return FALSE;
}

static gpointer run_worker(gpointer decoder) {
  while (run_next(decoder))
    continue;
  return NULL;
}

static void report(const OzDecoderPool *pool, double fraction) {
  oz_progress_report(pool->options->progress, fraction);
}

gboolean oz_decoder_pool_run(OzDecoderPool *pool, guint count, OzDecoderTask task, gpointer data,
                             double progress, GError **error) {
  pool->task = task;
  pool->data = data;
  pool->count = count;
  pool->next = 0;
  guint n_threads = MIN(MIN(g_get_num_processors(), MOST_DECODERS), count / REQUESTS_PER_DECODER);
  GThread *threads[MOST_DECODERS] = {0};
  for (guint i = 1; i < n_threads; i++)
    threads[i] = g_thread_try_new("dicom", run_worker, &pool->each[i], NULL);
  progress = MAX(progress, pool->progress);
  while (run_next(&pool->each[0])) {
    double done = (double)MIN((guint)g_atomic_int_get(&pool->next), count) / count;
    report(pool, pool->progress + done * (progress - pool->progress));
  }
  for (guint i = 1; i < n_threads; i++)
    if (threads[i] != NULL)
      g_thread_join(threads[i]);
  if (pool->error != NULL) {
    g_propagate_error(error, g_steal_pointer(&pool->error));
    return FALSE;
  }
  report(pool, pool->progress = progress);
  return TRUE;
}
