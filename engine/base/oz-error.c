#include "engine/base/oz-error.h"

#include <glib/gi18n-lib.h>

G_DEFINE_QUARK(oz_error, oz_error)

gboolean oz_fail(GError **error, OzError code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_propagate_error(error, g_error_new_valist(OZ_ERROR, (int)code, format, arguments));
  va_end(arguments);
  return FALSE;
}

void oz_error_name_file(GError **error, const char *path) {
  if (error == NULL || g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
    return;
  g_autofree char *name = g_filename_display_name(path);
  g_prefix_error(error, "%s: ", name);
}

gpointer oz_try_alloc(size_t count, size_t size, GError **error) {
  gpointer memory = g_try_malloc0_n(MAX(count, 1), size);
  if (memory == NULL)
    oz_fail(error, OZ_ERROR_NO_MEMORY, _("Not enough memory for %.0f MB"),
            (double)count * (double)size / 1e6);
  return memory;
}
