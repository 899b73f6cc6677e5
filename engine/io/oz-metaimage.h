/* MetaImage: a .mha file, or a .mhd header with its data. Errors do not name the file. */
#pragma once

#include "engine/io/oz-volume-header.h"

/* `start` is the file's first bytes, ended by a zero. */
gboolean oz_metaimage_recognise(const char *start);

OzVolumeHeader *oz_metaimage_read_header(const char *path, GError **error);
