/* The name under which this user's corrections, marks and comments are stored. Only the user sets
 * it: nothing is taken from the system. Any thread can call these. */
#pragma once

#include <glib.h>

/* "" until one is set. The string stays for as long as the process. */
const char *oz_annotator_get_name(void);

/* Also keeps it for the next start. NULL and "" are no name. */
gboolean oz_annotator_set_name(const char *name, GError **error);

/* For this process alone. */
gboolean oz_annotator_use_name(const char *name, GError **error);

/* The author of what this user stores in a folder of results. That is the name, if one is set.
 * Without one it is "" for the first such user of the folder, and for each other one a word with
 * random digits, which stay the same. The strings are interned.
 *
 * The first function only reads, and answers for a user without a name. The second also makes the
 * user the first, if nobody is, and is called before anything of theirs is stored. */
const char *oz_annotator_find_unnamed_author(const char *folder);
const char *oz_annotator_claim_author(const char *folder);

/* The name as a folder or file can have it on any file system. g_uri_unescape_string() undoes it.
 */
char *oz_annotator_escape_name(const char *name);

/* The name, or a translated word for someone who has set none. */
const char *oz_annotator_describe(const char *name);
