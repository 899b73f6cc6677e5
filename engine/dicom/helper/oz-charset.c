#include "engine/dicom/helper/oz-charset.h"

#define ESCAPE '\033'

/* The sets for bytes above 127: the end of their defined term, and their escape sequence. */
static const struct {
  const char *term, *escape, *encoding;
} upper_sets[] = {
    {"IR 100", "-A", "WINDOWS-1252"}, {"IR 101", "-B", "ISO-8859-2"},
    {"IR 109", "-C", "ISO-8859-3"},   {"IR 110", "-D", "ISO-8859-4"},
    {"IR 144", "-L", "ISO-8859-5"},   {"IR 127", "-G", "ISO-8859-6"},
    {"IR 126", "-F", "ISO-8859-7"},   {"IR 138", "-H", "ISO-8859-8"},
    {"IR 148", "-M", "ISO-8859-9"},   {"IR 203", "-b", "ISO-8859-15"},
    {"IR 166", "-T", "TIS-620"},      {"IR 13", ")I", "SHIFT_JIS"},
    {"IR 149", "$)C", "EUC-KR"},      {"IR 58", "$)A", "GB18030"},
    {"GB18030", NULL, "GB18030"},     {"GBK", NULL, "GB18030"},
    {"IR 192", NULL, "UTF-8"},
};

typedef struct {
  enum { ASCII, JIS_X_0208, JIS_X_0212 } lower;
  const char *encoding;
} State;

/* Files that name no set hold UTF-8 or Western European text more often than anything else. */
static const char *first_encoding(const char *terms, const char *text) {
  g_auto(GStrv) each = g_strsplit(terms, "\\", -1);
  for (char **term = each; *term != NULL; term++)
    for (size_t i = 0; i < G_N_ELEMENTS(upper_sets); i++)
      if (g_str_has_suffix(g_strstrip(*term), upper_sets[i].term))
        return upper_sets[i].encoding;
  return g_utf8_validate(text, -1, NULL) ? "UTF-8" : "WINDOWS-1252";
}

/* Returns what follows the sequence. */
static const char *apply_escape(State *state, const char *sequence) {
  if (g_str_has_prefix(sequence, "(B") || g_str_has_prefix(sequence, "(J"))
    state->lower = ASCII;
  else if (g_str_has_prefix(sequence, "$B"))
    state->lower = JIS_X_0208;
  else if (g_str_has_prefix(sequence, "$(D"))
    state->lower = JIS_X_0212;
  for (size_t i = 0; i < G_N_ELEMENTS(upper_sets); i++)
    if (upper_sets[i].escape != NULL && g_str_has_prefix(sequence, upper_sets[i].escape))
      state->encoding = upper_sets[i].encoding;
  sequence += strspn(sequence, "$()-");
  return sequence + (*sequence != '\0');
}

static void append_run(GString *result, const State *state, const char *run, size_t length) {
  g_autoptr(GString) bytes = g_string_new(NULL);
  /* EUC-JP holds both Japanese sets, with their high bits set. */
  for (size_t i = 0; i < length; i++) {
    if (state->lower == JIS_X_0212 && i % 2 == 0)
      g_string_append_c(bytes, '\x8f');
    g_string_append_c(bytes, (char)(state->lower == ASCII ? run[i] : run[i] | 0x80));
  }
  g_autofree char *converted =
      g_convert(bytes->str, (gssize)bytes->len, "UTF-8",
                state->lower == ASCII ? state->encoding : "EUC-JP", NULL, NULL, NULL);
  g_autofree char *valid = g_utf8_make_valid(converted != NULL ? converted : bytes->str, -1);
  g_string_append(result, valid);
}

char *oz_charset_to_utf8(const char *terms, const char *text) {
  if (g_str_is_ascii(text) && strchr(text, ESCAPE) == NULL)
    return g_strdup(text);
  GString *result = g_string_new(NULL);
  State state = {ASCII, first_encoding(terms, text)};
  while (*text != '\0') {
    const char *end = text + strcspn(text, (const char[]){ESCAPE, 0});
    append_run(result, &state, text, end - text);
    text = *end == ESCAPE ? apply_escape(&state, end + 1) : end;
  }
  return g_string_free(result, FALSE);
}
