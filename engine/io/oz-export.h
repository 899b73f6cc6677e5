/* Writing an image, masks or a label table in any format, for the window and the command line
 * alike. The suffix chooses the format. What is given stays as it is. These block, and an error
 * starts with a file's path and can be a question. */
#pragma once

#include "engine/io/oz-format.h"

/* It shares its suffix with a SEG, and so is written only when it is named as the `format`. */
extern const OzFormat oz_export_rtstruct;

/* All but the path can be zero. */
typedef struct {
  const char *path;
  const OzFormat *format;    /* in place of the one that the suffix chooses */
  const char *const *inputs; /* no part of these files and folders is replaced; some can be NULL */
  size_t n_inputs;
  const char *input_message; /* translated: the error for a path that is such a part */
  const char *origin;        /* the file that is being converted, for messages */

  /* Masks are resampled to its grid, and take its header. A DICOM SEG needs it. */
  const OzImage *image;
  gboolean is_on_image; /* they are on that grid already, and take it to the last digit */
  guint16 label;        /* the only one to write, from the first mask that has it */
  const char *answers;  /* "frame" chooses one; "use-sform" or "use-qform" drops the other form */
  gboolean is_saving;   /* it fails rather than leave out the voxels or frames of a mask */

  GPtrArray *warnings; /* is given sentences on what the file could not hold */
  GPtrArray *notes;    /* is given a sentence on each further file that was written */
  GCancellable *cancellable;
} OzExport;

/* Whether the path can be written, so that a long run does not end in a refusal. */
gboolean oz_export_check(const OzExport *self, GError **error);

gboolean oz_export_image(const OzExport *self, const OzImage *image, GError **error);

/* `masks` share a grid. Where the format has no layers, the second goes to "NAME_layer2", and so
 * on. A format that holds one frame takes that of the answer, or the only one with labels, or asks.
 */
gboolean oz_export_masks(const OzExport *self, OzMask *const *masks, guint n_masks, GError **error);

/* Whether that would move the mask's labels to other voxels. */
gboolean oz_export_resamples(const OzExport *self, const OzMask *mask);

/* `table` holds OzStructure. */
gboolean oz_export_label_table(const OzExport *self, const GPtrArray *table, GError **error);
