/* Turns a file's voxels into a mask's labels, a piece at a time, and refuses what is no label map.
 * docs/files.md has the rules. */
#pragma once

#include "volume/oz-mask.h"

typedef struct _OzLabeller OzLabeller;

OzLabeller *oz_labeller_new(void);
void oz_labeller_free(OzLabeller *labeller);

/* Converts the next `count` voxels. `labels` must be zero already: background is not written, so
 * that its pages take no memory. */
gboolean oz_labeller_convert(OzLabeller *labeller, const OzVoxels *voxels, size_t count,
                             guint16 *labels, GError **error);

/* Fails when the voxels so far have the grain of a scan. */
gboolean oz_labeller_refuse_scan(const OzLabeller *labeller, GError **error);

/* The number of voxels so far of each label but 0: G_MAXUINT16 + 1 counts. */
const guint64 *oz_labeller_get_counts(const OzLabeller *labeller);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzLabeller, oz_labeller_free)
