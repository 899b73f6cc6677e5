#include "engine/render/oz-instance.h"

#include <glib/gi18n-lib.h>

char *oz_instance_format(const OzImage *image, int frame, const OzView *view) {
  if (oz_view_get_grid_axis(view, OZ_VIEW_THROUGH) != 2)
    return NULL;
  const int k = oz_view_slice_to_index(view, view->slice);
  const OzSourceSlice *source = oz_image_find_source_slice(image, frame, k);
  gint64 number;
  if (source == NULL ||
      !g_ascii_string_to_signed(source->instance_number, 10, G_MININT, G_MAXINT, &number, NULL))
    return NULL;
  if (source->frame_number == 0)
    return g_strdup_printf("%d", (int)number);
  /* Translators: a DICOM instance number, and the number of a picture within that one file. */
  return g_strdup_printf(_("%d, frame %d"), (int)number, source->frame_number);
}

char *oz_instance_describe(const OzImage *image, int frame, const OzView *view) {
  g_autofree char *number = oz_instance_format(image, frame, view);
  /* Translators: DICOM's instance number. */
  return number != NULL ? g_strdup_printf(_("Instance %s"), number) : NULL;
}
