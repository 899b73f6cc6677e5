/* The files in which a folder of results keeps its state: versioned key files, replaced whole. */
#pragma once

#include "engine/cohort/oz-file-checksum.h"

#define OZ_STATE_FILE_GROUP "Organza"
/* That of the logs of reviews, and of a worklist that has some. Other files stay at version 1. */
#define OZ_STATE_FILE_TEAM_VERSION 2

/* Holds only the version. */
GKeyFile *oz_state_file_new(void);

/* A file that is not there gives a new one. A damaged or newer one is an error that names it. */
GKeyFile *oz_state_file_load(const char *path, GError **error);

/* Makes its folder where needed, and leaves alone a file that has this content already. */
gboolean oz_state_file_save(GKeyFile *keys, const char *path, GError **error);
gboolean oz_state_file_write(const char *path, const char *bytes, size_t size, GError **error);

/* For paths and names, whatever their bytes. NULL removes the key, and stands for an absent one. */
void oz_state_file_set_text(GKeyFile *keys, const char *group, const char *key, const char *text);
char *oz_state_file_get_text(GKeyFile *keys, const char *group, const char *key);

/* The same for an array of strings. Getting appends to it. */
void oz_state_file_set_texts(GKeyFile *keys, const char *group, const char *key,
                             const GPtrArray *texts);
void oz_state_file_get_texts(GKeyFile *keys, const char *group, const char *key, GPtrArray *texts);

/* Keeps other threads and processes from changing a folder of results, which it makes where needed,
 * until it is freed. It ends with its process, however that ends. */
typedef struct _OzStateFileLock OzStateFileLock;
OzStateFileLock *oz_state_file_lock(const char *folder, GError **error);
void oz_state_file_unlock(OzStateFileLock *lock);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzStateFileLock, oz_state_file_unlock)
