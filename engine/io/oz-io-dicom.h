/* Opening some of a folder's DICOM files. */
#pragma once

#include "io/oz-io.h"

/* As oz_io_open_image(), were these the only files in `folder`. */
OzImage *oz_io_open_dicom_files(const char *folder, const GPtrArray *files,
                                const OzIoOptions *options, GCancellable *cancellable,
                                GError **error);
