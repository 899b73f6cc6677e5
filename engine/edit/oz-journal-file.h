/* A journal's file: private to the user, and locked for as long as a program has it. What has been
 * written outlasts the process at once, and a power cut as soon as a thread has synced it. */
#pragma once

#include <gio/gio.h>

typedef struct _OzJournalFile OzJournalFile;

/* Where the user's journals are. */
char *oz_journal_get_folder(void);

/* Nothing is on the disk until the first replacement. */
OzJournalFile *oz_journal_file_new(const char *folder);

/* OzJournalFile for those that no running program has, newest first. */
GPtrArray *oz_journal_file_find_orphans(const char *folder);

/* Unlocks it, and leaves it on the disk. */
void oz_journal_file_free(OzJournalFile *self);
void oz_journal_file_remove(OzJournalFile *self);

/* Without the folder. It stays the same for as long as there is such a file. */
char *oz_journal_file_get_name(const OzJournalFile *self);

GBytes *oz_journal_file_read(OzJournalFile *self, GError **error);
GDateTime *oz_journal_file_get_time(const OzJournalFile *self);

/* After a failure the file has what it had, and perhaps a torn tail. */
gboolean oz_journal_file_replace(OzJournalFile *self, const GByteArray *bytes, GError **error);
gboolean oz_journal_file_append(OzJournalFile *self, const GByteArray *bytes, GError **error);

/* Whether appending is of any use: the file is still in its folder, and no sync has failed. */
gboolean oz_journal_file_is_sound(OzJournalFile *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzJournalFile, oz_journal_file_free)
