/* What the files behind oz-io.h share. Errors do not name the path that was given, and `options`
 * is never NULL. */
#pragma once

#include "engine/io/oz-volume-header.h"

static inline GPtrArray *oz_masks_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)oz_mask_unref);
}

/* oz-foreign-formats.c */

/* Sets the error for a file in none of the formats, saying what it is instead. */
void oz_foreign_formats_explain(const char *path, GError **error);

/* oz-io-zip.c */

/* The paths of the volumes in a ZIP file, at any depth. Empty for anything else. */
GPtrArray *oz_io_list_zipped_volumes(const char *path);
OzContent oz_io_identify_zipped_volumes(const GPtrArray *volumes);

/* The only one, or that of the "series" answer. Else it asks. */
const char *oz_io_choose_zipped_volume(const char *path, const GPtrArray *volumes,
                                       const char *answers, GError **error);

/* Sets the error for a ZIP file with nothing that opens. */
void oz_io_explain_zip(const char *path, GError **error);

/* oz-io-inspect.c */

/* Whether it is a DICOM file or a folder or ZIP file with one, and in no other format. */
gboolean oz_io_is_dicom(const char *path);

/* oz-io-volume.c */

/* Whether it starts as a volume format does, or is the .img half of a pair. */
gboolean oz_io_is_volume_file(const char *path);

/* For any other file, says what it is instead. */
OzVolumeHeader *oz_io_read_header(const char *path, const char *answers, GError **error);

/* `image`, which can be NULL, only helps to tell frames from channels. */
GPtrArray *oz_io_read_volume_masks(const char *path, const OzImage *image,
                                   const OzIoOptions *options, GCancellable *cancellable,
                                   GError **error);

/* oz-one-hot.c */

/* Where `answers` say that the frames of `stored` are one-hot channels, takes its label maps and
 * adds the masks that they make to `masks`. Asks where they look so, and else does nothing.
 * `counts` has the voxels of each label. */
gboolean oz_one_hot_read(GPtrArray *masks, OzMask *stored, const guint64 *counts,
                         const OzVolumeHeader *header, const OzImage *image, const char *answers,
                         GError **error);

/* Adds that choice to the question that was just asked. */
void oz_one_hot_offer(GError **error);

/* oz-io-series-mask.c */

GPtrArray *oz_io_read_series_mask(const char *path, const OzIoOptions *options,
                                  GCancellable *cancellable, GError **error);

/* oz-io-folder.c */

GPtrArray *oz_io_read_mask_folder(const GPtrArray *paths, const OzIoOptions *options,
                                  GCancellable *cancellable, GError **error);

/* oz-geometry-check.c. These change masks that nobody shares yet. */

gboolean oz_place_on_image(GPtrArray *masks, const OzImage *image, const char *answers,
                           GError **error);
gboolean oz_place_together(OzMask *mask, OzMask *truth, const char *answers, GError **error);

/* oz-itk-geometry.c */

/* Moves the layers to `scan` if they hold its slices without their tilt or, where `image` is given,
 * without their gaps. Leaves any others alone. */
gboolean oz_place_on_itk_geometry(OzMask *const *layers, guint n_layers, const OzGrid *scan,
                                  const OzImage *image, GError **error);
