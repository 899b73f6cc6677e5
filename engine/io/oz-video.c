#include "engine/io/oz-video.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-signals.h"

#define ENCODER "ffmpeg"
#define WIDEST 1920.0
#define HIGHEST 1080.0
#define LOG_BYTES 300

struct _OzVideo {
  GSubprocess *encoder;
  size_t picture_bytes;
  /* The encoder goes back to put the index first, and so needs a file of its own. */
  char *folder, *draft, *log;
};

gboolean oz_video_check(GError **error) {
  g_autofree char *program = g_find_program_in_path(ENCODER);
  return program != NULL ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("Videos are encoded by FFmpeg, which is not installed. Install the package "
                   "ffmpeg, and try again."));
}

/* H.264 keeps colour for squares of four pixels, so both sides must be even. */
static char *describe_filter(int width, int height) {
  const double scale = fmin(1, fmin(WIDEST / width, HIGHEST / height));
  return g_strdup_printf("scale=%d:%d:out_color_matrix=bt709,setsar=1",
                         MAX((int)lround(scale * width / 2), 1) * 2,
                         MAX((int)lround(scale * height / 2), 1) * 2);
}

OzVideo *oz_video_new(int width, int height, double rate, GError **error) {
  g_autoptr(OzVideo) self = g_new0(OzVideo, 1);
  if (!oz_video_check(error) ||
      (self->folder = g_dir_make_tmp("organza-video-XXXXXX", error)) == NULL)
    return NULL;
  self->draft = g_build_filename(self->folder, "video.mp4", NULL);
  self->log = g_build_filename(self->folder, "log", NULL);
  self->picture_bytes = sizeof(guint32) * width * height;
  /* An encoder that ends early is an error like any other. */
  oz_signals_survive_failed_writes();

  g_autofree char *filter = describe_filter(width, height);
  g_autofree char *options = g_strdup_printf(
      ENCODER " -loglevel error -f rawvideo -pixel_format %s -video_size %dx%d -framerate %d/1000 "
              "-i pipe:0 -vf %s -r 30 -c:v h264 -preset veryfast -crf 18 -pix_fmt yuv420p "
              "-colorspace bt709 -color_primaries bt709 -color_trc bt709 -movflags +faststart "
              "video.mp4",
      G_BYTE_ORDER == G_LITTLE_ENDIAN ? "bgr0" : "0rgb", width, height, (int)lround(1000 * rate),
      filter);
  g_auto(GStrv) arguments = g_strsplit(options, " ", 0);
  g_autoptr(GSubprocessLauncher) launcher =
      g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDIN_PIPE | G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
  g_subprocess_launcher_set_cwd(launcher, self->folder);
  g_subprocess_launcher_set_stderr_file_path(launcher, self->log);
  self->encoder = g_subprocess_launcher_spawnv(launcher, (const char *const *)arguments, error);
  return self->encoder != NULL ? g_steal_pointer(&self) : NULL;
}

static gboolean fail_as_encoder(OzVideo *self, GCancellable *cancellable, GError **error) {
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  char start[LOG_BYTES];
  const size_t length = oz_file_read_start(self->log, start, sizeof start);
  g_autofree char *said = g_utf8_make_valid(start, (gssize)length);
  return oz_fail(error, OZ_ERROR_DEVICE, _("FFmpeg could not encode H.264. It said: %s"),
                 g_strstrip(said));
}

gboolean oz_video_add(OzVideo *self, const guint32 *pixels, GCancellable *cancellable,
                      GError **error) {
  return g_output_stream_write_all(g_subprocess_get_stdin_pipe(self->encoder), pixels,
                                   self->picture_bytes, NULL, cancellable, NULL) ||
         fail_as_encoder(self, cancellable, error);
}

gboolean oz_video_finish(OzVideo *self, const char *path, GCancellable *cancellable,
                         GError **error) {
  if (!g_output_stream_close(g_subprocess_get_stdin_pipe(self->encoder), cancellable, NULL) ||
      !g_subprocess_wait_check(self->encoder, cancellable, NULL))
    return fail_as_encoder(self, cancellable, error);
  g_autoptr(GMappedFile) draft = g_mapped_file_new(self->draft, FALSE, error);
  if (draft == NULL)
    return FALSE;
  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, cancellable, error);
  if (file != NULL &&
      oz_atomic_file_write(file, g_mapped_file_get_contents(draft), g_mapped_file_get_length(draft),
                           error) &&
      oz_atomic_file_commit(file, error))
    return TRUE;
  oz_error_name_file(error, path);
  return FALSE;
}

void oz_video_free(OzVideo *self) {
  if (self->encoder != NULL) {
    g_subprocess_force_exit(self->encoder);
    g_subprocess_wait(self->encoder, NULL, NULL);
    g_object_unref(self->encoder);
  }
  if (self->folder != NULL) {
    g_remove(self->draft);
    g_remove(self->log);
    g_rmdir(self->folder);
  }
  g_free(self->folder);
  g_free(self->draft);
  g_free(self->log);
  g_free(self);
}
