/* Opening some of a folder's DICOM files, and knowing those that must be unpacked first. */
#pragma once

#include "engine/io/oz-io.h"

/* As oz_io_open_image(), were these the only files in `folder`. */
OzImage *oz_io_open_dicom_files(const char *folder, const GPtrArray *files,
                                const OzIoOptions *options, GCancellable *cancellable,
                                GError **error);

/* Fails when `path` is a gzipped DICOM file, or a folder with such files. */
gboolean oz_io_check_not_gzipped_dicom(const char *path, GError **error);
