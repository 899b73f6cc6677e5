#include "engine/register/oz-transform-file.h"

#include "engine/base/oz-error.h"
#include "engine/os/oz-atomic-file.h"

static void append_in_lps(GString *text, const OzTransform *transform, int row, int column) {
  const double value = transform->matrix[row][column];
  char digits[G_ASCII_DTOSTR_BUF_SIZE];
  g_ascii_dtostr(digits, sizeof digits, (row < 2) == (column < 2) ? value : 0 - value);
  g_string_append_printf(text, " %s", digits);
}

gboolean oz_transform_file_write(const OzTransform *moving_to_fixed, const char *path,
                                 GCancellable *cancellable, GError **error) {
  const OzTransform inverse = oz_transform_invert(moving_to_fixed);
  g_autoptr(GString) text = g_string_new("#Insight Transform File V1.0\n#Transform 0\n"
                                         "Transform: AffineTransform_double_3_3\nParameters:");
  for (int i = 0; i < 9; i++)
    append_in_lps(text, &inverse, i / 3, i % 3);
  for (int row = 0; row < 3; row++)
    append_in_lps(text, &inverse, row, 3);
  g_string_append(text, "\nFixedParameters: 0 0 0\n");

  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, cancellable, error);
  if (file != NULL && oz_atomic_file_write(file, text->str, text->len, error) &&
      oz_atomic_file_commit(file, error))
    return TRUE;
  oz_error_name_file(error, path);
  return FALSE;
}
