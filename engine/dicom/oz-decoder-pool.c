#include "engine/dicom/oz-decoder-pool.h"

#include <errno.h>
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-helper-process.h"

/* More would cost memory, and then wait for the disk. */
#define MOST_HELPERS 8
/* Starting a helper takes as long as this many requests. */
#define REQUESTS_PER_HELPER 8

struct _OzDecoder {
  OzDecoderPool *helpers;
  OzHelperProcess *process; /* NULL until it is needed */
};

struct _OzDecoderPool {
  const OzDicomOptions *options;
  GCancellable *cancellable;
  OzSharedMemory *shared;
  double progress;
  OzDecoder each[MOST_HELPERS];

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
  OzDecoderPool *helpers = g_new(OzDecoderPool, 1);
  *helpers = (OzDecoderPool){.options = options, .cancellable = cancellable, .shared = shared};
  for (int i = 0; i < MOST_HELPERS; i++)
    helpers->each[i].helpers = helpers;
  return helpers;
}

static void stop(OzDecoder *helper) {
  g_clear_pointer(&helper->process, oz_helper_process_free);
}

void oz_decoder_pool_free(OzDecoderPool *helpers) {
  for (int i = 0; i < MOST_HELPERS; i++)
    stop(&helpers->each[i]);
  oz_shared_memory_free(helpers->shared);
  g_free(helpers);
}

OzSharedMemory *oz_decoder_pool_shared_memory(const OzDecoderPool *helpers) {
  return helpers->shared;
}

static gboolean start(OzDecoder *helper, GError **error) {
  /* Its output is not kept, as what GDCM prints can hold a patient's name. */
  const OzHelperOptions options = {.program = "organza-dicom", .shared = helper->helpers->shared};
  helper->process = oz_helper_process_start(&options, error);
  return helper->process != NULL;
}

/* NULL when the helper has gone, or on cancellation. */
static GBytes *exchange(const OzDecoder *helper, const OzDicomRequest *request,
                        OzDicomReply *reply) {
  GCancellable *cancellable = helper->helpers->cancellable;
  if (!oz_helper_process_send(helper->process, request, sizeof *request, cancellable, NULL) ||
      !oz_helper_process_receive(helper->process, reply, sizeof *reply, cancellable, NULL))
    return NULL;
  g_autofree char *content = oz_try_alloc(reply->size, 1, NULL);
  if (content == NULL) {
    *reply = (OzDicomReply){OZ_DICOM_SYSTEM_ERROR, ENOMEM, 0};
    return g_bytes_new(NULL, 0);
  }
  if (!oz_helper_process_receive(helper->process, content, reply->size, cancellable, NULL))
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

GBytes *oz_decoder_ask(OzDecoder *helper, const char *path, OzDicomRequest *request,
                       GError **error) {
  if (helper->process == NULL && !start(helper, error))
    return NULL;
  g_strlcpy(request->path, path, sizeof request->path);
  OzDicomReply reply = {0};
  g_autoptr(GBytes) content = exchange(helper, request, &reply);
  if (content == NULL) {
    stop(helper);
    reply.status = OZ_DICOM_DAMAGED;
  } else if (reply.status == OZ_DICOM_SYSTEM_ERROR && reply.system_error == ENOMEM) {
    stop(helper);
  }
  if (g_cancellable_set_error_if_cancelled(helper->helpers->cancellable, error) ||
      !check_reply(&reply, error))
    return NULL;
  return g_steal_pointer(&content);
}

/* FALSE when there is nothing left to do. */
static gboolean run_next(OzDecoder *helper) {
  OzDecoderPool *helpers = helper->helpers;
  guint index = g_atomic_int_add(&helpers->next, 1);
  if (index >= helpers->count || g_atomic_pointer_get(&helpers->error) != NULL)
    return FALSE;
  GError *error = NULL;
  if (!g_cancellable_set_error_if_cancelled(helpers->cancellable, &error) &&
      helpers->task(helper, index, helpers->data, &error))
    return TRUE;
  if (!g_atomic_pointer_compare_and_exchange(&helpers->error, NULL, error))
    g_error_free(error);
  return FALSE;
}

static gpointer run_worker(gpointer helper) {
  while (run_next(helper))
    continue;
  return NULL;
}

static void report(const OzDecoderPool *helpers, double fraction) {
  oz_progress_report(helpers->options->progress, fraction);
}

gboolean oz_decoder_pool_run(OzDecoderPool *helpers, guint count, OzDecoderTask task, gpointer data,
                             double progress, GError **error) {
  helpers->task = task;
  helpers->data = data;
  helpers->count = count;
  helpers->next = 0;
  guint n_threads = MIN(MIN(g_get_num_processors(), MOST_HELPERS), count / REQUESTS_PER_HELPER);
  GThread *threads[MOST_HELPERS] = {0};
  for (guint i = 1; i < n_threads; i++)
    threads[i] = g_thread_try_new("dicom", run_worker, &helpers->each[i], NULL);
  progress = MAX(progress, helpers->progress);
  while (run_next(&helpers->each[0])) {
    double done = (double)MIN((guint)g_atomic_int_get(&helpers->next), count) / count;
    report(helpers, helpers->progress + done * (progress - helpers->progress));
  }
  for (guint i = 1; i < n_threads; i++)
    if (threads[i] != NULL)
      g_thread_join(threads[i]);
  if (helpers->error != NULL) {
    g_propagate_error(error, g_steal_pointer(&helpers->error));
    return FALSE;
  }
  report(helpers, helpers->progress = progress);
  return TRUE;
}
