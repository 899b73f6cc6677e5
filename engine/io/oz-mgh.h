/* FreeSurfer's MGH format, which is called .mgz inside gzip. Errors do not name the file. */
#pragma once

#include "engine/io/oz-volume-header.h"

/* By its first 24 bytes, unpacked. */
gboolean oz_mgh_recognise(const char *start);

OzVolumeHeader *oz_mgh_read_header(const char *path, GError **error);
