/* The descriptor behind an OzFile. */
#pragma once

#include "engine/os/oz-file.h"

struct _OzFile {
  int fd;
};

/* Takes `fd`. Returns NULL if it is negative. */
OzFile *oz_file_new_from_fd(int fd);
