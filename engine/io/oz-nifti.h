/* NIfTI-1 and NIfTI-2 in a single file. Errors do not name the file. */
#pragma once

#include "io/oz-reader.h"
#include "io/oz-writer.h"
#include "volume/oz-mask.h"

/* 1 or 2 when a file that starts with these four bytes claims to be NIfTI, else 0. */
int oz_nifti_version(const void *start);

OzImage *oz_nifti_read_image(OzReader *reader, GError **error);
OzMask *oz_nifti_read_mask(OzReader *reader, GError **error);

/* Leaves the commit to the caller. */
gboolean oz_nifti_write_mask(const OzMask *mask, OzWriter *writer, GError **error);
