/* What a helper process inherits. Its standard input is a stream socket to its parent. */
#pragma once

#include "engine/os/oz-shared-memory.h"

#define OZ_HELPER_SHARED_FD 3

struct _OzSharedMemory {
  int fd;
};
