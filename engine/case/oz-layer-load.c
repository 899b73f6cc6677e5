/* From a file to a layer. */
#include "case/oz-layer.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "io/oz-io.h"
#include "volume/oz-resample.h"

/* Gives a mask that is not shared yet the image's frames. */
static gboolean match_frames(OzMask *mask, const OzImage *image, int frame, GError **error) {
  if (mask->n_frames == image->n_frames)
    return TRUE;
  if (mask->n_frames != 1)
    return oz_fail(error, OZ_ERROR_MISMATCH,
                   ngettext("It has %d frame, but the image has %d.",
                            "It has %d frames, but the image has %d.", mask->n_frames),
                   mask->n_frames, image->n_frames);
  g_autofree guint16 **single = mask->labels;
  mask->n_frames = image->n_frames;
  mask->labels = g_new0(guint16 *, mask->n_frames);
  mask->labels[frame] = single[0];
  g_ptr_array_add(mask->warnings,
                  g_strdup_printf(_("It has a single frame, and was put on frame %d, which was on "
                                    "view."),
                                  frame + 1));
  return TRUE;
}

OzLayer *oz_layer_load(OzImage *image, const char *path, OzRole role, int frame,
                       GCancellable *cancellable, GError **error) {
  g_autoptr(OzMask) mask = oz_io_load_mask(path, cancellable, error);
  if (mask == NULL)
    return NULL;
  g_autoptr(OzMask) placed =
      match_frames(mask, image, frame, error)
          ? oz_resample_inherit_spacing(mask, &image->grid, &image->source, error)
          : NULL;
  OzLayer *layer = placed != NULL ? oz_layer_new(image, placed, role, error) : NULL;
  if (layer != NULL)
    oz_layer_mark_saved(layer, path);
  else
    oz_error_name_file(error, path);
  return layer;
}
