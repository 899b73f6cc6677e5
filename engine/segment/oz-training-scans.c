#include "engine/segment/oz-training-scans.h"

#include <glib/gi18n-lib.h>

#include "engine/io/oz-format.h"

static char *read_letters(const char *path, GError **error) {
  g_autoptr(GError) failure = NULL;
  const OzFormat *format = oz_format_recognise(path, &failure);
  g_autoptr(OzVolumeHeader) header = format != NULL ? format->read_header(path, &failure) : NULL;
  if (header != NULL && header->oriented && oz_grid_is_usable(&header->grid)) {
    const OzAxes axes = oz_grid_patient_axes(&header->grid);
    char letters[4] = "";
    for (int axis = 0; axis < 3; axis++)
      letters[axes.grid_axis[axis]] = (axes.stride[axis] > 0 ? "LPS" : "RAI")[axis];
    return g_strdup(letters);
  }
  if (failure != NULL)
    g_propagate_error(error, g_steal_pointer(&failure));
  else if (header == NULL)
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Not a NIfTI, NRRD or MetaImage file"));
  else
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The file does not say where left and right are"));
  oz_error_name_file(error, path);
  return NULL;
}

static gboolean add_files(GPtrArray *files, const char *path, GError **error) {
  if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
    g_ptr_array_add(files, g_strdup(path));
    return TRUE;
  }
  g_autofree char *below = g_build_filename(path, "imagesTr", NULL);
  const guint before = files->len;
  g_ptr_array_extend_and_steal(
      files, oz_io_list_volumes(g_file_test(below, G_FILE_TEST_IS_DIR) ? below : path));
  if (files->len > before)
    return TRUE;
  oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The folder holds no NIfTI, NRRD or MetaImage file"));
  oz_error_name_file(error, path);
  return FALSE;
}

char *oz_training_scans_find_orientation(const char *const *paths, GCancellable *cancellable,
                                         GError **error) {
  g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
  for (const char *const *path = paths; *path != NULL; path++)
    if (!add_files(files, *path, error))
      return NULL;
  g_autofree char *first = read_letters(files->pdata[0], error);
  for (guint i = 1; first != NULL && i < files->len; i++) {
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return NULL;
    g_autofree char *letters = read_letters(files->pdata[i], error);
    if (letters == NULL)
      return NULL;
    if (!g_str_equal(letters, first)) {
      oz_fail(error, OZ_ERROR_MISMATCH,
              /* Translators: each %s is three letters, such as LPS. */
              _("This scan is stored as %s and an earlier one as %s, so you must choose the order"),
              letters, first);
      oz_error_name_file(error, files->pdata[i]);
      return NULL;
    }
  }
  return g_steal_pointer(&first);
}
