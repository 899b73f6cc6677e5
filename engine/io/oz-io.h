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

/* As oz_io_open_image() and oz_io_open_mask(), were these the only files in `folder`. */
OzImage *oz_io_open_dicom_files(const char *folder, const GPtrArray *files,
                                const OzIoOptions *options, GCancellable *cancellable,
                                GError **error);
OzMask *oz_io_open_mask_files(const char *folder, const GPtrArray *files, const OzImage *image,
                              const OzIoOptions *options, GCancellable *cancellable,
                              GError **error);

/* Short forms, without options or an image. */
OzImage *oz_io_load_image(const char *path, GCancellable *cancellable, GError **error);
OzMask *oz_io_load_mask(const char *path, GCancellable *cancellable, GError **error);

/* Saving. These are short forms of oz-export.h for the volume formats, which keep a mask's labels
 * with their names and colours. After a failure the folder is as it was. */

gboolean oz_io_save_image(const OzImage *image, const char *path, GCancellable *cancellable,
                          GError **error);
gboolean oz_io_save_mask(const OzMask *mask, const char *path, GCancellable *cancellable,
                         GError **error);

/* Inspecting. These read only names and headers. */

/* The paths of the volumes directly in a folder, by name. Empty for anything else. */
GPtrArray *oz_io_list_volumes(const char *folder);

/* The paths of the files that hold a volume's voxels, or NULL for what is no volume. */
GPtrArray *oz_io_list_data_files(const char *path);

/* Whether it is a volume of unsigned bytes, as most masks are. */
gboolean oz_io_stores_bytes(const char *path);

/* A mask without voxels that has the structures which a NIfTI header names or, if it
 * `takes_segments`, the first layer of a .seg.nrrd. NULL for what is no volume. */
OzMask *oz_io_read_structures(const char *path, gboolean takes_segments);

/* Whether writing `target` would destroy part of what `source` opens: the file itself, the other
 * half of a pair, a header's data, or a DICOM slice or a mask in its folder. */
gboolean oz_io_is_part_of(const char *target, const char *source);
