#include "app/cli/oz-cli-overwrite.h"

#include <glib/gi18n.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-file-stamp.h"

gboolean oz_cli_check_overwrite(const char *path, GCancellable *cancellable, GError **error) {
  /* Scripts reserve a name by making an empty file. */
  if (oz_file_stamp_take(path).size == 0)
    return TRUE;
  g_autoptr(OzMask) mask = oz_io_load_mask(path, cancellable, NULL);
  if (g_cancellable_set_error_if_cancelled(cancellable, error))
    return FALSE;
  if (mask != NULL && mask->origin == OZ_ORIGIN_MODEL)
    return TRUE;
  if (mask != NULL && mask->origin == OZ_ORIGIN_CORRECTED)
    oz_fail(error, OZ_ERROR_MISMATCH,
            _("This mask has been corrected. Choose another name, or add --overwrite"));
  else
    oz_fail(
        error, OZ_ERROR_MISMATCH,
        _("This file is not a model’s untouched mask. Choose another name, or add --overwrite"));
  oz_error_name_file(error, path);
  return FALSE;
}
