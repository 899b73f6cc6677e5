#include "engine/cohort/oz-annotator.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-state-file.h"

#define GROUP "Annotator"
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

gboolean oz_annotator_set_name(const char *name, GError **error) {
  if (!oz_annotator_use_name(name, error))
    return FALSE;
  g_autofree char *path = get_path();
  g_autoptr(GKeyFile) keys = oz_state_file_new();
  oz_state_file_set_text(keys, GROUP, "name", oz_annotator_get_name());
  return oz_state_file_save(keys, path, error);
}

const char *oz_annotator_describe(const char *name) {
  /* Translators: an annotator who has set no name. */
  return name != NULL && *name != '\0' ? name : _("Unnamed");
}
