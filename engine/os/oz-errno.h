/* Failed system calls as errors. */
#pragma once

#include <errno.h>
#include <gio/gio.h>

/* Sets the G_IO_ERROR for an errno value and returns FALSE. */
static inline gboolean oz_fail_errno(GError **error, int number) {
  g_set_error_literal(error, G_IO_ERROR, g_io_error_from_errno(number), g_strerror(number));
  return FALSE;
}
