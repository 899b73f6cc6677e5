#include "config.h"

#include "engine/dicom/oz-decoder-pool.h"

#include <errno.h>
#include <glib/gi18n-lib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-program.h"

/* More would cost memory, and then wait for the disk. */
#define MOST_HELPERS 8
/* Starting a helper takes as long as this many requests. */
#define REQUESTS_PER_HELPER 8

struct _OzDecoder {
  OzDecoderPool *helpers;
  GSubprocess *process;
  GIOStream *stream;
};

struct _OzDecoderPool {
  const OzDicomOptions *options;
  GCancellable *cancellable;
  int shared;
  double progress;
  OzDecoder each[MOST_HELPERS];

  /* The present run. */
  OzDecoderTask task;
  gpointer data;
  guint count;
  gint next;
  GError *error;
};

static gboolean fail_from_errno(GError **error) {
  int number = errno;
  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(number),
              _("The DICOM helper cannot be started: %s"), g_strerror(number));
  return FALSE;
}

OzDecoderPool *oz_decoder_pool_new(const OzDicomOptions *options, GCancellable *cancellable,
                                   GError **error) {
  int shared = memfd_create("organza-dicom", MFD_CLOEXEC);
  if (shared < 0) {
    fail_from_errno(error);
    return NULL;
  }
  OzDecoderPool *helpers = g_new(OzDecoderPool, 1);
  *helpers = (OzDecoderPool){.options = options, .cancellable = cancellable, .shared = shared};
  for (int i = 0; i < MOST_HELPERS; i++)
    helpers->each[i].helpers = helpers;
  return helpers;
}

static void stop(OzDecoder *helper) {
  if (helper->process != NULL)
    g_subprocess_force_exit(helper->process);
  g_clear_object(&helper->process);
  g_clear_object(&helper->stream);
}

void oz_decoder_pool_free(OzDecoderPool *helpers) {
  for (int i = 0; i < MOST_HELPERS; i++)
    stop(&helpers->each[i]);
  close(helpers->shared);
  g_free(helpers);
}

int oz_decoder_pool_shared_file(const OzDecoderPool *helpers) {
  return helpers->shared;
}

static gboolean start(OzDecoder *helper, GError **error) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return fail_from_errno(error);
  /* What GDCM prints can hold a patient's name. */
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
      G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
  g_subprocess_launcher_take_fd(launcher, dup(helper->helpers->shared), OZ_DICOM_SHARED_FD);
  g_autoptr(GSocket) socket = g_socket_new_from_fd(ends[0], error);
  if (socket == NULL)
    return FALSE;
  g_autofree char *folder = oz_program_folder("", OZ_BACKEND_DIR);
  g_autofree char *path = g_build_filename(folder, "organza-dicom", NULL);
  if ((helper->process = g_subprocess_launcher_spawn(launcher, error, path, NULL)) == NULL)
    return FALSE;
  helper->stream = G_IO_STREAM(g_socket_connection_factory_create_connection(socket));
  return TRUE;
}

static gboolean receive(const OzDecoder *helper, void *data, size_t size) {
  size_t received = 0;
  g_input_stream_read_all(g_io_stream_get_input_stream(helper->stream), data, size, &received,
                          helper->helpers->cancellable, NULL);
  return received == size;
}

/* NULL when the helper has gone, or on cancellation. */
static GBytes *exchange(const OzDecoder *helper, const OzDicomRequest *request,
                        OzDicomReply *reply) {
  if (!g_output_stream_write_all(g_io_stream_get_output_stream(helper->stream), request,
                                 sizeof *request, NULL, helper->helpers->cancellable, NULL) ||
      !receive(helper, reply, sizeof *reply))
    return NULL;
  g_autofree char *content = oz_try_alloc(reply->size, 1, NULL);
  if (content == NULL) {
    *reply = (OzDicomReply){OZ_DICOM_SYSTEM_ERROR, ENOMEM, 0};
    return g_bytes_new(NULL, 0);
  }
  if (!receive(helper, content, reply->size))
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
