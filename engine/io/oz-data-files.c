#include "engine/io/oz-data-files.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "engine/os/oz-path.h"
#include "engine/os/oz-unpacker.h"

#define PATTERN                                                                                    \
  "^(.*)%(0?)([0-9]?)[di]([^%]*?)\\s+(-?\\d{1,9})\\s+(-?\\d{1,9})\\s+(-?\\d{1,9})(\\s+\\d+)?$"
#define LONGEST_NAME 1024

/* Endings that only voxels have, or a slice's number. */
#define DATA_SUFFIX "\\.(z?raw|img|vol|nii|nrrd|mha|dcm|\\d+)(\\.(gz|bz2))?$"

static gboolean add_name(OzDataLayout *layout, const char *folder, const char *name,
                         GError **error) {
  if (layout->paths->len == OZ_LONGEST_AXIS || strlen(name) > LONGEST_NAME)
    return oz_fail(
        error, OZ_ERROR_CORRUPT,
        _("The header is corrupt: its data files are too many, or their names too long"));
  g_autofree char *slashed = g_strdelimit(g_strdup(name), "\\", '/'); /* from Windows */
  g_ptr_array_add(layout->paths, g_path_is_absolute(slashed)
                                     ? g_steal_pointer(&slashed)
                                     : g_build_filename(folder, slashed, NULL));
  return TRUE;
}

static gboolean add_lines(OzDataLayout *layout, const char *folder, const char *text,
                          GError **error) {
  while (*(text += strspn(text, " \t\r\n")) != '\0') {
    size_t length = strcspn(text, "\r\n");
    g_autofree char *name = g_strchomp(g_strndup(text, length));
    if (!add_name(layout, folder, name, error))
      return FALSE;
    text += length;
  }
  return TRUE;
}

/* The header's text is never used as a format itself. */
static gboolean add_numbered(OzDataLayout *layout, const char *folder, const GMatchInfo *match,
                             GError **error) {
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  const int width = (int)g_ascii_strtoll(parts[3], NULL, 10);
  const gint64 first = g_ascii_strtoll(parts[5], NULL, 10),
               last = g_ascii_strtoll(parts[6], NULL, 10),
               step = g_ascii_strtoll(parts[7], NULL, 10);
  for (gint64 n = first; step > 0 ? n <= last : step < 0 && n >= last; n += step) {
    g_autofree char *name = g_strdup_printf(*parts[2] == '0' ? "%s%0*d%s" : "%s%*d%s", parts[1],
                                            width, (int)n, parts[4]);
    if (!add_name(layout, folder, name, error))
      return FALSE;
  }
  return TRUE;
}

gboolean oz_data_files_add(OzDataLayout *layout, const char *header_path, const char *value,
                           const char *rest, GError **error) {
  g_autofree char *folder = g_path_get_dirname(header_path);
  g_autoptr(GRegex) pattern = g_regex_new(PATTERN, G_REGEX_RAW, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  layout->detached = TRUE;
  if (g_str_equal(value, "LIST") || g_str_has_prefix(value, "LIST "))
    return add_lines(layout, folder, rest, error);
  if (strlen(value) <= LONGEST_NAME && g_regex_match(pattern, value, 0, &match))
    return add_numbered(layout, folder, match, error);
  return add_name(layout, folder, value, error);
}

/* Whether it lies in the folder or below, through no hidden name. Both have their links resolved.
 */
static gboolean lies_in(const char *path, const char *folder) {
  size_t length = g_str_equal(folder, "/") ? 0 : strlen(folder);
  return strncmp(path, folder, length) == 0 && path[length] == '/' &&
         strstr(path + length, "/.") == NULL;
}

gboolean oz_data_files_check(const OzDataLayout *layout, const char *header_path,
                             const char *answers, GError **error) {
  if (!layout->detached || oz_answers_have(answers, "trust-data-path"))
    return TRUE;
  g_autofree char *named_folder = g_path_get_dirname(header_path);
  g_autofree char *folder = oz_path_resolve(named_folder);
  g_autofree char *zip = oz_unpacker_find_zip(header_path);
  g_autofree char *stem = g_path_get_basename(header_path);
  char *dot = strrchr(stem, '.');
  if (dot != NULL)
    dot[1] = '\0';
  g_autoptr(GRegex) suffix = g_regex_new(DATA_SUFFIX, G_REGEX_RAW | G_REGEX_CASELESS, 0, NULL);
  for (guint i = 0; i < layout->paths->len; i++) {
    g_autofree char *its_zip = oz_unpacker_find_zip(layout->paths->pdata[i]);
    if (its_zip != NULL && g_strcmp0(its_zip, zip) == 0)
      continue;
    g_autofree char *path = oz_path_resolve(its_zip != NULL ? its_zip : layout->paths->pdata[i]);
    if (path == NULL)
      return TRUE; /* reading stops there, and says why */
    if (folder != NULL && lies_in(path, folder) &&
        (g_regex_match(suffix, path, 0, NULL) || g_str_has_prefix(strrchr(path, '/') + 1, stem)))
      continue;
    g_autofree char *shown = g_filename_display_name(path);
    oz_ask(error, OZ_QUESTION_DATA_FILE,
           _("The header takes its voxels from “%s”, which is outside its folder or not named "
             "like its data. That may be an unrelated file"),
           shown);
    oz_question_add_choice(error, "trust-data-path", NULL, _("Read that file"));
    return FALSE;
  }
  return TRUE;
}
