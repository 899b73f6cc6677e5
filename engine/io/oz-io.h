/* Opening and saving, whatever the format. Every error's message starts with the file's path, and
 * an error can be a question (oz-question.h). These block, so the window calls them from a worker.
 */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/base/oz-question.h"
#include "engine/volume/oz-mask.h"

/* Wherever these are asked for, NULL is no answers and no progress. */
typedef struct {
  const char *answers;
  OzProgress progress;
  GPtrArray *warnings; /* is given sentences on what an export could not hold; can be NULL */
} OzIoOptions;

/* Opening. A path is a file or a folder. */

typedef enum {
  OZ_CONTENT_VOLUME,       /* a scan, a mask that does not say that it is one, or nothing we know */
  OZ_CONTENT_NAMED_VOLUME, /* NIfTI that says it holds labels, and opens as an image too */
  OZ_CONTENT_MASKS,
  OZ_CONTENT_LABEL_TABLE,
} OzContent;

/* From headers alone. */
OzContent oz_io_identify(const char *path);

OzImage *oz_io_open_image(const char *path, const OzIoOptions *options, GCancellable *cancellable,
                          GError **error);

/* An image whose qform and sform disagree opens without orientation, unless an answer chooses one.
 * For whoever needs its left and right, this then asks OZ_QUESTION_FORM, without a path. */
gboolean oz_io_check_forms(const OzImage *image, GError **error);

/* At least one OzMask, and more where structures overlap, unless a "layer" answer picks one. Each
 * has a structure for every label in use. They stay on their own grid; with an `image`, they are
 * known to belong on it, and have its frames. */
GPtrArray *oz_io_open_masks(const char *path, const OzImage *image, const OzIoOptions *options,
                            GCancellable *cancellable, GError **error);

/* The same, but asks which layer where there are several. */
OzMask *oz_io_open_mask(const char *path, const OzImage *image, const OzIoOptions *options,
                        GCancellable *cancellable, GError **error);

/* Opens a mask and its truth, in that order, which then belong together and have the same frames.
 * `image` can be NULL. */
gboolean oz_io_open_pair(const char *const paths[2], const OzImage *image,
                         const OzIoOptions options[2], OzMask *masks[2], GCancellable *cancellable,
                         GError **error);

/* Short forms, without options or an image. */
OzImage *oz_io_load_image(const char *path, GCancellable *cancellable, GError **error);
OzMask *oz_io_load_mask(const char *path, GCancellable *cancellable, GError **error);

/* Saving. The suffix chooses the format. After a failure the folder is as it was. */

typedef enum {
  OZ_FORMAT_UNKNOWN,
  OZ_FORMAT_NIFTI,
  OZ_FORMAT_NRRD,
  OZ_FORMAT_DICOM_SEG,
  OZ_FORMAT_STL,
  OZ_FORMAT_LABEL_TABLE,
} OzFormat;

OzFormat oz_io_format_for_name(const char *path);

/* By its name, of a file to read. More kinds are read than written. */
gboolean oz_io_is_label_table(const char *path);

/* Whether it takes any image or mask on any grid, and whether it takes several masks. */
gboolean oz_io_format_holds_voxels(OzFormat format);
gboolean oz_io_format_holds_layers(OzFormat format);

/* NIfTI or NRRD. */
gboolean oz_io_save_image(const OzImage *image, const char *path, GCancellable *cancellable,
                          GError **error);

/* Whether a mask could be saved or exported under this name, so that a long run does not end in a
 * refusal. */
gboolean oz_io_check_mask_path(const char *path, GError **error);
gboolean oz_io_check_export_path(const char *path, GError **error);

/* NIfTI or .seg.nrrd, which keep the labels with their names and colours. */
gboolean oz_io_save_mask(const OzMask *mask, const char *path, GCancellable *cancellable,
                         GError **error);

/* Any format, for OzMask that share a grid. There is one, unless it holds layers. DICOM SEG
 * needs the `image` of that grid, which can otherwise be NULL. A format that holds one frame takes
 * that of the "frame" answer, or the only one with labels, or asks. */
gboolean oz_io_export(const GPtrArray *masks, const OzImage *image, const char *path,
                      const OzIoOptions *options, GCancellable *cancellable, GError **error);

/* Whether both paths lead to one existing file, through any links. */
gboolean oz_io_same_file(const char *a, const char *b);

/* Whether writing `target` would destroy part of what `source` opens: the file itself, the other
 * half of a pair, a header's data, or a DICOM slice or a mask in its folder. */
gboolean oz_io_is_part_of(const char *target, const char *source);
