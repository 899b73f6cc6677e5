/* Turns a file's voxels into a mask's labels, a chunk at a time, and asks about what is no label
 * map. docs/reference/files.md has the rules. */
#pragma once

#include "engine/volume/oz-mask.h"

typedef struct _OzLabelConverter OzLabelConverter;

/* Whether `answers` say how to read what is no label map. */
gboolean oz_label_converter_is_answered(const char *answers);

/* Follows those answers, which can be NULL. */
OzLabelConverter *oz_label_converter_new(const char *answers);
void oz_label_converter_free(OzLabelConverter *converter);

/* Converts the next `count` voxels. `labels` must be zero already: background is not written, so
 * that its pages take no memory. FALSE once further voxels cannot change the outcome. */
gboolean oz_label_converter_convert(OzLabelConverter *converter, const OzVoxels *voxels,
                                    size_t count, guint16 *labels);

/* Asks OZ_QUESTION_NOT_LABELS unless the voxels were labels. A file that `is_declared` to hold
 * labels may have the grain of a scan. */
gboolean oz_label_converter_check(const OzLabelConverter *converter, gboolean is_declared,
                                  GError **error);

/* The number of voxels so far of each label but 0: G_MAXUINT16 + 1 counts. */
const guint64 *oz_label_converter_get_counts(const OzLabelConverter *converter);

/* Gives the mask a structure for each counted label that has none. */
void oz_label_converter_list_unnamed(const guint64 *counts, OzMask *mask);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzLabelConverter, oz_label_converter_free)
