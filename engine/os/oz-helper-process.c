#include "config.h"

#include "engine/os/oz-helper-process.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "engine/os/oz-helper-private.h"
#include "engine/os/oz-program.h"

#define OUTPUT_BYTES 399

struct _OzHelperProcess {
  GSubprocess *process;
  GSocket *socket;
  OzSharedMemory *output; /* NULL unless it is kept */
};

static gboolean fail_to_start(const OzHelperOptions *options, GError **error) {
  const int number = errno;
  g_set_error(error, G_IO_ERROR, g_io_error_from_errno(number),
              _("The helper process %s cannot be started: %s"), options->program,
              g_strerror(number));
  return FALSE;
}

static gboolean pass_memory(GSubprocessLauncher *launcher, const OzSharedMemory *memory,
                            int child_fd) {
  const int fd = fcntl(memory->fd, F_DUPFD_CLOEXEC, 0);
  if (fd >= 0 && child_fd == STDOUT_FILENO)
    g_subprocess_launcher_take_stdout_fd(launcher, fd);
  else if (fd >= 0)
    g_subprocess_launcher_take_fd(launcher, fd, child_fd);
  return fd >= 0;
}

static gboolean spawn(OzHelperProcess *helper, const OzHelperOptions *options, GError **error) {
  g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
      options->keep_output ? G_SUBPROCESS_FLAGS_STDERR_MERGE
                           : G_SUBPROCESS_FLAGS_STDOUT_SILENCE | G_SUBPROCESS_FLAGS_STDERR_SILENCE);
  int ends[2];
  if (!pass_memory(launcher, options->shared, OZ_HELPER_SHARED_FD) ||
      (options->keep_output && !pass_memory(launcher, helper->output, STDOUT_FILENO)) ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
    return fail_to_start(options, error);
  g_subprocess_launcher_take_stdin_fd(launcher, ends[1]);
  if ((helper->socket = g_socket_new_from_fd(ends[0], error)) == NULL)
    return FALSE;
  g_socket_set_timeout(helper->socket, options->timeout_seconds);
  g_autofree char *folder = oz_program_folder("", OZ_BACKEND_DIR);
  g_autofree char *path = g_build_filename(folder, options->program, NULL);
  helper->process = g_subprocess_launcher_spawn(launcher, error, path, NULL);
  return helper->process != NULL;
}

OzHelperProcess *oz_helper_process_start(const OzHelperOptions *options, GError **error) {
  g_autoptr(OzHelperProcess) helper = g_new0(OzHelperProcess, 1);
  if (options->keep_output && (helper->output = oz_shared_memory_new(error)) == NULL)
    return NULL;
  return spawn(helper, options, error) ? g_steal_pointer(&helper) : NULL;
}

void oz_helper_process_free(OzHelperProcess *helper) {
  if (helper->process != NULL)
    g_subprocess_force_exit(helper->process);
  g_clear_object(&helper->process);
  g_clear_object(&helper->socket);
  g_clear_pointer(&helper->output, oz_shared_memory_free);
  g_free(helper);
}

gboolean oz_helper_process_send(OzHelperProcess *helper, const void *data, size_t size,
                                GCancellable *cancellable, GError **error) {
  for (size_t done = 0; done < size;) {
    const gssize count =
        g_socket_send(helper->socket, (const char *)data + done, size - done, cancellable, error);
    if (count < 0)
      return FALSE;
    done += count;
  }
  return TRUE;
}

gboolean oz_helper_process_receive(OzHelperProcess *helper, void *data, size_t size,
                                   GCancellable *cancellable, GError **error) {
  for (size_t done = 0; done < size;) {
    const gssize count =
        g_socket_receive(helper->socket, (char *)data + done, size - done, cancellable, error);
    if (count == 0)
      g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_CONNECTION_CLOSED, g_strerror(EPIPE));
    if (count <= 0)
      return FALSE;
    done += count;
  }
  return TRUE;
}

gboolean oz_helper_process_wait(OzHelperProcess *helper, double seconds, GCancellable *cancellable,
                                GError **error) {
  return g_socket_condition_timed_wait(
      helper->socket, G_IO_IN, (gint64)(MAX(seconds, 0) * G_USEC_PER_SEC), cancellable, error);
}

gboolean oz_helper_process_is_idle(OzHelperProcess *helper) {
  return g_socket_condition_check(helper->socket, G_IO_IN | G_IO_HUP) == 0;
}

char *oz_helper_process_last_output(OzHelperProcess *helper) {
  char tail[OUTPUT_BYTES];
  const off_t size = helper->output != NULL ? lseek(helper->output->fd, 0, SEEK_END) : 0;
  const off_t length = MIN(size, OUTPUT_BYTES);
  if (length <= 0 || !oz_shared_memory_read(helper->output, size - length, tail, length, NULL))
    return g_strdup("");
  return g_strdelimit(g_strstrip(g_utf8_make_valid(tail, length)), "\n", ' ');
}
