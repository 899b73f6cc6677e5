#include "engine/dicom/oz-decoder-pool.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-helper-process.h"

/* More would cost memory, and then wait for the disk. */
#define MOST_DECODERS 8
/* Starting a helper takes as long as this many requests. */
#define REQUESTS_PER_DECODER 8

struct _OzDecoder {
  OzDecoderPool *pool;
  OzHelperProcess *process; /* NULL until it is needed */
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
}

void oz_decoder_pool_free(OzDecoderPool *pool) {
  for (int i = 0; i < MOST_DECODERS; i++)
    stop(&pool->each[i]);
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
static GBytes *exchange(const OzDecoder *decoder, const OzDicomRequest *request,
                        OzDicomReply *reply) {
  GCancellable *cancellable = decoder->pool->cancellable;
  if (!oz_helper_process_send(decoder->process, request, sizeof *request, cancellable, NULL) ||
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

static gboolean check_reply(const OzDicomReply *reply, GError **error) {
  switch (reply->status) {
  case OZ_DICOM_DONE:
    return TRUE;
  case OZ_DICOM_CUT_SHORT:
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("This DICOM file is truncated: it holds less than its header promises"));
  case OZ_DICOM_UNKNOWN_SYNTAX:
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("This DICOM file’s compression is not supported; export it uncompressed, or "
                     "as JPEG, JPEG-LS, JPEG 2000 or RLE"));
  case OZ_DICOM_SYSTEM_ERROR:
    if (reply->system_error == ENOMEM)
      return oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory"));
    return oz_fail(error, OZ_ERROR_CORRUPT, "%s", g_strerror(reply->system_error));
  default:
    return oz_fail(error, OZ_ERROR_CORRUPT, _("This DICOM file is damaged"));
  }
}

GBytes *oz_decoder_ask(OzDecoder *decoder, const char *path, OzDicomRequest *request,
                       GError **error) {
  if (decoder->process == NULL && !start(decoder, error))
    return NULL;
  g_strlcpy(request->path, path, sizeof request->path);
  OzDicomReply reply = {0};
  g_autoptr(GBytes) content = exchange(decoder, request, &reply);
  if (content == NULL) {
    stop(decoder);
    reply.status = OZ_DICOM_DAMAGED;
  } else if (reply.status == OZ_DICOM_SYSTEM_ERROR && reply.system_error == ENOMEM) {
    stop(decoder);
  }
  if (g_cancellable_set_error_if_cancelled(decoder->pool->cancellable, error) ||
      !check_reply(&reply, error))
    return NULL;
  return g_steal_pointer(&content);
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
