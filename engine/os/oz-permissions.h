/* Who may read and write a file or folder. */
#pragma once

#include <glib.h>

/* For the user alone. A failure sets errno. */
gboolean oz_permissions_make_private(const char *path);

/* Where the folder that holds `path` can be written by its group, or by everyone, gives them the
 * same rights on `path`. A file system without permissions leaves it as it is. */
void oz_permissions_follow_folder(const char *path);
