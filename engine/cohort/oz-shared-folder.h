/* A folder of results that several accounts work in. What is made in a folder that its group, or
 * everyone, may write to is theirs to write too, whatever its maker's umask is. */
#pragma once

#include <glib.h>

/* As oz_folder_make() and oz_folder_make_for(). */
gboolean oz_shared_folder_make(const char *folder, GError **error);
gboolean oz_shared_folder_make_for(const char *path, GError **error);

/* For a file that has just been made. A file system without permissions leaves it as it is. */
void oz_shared_folder_share(const char *path);
