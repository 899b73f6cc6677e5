/* NIfTI-1 and NIfTI-2, in one file or as a .hdr and .img pair. Errors do not name the file. */
#pragma once

#include "engine/io/oz-format.h"
#include "engine/io/oz-writer.h"

gboolean oz_nifti_recognise(const char *start);

/* The header that lies beside a .img file, or NULL. */
char *oz_nifti_find_header(const char *path);

OzVolumeHeader *oz_nifti_read_header(const char *path, GError **error);

/* Follows a "use-sform" or "use-qform" answer, if the header's two forms disagree. */
gboolean oz_nifti_choose_form(OzVolumeHeader *header, const char *answers, GError **error);

/* Where they disagree, moves `grid` to the place that the form not in use gives it. Else FALSE. */
gboolean oz_nifti_place_by_other_form(const OzSourceGeometry *source, OzGrid *grid);

/* Whether its extensions name structures. */
gboolean oz_nifti_has_structures(const OzVolumeHeader *header);

/* Gives the mask what the extensions say of its structures and origin. Damage is only a warning.
 * `counts` has the voxels of each label over all frames. */
void oz_nifti_read_structures(OzMask *mask, const guint64 *counts, const OzVolumeHeader *header);

/* Both compress where the name ends in ".gz". */
gboolean oz_nifti_write_image(const OzOutput *output, GError **error);
gboolean oz_nifti_write_mask(const OzOutput *output, GError **error);
