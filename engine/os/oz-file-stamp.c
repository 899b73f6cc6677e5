#include "engine/os/oz-file-stamp.h"

#include "engine/os/oz-file.h"

OzFileStamp oz_file_stamp_take(const char *path) {
  OzFileInfo info = {0};
  if (path != NULL)
    oz_file_query(path, &info);
  return info.stamp;
}
