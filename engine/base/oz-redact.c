#include "engine/base/oz-redact.h"

#include <string.h>

#define GAP "…"

/* As English and Chinese, German, and Spanish quote. */
#define QUOTATION "(?|(“)(.*?)(”)|(»)(.*?)(«)|(«)(.*?)(»))"
/* From the line's start or a colon, to the next colon. */
#define PART "(?:^|(?<=: )|(?<=：))(?:(?!: |：).)+"
#define PATH "(?:^|(?<=[\\s(]))(?:~|\\w+:/)?/\\S.*"
#define ENDS_IN_FILE_NAME "(?:^|\\s)[^\\s.]\\S*\\.[[:alpha:]][[:alnum:]]+(?: \\([^()]*\\))?\\.?$"
#define HOLDS_RELATIVE_PATH "\\pL[^\\s/]*/[^\\s/]{3}"

static char *replace(const char *text, const char *pattern, GRegexEvalCallback replace_cb,
                     gconstpointer data) {
  g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_MULTILINE, 0, NULL);
  return g_regex_replace_eval(regex, text, -1, 0, 0, replace_cb, (gpointer)data, NULL);
}

static gboolean gap_cb(const GMatchInfo *match, GString *result, gpointer data) {
  g_string_append(result, GAP);
  return FALSE;
}

static gboolean quotation_cb(const GMatchInfo *match, GString *result, gpointer harmless) {
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  g_string_append_printf(result, "%s%s%s", parts[1],
                         g_strv_contains(harmless, parts[2]) ? parts[2] : GAP, parts[3]);
  return FALSE;
}

static gboolean part_cb(const GMatchInfo *match, GString *result, gpointer data) {
  g_autofree char *part = g_match_info_fetch(match, 0);
  g_autofree char *rest = replace(part, PATH, gap_cb, NULL);
  const gboolean is_name =
      g_regex_match_simple(ENDS_IN_FILE_NAME "|" HOLDS_RELATIVE_PATH, rest, 0, 0);
  g_string_append(result, is_name ? GAP : rest);
  return FALSE;
}

static gboolean exists_in(const char *folder, const char *name) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  return g_file_test(path, G_FILE_TEST_EXISTS);
}

/* After the path of a series can come one of its slices, whose name need not look like a file's. */
static gboolean slice_cb(const GMatchInfo *match, GString *result, gpointer data) {
  g_auto(GStrv) parts = g_match_info_fetch_all(match);
  g_autofree char *folder = g_path_get_dirname(parts[1]);
  const gboolean is_slice = exists_in(parts[1], parts[2]) || exists_in(folder, parts[2]);
  g_string_append(result, is_slice ? GAP ": " : parts[0]);
  return FALSE;
}

static gboolean nothing_cb(const GMatchInfo *match, GString *result, gpointer data) {
  return FALSE;
}

char *oz_redact(const char *text, const char *const *secrets, const char *const *harmless) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree char *no_slices = replace(valid, "^(/.*?): (.*?): ", slice_cb, NULL);
  g_autofree char *no_quotations = replace(no_slices, QUOTATION, quotation_cb, harmless);
  g_autofree char *result = replace(no_quotations, PART, part_cb, NULL);
  for (const char *const *secret = secrets; *secret != NULL; secret++) {
    if (**secret == '\0')
      continue;
    g_autofree char *word = g_utf8_make_valid(*secret, -1);
    g_autofree char *escaped = g_regex_escape_string(word, -1);
    g_autofree char *pattern = g_strconcat("(?<![\\pL\\pN])", escaped, "(?![\\pL\\pN])", NULL);
    g_autofree char *former = result;
    result = replace(former, pattern, gap_cb, NULL);
  }
  /* A cause reads better without what is left of the path before it. */
  return replace(result, "^(?:" GAP ": )+", nothing_cb, NULL);
}
