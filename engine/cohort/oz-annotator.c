#include "engine/cohort/oz-annotator.h"

#include <gio/gio.h>
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-shared-folder.h"
#include "engine/cohort/oz-state-file.h"
#include "engine/cohort/oz-worklist.h"

#define GROUP "Annotator"
#define FIRST_UNNAMED "first-unnamed"
#define MOST_ESCAPED_BYTES 120 /* which leaves room for a time and a checksum in a file's name */

static const char *own_name; /* atomic and interned; NULL until it has been read */

static char *get_path(void) {
  return g_build_filename(g_get_user_config_dir(), "organza", "annotator.ini", NULL);
}

char *oz_annotator_escape_name(const char *name) {
  GString *escaped = g_string_new(NULL);
  for (const char *at = name; *at != '\0'; at++) {
    /* A dot would hide the folder at the start, and Windows shares drop it at the end. */
    const gboolean is_outer_dot = *at == '.' && (at == name || at[1] == '\0');
    if (is_outer_dot || strchr("/\\:*?\"<>|%", *at) != NULL)
      g_string_append_printf(escaped, "%%%02X", *at);
    else
      g_string_append_c(escaped, *at);
  }
  return g_string_free(escaped, FALSE);
}

/* An accent gives the same folder however a keyboard composes it. */
static const char *tidy(const char *name, GError **error) {
  g_autofree char *valid = g_utf8_make_valid(name != NULL ? name : "", -1);
  g_autofree char *composed = g_utf8_normalize(valid, -1, G_NORMALIZE_DEFAULT_COMPOSE);
  for (char *at = composed; *at != '\0'; at++)
    if (g_ascii_iscntrl(*at))
      *at = ' ';
  g_autofree char *escaped = oz_annotator_escape_name(g_strstrip(composed));
  if (strlen(escaped) <= MOST_ESCAPED_BYTES)
    return g_intern_string(composed);
  oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The name is too long"));
  return NULL;
}

const char *oz_annotator_get_name(void) {
  if (g_atomic_pointer_get(&own_name) == NULL) {
    g_autofree char *path = get_path();
    g_autoptr(GKeyFile) keys = oz_state_file_load(path, NULL);
    g_autofree char *stored = keys != NULL ? oz_state_file_get_text(keys, GROUP, "name") : NULL;
    const char *name = tidy(stored, NULL);
    g_atomic_pointer_compare_and_exchange(&own_name, NULL, name != NULL ? name : "");
  }
  return g_atomic_pointer_get(&own_name);
}

gboolean oz_annotator_use_name(const char *name, GError **error) {
  const char *tidied = tidy(name, error);
  if (tidied != NULL)
    g_atomic_pointer_set(&own_name, tidied);
  return tidied != NULL;
}

static gboolean store(const char *key, const char *text, GError **error) {
  g_autofree char *path = get_path();
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, NULL);
  if (keys == NULL)
    keys = oz_state_file_new();
  oz_state_file_set_text(keys, GROUP, key, text);
  return oz_state_file_save(keys, path, error);
}

gboolean oz_annotator_set_name(const char *name, GError **error) {
  return oz_annotator_use_name(name, error) && store("name", oz_annotator_get_name(), error);
}

/* Users without a name */

static gpointer make_up_name(gpointer unused) {
  g_autofree char *random = g_uuid_string_random();
  g_autofree char *name = g_strdup_printf("Unnamed %.6s", random);
  return (gpointer)g_intern_string(name);
}

/* Where it cannot be kept, it lasts for as long as the process. */
static const char *get_made_up_name(gboolean keeps) {
  static GOnce once = G_ONCE_INIT;
  g_autofree char *path = get_path();
  g_autoptr(GKeyFile) keys = oz_state_file_load(path, NULL);
  g_autofree char *stored = keys != NULL ? oz_state_file_get_text(keys, GROUP, "unnamed") : NULL;
  const char *name = tidy(stored, NULL);
  if (name != NULL && *name != '\0')
    return name;
  name = g_once(&once, make_up_name, NULL);
  if (keeps)
    store("unnamed", name, NULL);
  return name;
}

const char *oz_annotator_find_unnamed_author(const char *folder) {
  g_autofree char *path = g_build_filename(folder, OZ_RESULTS_RECORDS, FIRST_UNNAMED, NULL);
  if (!g_file_test(path, G_FILE_TEST_EXISTS))
    return g_intern_static_string("");
  g_autofree char *first = NULL;
  g_file_get_contents(path, &first, NULL, NULL);
  const char *own = get_made_up_name(FALSE);
  return g_strcmp0(first, own) == 0 ? g_intern_static_string("") : own;
}

const char *oz_annotator_claim_author(const char *folder) {
  if (*oz_annotator_get_name() != '\0')
    return oz_annotator_get_name();
  const char *own = get_made_up_name(TRUE);
  g_autofree char *path = g_build_filename(folder, OZ_RESULTS_RECORDS, FIRST_UNNAMED, NULL);
  g_autoptr(GFile) file = g_file_new_for_path(path);
  /* Only one can create it, even without locks. Storing tells of a folder that cannot be written.
   */
  g_autoptr(GFileOutputStream) stream = oz_shared_folder_make_for(path, NULL)
                                            ? g_file_create(file, G_FILE_CREATE_NONE, NULL, NULL)
                                            : NULL;
  if (stream != NULL) {
    g_output_stream_write_all(G_OUTPUT_STREAM(stream), own, strlen(own), NULL, NULL, NULL);
    g_output_stream_close(G_OUTPUT_STREAM(stream), NULL, NULL);
    oz_shared_folder_share(path);
  }
  return oz_annotator_find_unnamed_author(folder);
}

const char *oz_annotator_describe(const char *name) {
  /* Translators: an annotator who has set no name. */
  return name != NULL && *name != '\0' ? name : _("Unnamed");
}
