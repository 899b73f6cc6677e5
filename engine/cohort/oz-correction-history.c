#include "engine/cohort/oz-correction-history.h"

#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-annotator.h"
#include "engine/cohort/oz-case-outputs.h"
#include "engine/cohort/oz-shared-folder.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-worklist.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file-stamp.h"

static char *get_folder(const char *folder, const char *id) {
  /* The ending keeps a case that is called "." or ".." in a folder of its own. */
  g_autofree char *name = g_strconcat(id, id[strspn(id, ".")] == '\0' ? "_" : "", NULL);
  return g_build_filename(folder, OZ_RESULTS_HISTORY, name, NULL);
}

static char *locate(const char *history, gint64 seconds, const char *author, OzDigest digest) {
  g_autoptr(GDateTime) time = g_date_time_new_from_unix_utc(seconds);
  g_autofree char *when = time != NULL ? g_date_time_format(time, "%Y%m%dT%H%M%SZ") : g_strdup("");
  g_autofree char *escaped = oz_annotator_escape_name(author);
  g_autofree char *name = g_strdup_printf("%s%s%s-" OZ_DIGEST_FORMAT OZ_CASE_OUTPUTS_SUFFIX, when,
                                          *escaped != '\0' ? "-" : "", escaped, digest);
  return g_build_filename(history, name, NULL);
}

char *oz_correction_history_find(const char *folder, const char *id, OzDigest digest) {
  g_autofree char *history = get_folder(folder, id);
  g_autofree char *ending = g_strdup_printf("-" OZ_DIGEST_FORMAT OZ_CASE_OUTPUTS_SUFFIX, digest);
  g_autoptr(GDir) names = g_dir_open(history, 0, NULL);
  for (const char *name; names != NULL && (name = g_dir_read_name(names)) != NULL;)
    if (g_str_has_suffix(name, ending))
      return g_build_filename(history, name, NULL);
  return NULL;
}

static gboolean copy(const char *from, const char *to, GError **error) {
  g_autofree char *bytes = NULL;
  gsize size;
  return g_file_get_contents(from, &bytes, &size, error) &&
         oz_state_file_write(to, bytes, size, error);
}

/* It comes from an earlier release, or another program has changed it. */
static gboolean keep_former(const char *folder, const char *id, const char *target,
                            GError **error) {
  if (!g_file_test(target, G_FILE_TEST_EXISTS))
    return TRUE;
  const OzDigest digest = oz_digest_file(target, error);
  if (digest == 0)
    return FALSE;
  g_autofree char *known = oz_correction_history_find(folder, id, digest);
  g_autofree char *history = get_folder(folder, id);
  g_autofree char *path =
      locate(history, oz_file_stamp_take(target).modified / 1000000000, "", digest);
  return known != NULL || copy(target, path, error);
}

static char *keep_new(const char *folder, const char *id, const char *temporary, GError **error) {
  const OzDigest digest = oz_digest_file(temporary, error);
  if (digest == 0)
    return NULL;
  char *known = oz_correction_history_find(folder, id, digest);
  if (known != NULL)
    return known;
  g_autofree char *history = get_folder(folder, id);
  const char *name = oz_annotator_get_name();
  g_autofree char *path =
      locate(history, g_get_real_time() / G_USEC_PER_SEC,
             *name != '\0' ? name : oz_annotator_find_unnamed_author(folder), digest);
  oz_shared_folder_share(temporary);
  if (g_rename(temporary, path) == 0)
    return g_steal_pointer(&path);
  oz_fail_errno(error, errno);
  oz_error_name_file(error, path);
  return NULL;
}

gboolean oz_correction_history_save(const char *folder, const char *id, const char *target,
                                    OzMaskWriteFunc write, gpointer data, GError **error) {
  g_autofree char *history = get_folder(folder, id), *random = g_uuid_string_random();
  g_autofree char *name = g_strconcat(".", random, OZ_CASE_OUTPUTS_SUFFIX, NULL);
  g_autofree char *temporary = g_build_filename(history, name, NULL);
  if (!oz_shared_folder_make(history, error) || !write(data, temporary, error))
    return FALSE;
  g_autofree char *kept = keep_new(folder, id, temporary, error);
  g_unlink(temporary);
  return kept != NULL && keep_former(folder, id, target, error) && copy(kept, target, error);
}
