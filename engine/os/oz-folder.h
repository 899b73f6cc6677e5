/* Making and removing folders, and looking into them. */
#pragma once

#include <glib.h>

typedef enum {
  OZ_FOLDER_ORDINARY, /* with the permissions that the user's new folders have */
  OZ_FOLDER_PRIVATE,  /* for the user alone */
} OzFolderAccess;

/* Makes the folder and those above it, unless they are there. The error names the folder. */
gboolean oz_folder_make(const char *folder, OzFolderAccess access, GError **error);

/* Likewise for the folder that is to hold the file `path`. */
gboolean oz_folder_make_for(const char *path, OzFolderAccess access, GError **error);

/* Removes as much as it can of the folder and all in it. It follows no symbolic link. */
void oz_folder_remove(const char *folder);

/* Whether anything that is not hidden matches a relative path with wildcards, such as "fold_?/a*".
 */
gboolean oz_folder_has_match(const char *folder, const char *pattern);
