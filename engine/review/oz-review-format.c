#include "engine/review/oz-review-format.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-atomic-file.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-path.h"

#define MOST_BYTES (64 << 20)

gboolean oz_review_format_has_suffix(const char *path, const char *suffix) {
  return path != NULL && strlen(path) >= strlen(suffix) &&
         g_ascii_strcasecmp(path + strlen(path) - strlen(suffix), suffix) == 0;
}

JsonObject *oz_review_format_new(const char *format, int version) {
  JsonObject *object = json_object_new();
  json_object_set_string_member(object, "format", format);
  json_object_set_int_member(object, "version", version);
  return object;
}

static JsonObject *read_object(const char *path, const char *format, int newest_version,
                               GError **error) {
  OzFileInfo info;
  if (oz_file_query(path, &info) && (!info.is_regular || info.stamp.size > MOST_BYTES)) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("It is no plain file, or is larger than 64 MB"));
    return NULL;
  }
  g_autoptr(GFile) file = g_file_new_for_path(path);
  g_autoptr(GError) cause = NULL;
  g_autofree char *text = NULL;
  gsize length;
  if (!g_file_load_contents(file, NULL, &text, &length, NULL, &cause)) {
    /* GLib's message would give the path a second time. */
    g_set_error_literal(error, cause->domain, cause->code,
                        cause->code == G_IO_ERROR_NOT_FOUND ? _("It is no longer there")
                                                            : _("It cannot be read"));
    return NULL;
  }
  g_autoptr(JsonObject) object = oz_json_parse(text, length, NULL);
  int version;
  if (object == NULL || g_strcmp0(oz_json_string(object, "format", NULL), format) != 0 ||
      !oz_json_int(object, "version", 1, G_MAXINT, &version, NULL))
    oz_fail(error, OZ_ERROR_CORRUPT, _("It is damaged, or is not what its suffix says"));
  else if (version > newest_version)
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("It was written by a newer version of Organza"));
  else
    return g_steal_pointer(&object);
  return NULL;
}

JsonObject *oz_review_format_read(const char *path, const char *format, int newest_version,
                                  GError **error) {
  JsonObject *object = read_object(path, format, newest_version, error);
  if (object == NULL)
    oz_error_name_file(error, path);
  return object;
}

char *oz_review_format_print(JsonObject *object) {
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), object);
  return json_to_string(node, TRUE);
}

gboolean oz_review_format_write(const char *text, const char *path, GError **error) {
  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, NULL, error);
  if (file != NULL && oz_atomic_file_write(file, text, strlen(text), error) &&
      oz_atomic_file_write(file, "\n", 1, error) && oz_atomic_file_commit(file, error))
    return TRUE;
  oz_error_name_file(error, path);
  return FALSE;
}

/* Paths */

static char *get_folder(const char *path) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  return g_path_get_dirname(whole);
}

/* The one from which the system would follow "..". */
static char *get_real_folder(const char *holder) {
  g_autofree char *real = oz_path_resolve(holder);
  g_autofree char *folder = get_folder(real != NULL ? real : holder);
  char *real_folder = oz_path_resolve(folder);
  return real_folder != NULL ? real_folder : g_steal_pointer(&folder);
}

static char *make_relative(const char *path, const char *folder) {
  g_autofree char *whole = g_canonicalize_filename(path, NULL);
  g_auto(GStrv) to = g_strsplit(whole + 1, "/", 0), from = g_strsplit(folder + 1, "/", 0);
  guint shared = 0;
  while (to[shared] != NULL && g_strcmp0(to[shared], from[shared]) == 0)
    shared++;
  GString *relative = g_string_new(NULL);
  for (guint i = shared; from[i] != NULL; i++)
    g_string_append(relative, "../");
  g_autofree char *rest = g_strjoinv("/", to + shared);
  g_string_append(relative, *rest != '\0' ? rest : ".");
  return g_string_free(relative, FALSE);
}

void oz_review_format_set_path(JsonObject *object, const char *name, const char *path,
                               const char *holder) {
  g_autofree char *folder = get_folder(holder), *real_folder = get_real_folder(holder);
  g_autofree char *relative = make_relative(path, folder);
  g_autofree char *found = g_canonicalize_filename(relative, real_folder);
  /* The way that the user sees is the shorter, but may lead elsewhere through a link. */
  if (!oz_path_is_same_file(found, path)) {
    g_free(relative);
    relative = make_relative(path, real_folder);
  }
  /* A file's name need not be UTF-8, as JSON must be. */
  g_autofree char *escaped =
      g_uri_escape_string(relative, " " G_URI_RESERVED_CHARS_ALLOWED_IN_PATH, TRUE);
  json_object_set_string_member(object, name, escaped);
}

char *oz_review_format_get_path(JsonObject *object, const char *name, const char *holder) {
  const char *escaped = oz_json_string(object, name, NULL);
  g_autofree char *relative = escaped != NULL ? g_uri_unescape_string(escaped, NULL) : NULL;
  g_autofree char *folder = get_real_folder(holder);
  return relative != NULL && *relative != '\0' ? g_canonicalize_filename(relative, folder) : NULL;
}

char *oz_review_format_follow_move(const char *path, const char *from, const char *to) {
  g_autofree char *former = get_folder(from), *folder = get_folder(to);
  g_autofree char *relative = make_relative(path, former);
  return g_canonicalize_filename(relative, folder);
}
