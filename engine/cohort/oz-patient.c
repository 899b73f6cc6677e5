#include "engine/cohort/oz-patient.h"

#define MOST_WORDS 8     /* of a name, and of a text that are read as one */
#define SHORTEST_ID 3    /* a shorter one counts only as the whole text */
#define SHORTEST_INNER 5 /* letters of a name that counts even within a longer word */

/* What anonymisers write for a name, titles, and the particles of names. None tells who it is. */
static const char *const common_words[] = {
    "anon", "anonym", "anonymous", "anonymised", "anonymized", "case", "ct",      "name",
    "mr",   "mri",    "none",      "patient",    "subject",    "test", "unknown", "dr",
    "mrs",  "ms",     "prof",      "jr",         "sr",         "da",   "de",      "del",
    "der",  "di",     "la",        "le",         "van",        "von",  NULL};

/* Spelling */

/* In small letters, without accents, and in Latin letters where GLib knows how. */
static void append_plain(GString *text, gunichar character) {
  char bytes[8] = "";
  g_unichar_to_utf8(character, bytes);
  if (character < 128) {
    g_string_append_c(text, g_ascii_tolower(bytes[0]));
    return;
  }
  g_autofree char *small = g_utf8_casefold(bytes, -1), *ascii = g_str_to_ascii(small, "C");
  const gboolean is_known = strchr(ascii, '?') == NULL;
  for (const char *c = is_known ? ascii : small; *c != '\0'; c++)
    if (!is_known || g_ascii_isalnum(*c))
      g_string_append_c(text, *c);
}

/* Splits at punctuation, between letters and digits, and where a capital follows a small letter. */
static GStrv split_words(const char *text) {
  g_autofree char *valid = g_utf8_make_valid(text, -1);
  g_autofree char *composed = g_utf8_normalize(valid, -1, G_NORMALIZE_NFKC);
  g_autoptr(GString) spaced = g_string_new(NULL);
  gunichar last = ' ';
  for (const char *c = composed; *c != '\0'; c = g_utf8_next_char(c)) {
    const gunichar next = g_utf8_get_char(c);
    if (g_unichar_ismark(next))
      continue;
    const gboolean starts_word = !g_unichar_isalnum(last) ||
                                 g_unichar_isdigit(last) != g_unichar_isdigit(next) ||
                                 (g_unichar_islower(last) && g_unichar_isupper(next));
    if (g_unichar_isalnum(next) && starts_word && spaced->len > 0)
      g_string_append_c(spaced, ' ');
    if (g_unichar_isalnum(next))
      append_plain(spaced, next);
    last = next;
  }
  return g_strsplit(spaced->str, " ", -1);
}

/* One form for "Müller", "Mueller" and "Muller", and for a number with and without its zeros. */
static char *simplify(const char *word) {
  GString *simple = g_string_new(NULL);
  while (word[0] == '0' && word[1] != '\0')
    word++;
  for (const char *c = word; *c != '\0'; c++)
    if (c == word || !((*c == 'e' && strchr("aou", c[-1]) != NULL) || (*c == 'a' && c[-1] == 'a')))
      g_string_append_c(simple, *c);
  return g_string_free(simple, FALSE);
}

/* Patients */

static void add_spelling(OzPatient *self, const char *first, const char *second) {
  g_autofree char *joined = g_strconcat(first, second, NULL);
  g_ptr_array_add(self->spellings, simplify(joined));
}

static gboolean is_telling(const char *word) {
  return *word != '\0' && !g_ascii_isdigit(*word) && !g_strv_contains(common_words, word) &&
         (g_utf8_strlen(word, -1) > 1 || g_unichar_iswide(g_utf8_get_char(word)));
}

/* Each word alone, with each other in either order, and with each other's initial. */
static void add_name(OzPatient *self, const char *name) {
  g_auto(GStrv) words = split_words(name);
  const guint count = MIN(g_strv_length(words), MOST_WORDS);
  gboolean tells = FALSE;
  for (guint i = 0; i < count; i++) {
    tells |= is_telling(words[i]) || (count > 1 && g_ascii_isdigit(*words[i]));
    if (g_ascii_isdigit(*words[i]) && strlen(words[i]) >= SHORTEST_INNER)
      add_spelling(self, words[i], "");
    if (!is_telling(words[i]))
      continue;
    add_spelling(self, words[i], "");
    for (guint other = 0; other < count; other++) {
      if (other == i || *words[other] == '\0')
        continue;
      g_autofree char *initial = g_utf8_substring(words[other], 0, 1);
      add_spelling(self, words[i], words[other]);
      add_spelling(self, words[other], words[i]);
      add_spelling(self, words[i], initial);
      add_spelling(self, initial, words[i]);
    }
  }
  g_autofree char *whole = g_strjoinv("", words);
  if (tells)
    add_spelling(self, whole, "");
}

OzPatient *oz_patient_new(const char *name, const char *id) {
  OzPatient *self = g_atomic_rc_box_new0(OzPatient);
  g_autofree char *both = g_strjoin("\\", name, id, NULL);
  self->key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
  self->spellings = g_ptr_array_new_with_free_func(g_free);
  /* A name can be given in up to three scripts. */
  g_auto(GStrv) scripts = g_strsplit(name, "=", 3);
  for (char **script = scripts; *script != NULL; script++)
    add_name(self, *script);
  g_auto(GStrv) words = split_words(id);
  g_autofree char *whole = g_strjoinv("", words);
  if (*whole == '\0' || g_strv_contains(common_words, whole))
    return self;
  self->id = simplify(whole);
  if (strlen(self->id) >= SHORTEST_ID)
    add_spelling(self, whole, "");
  /* The number of "MRN-0012345" is often used alone. */
  for (char **word = words; *word != NULL; word++)
    if (g_ascii_isdigit(**word) && strlen(*word + strspn(*word, "0")) >= SHORTEST_INNER)
      add_spelling(self, *word, "");
  return self;
}

OzPatient *oz_patient_ref(OzPatient *self) {
  return g_atomic_rc_box_acquire(self);
}

static void patient_clear(gpointer data) {
  OzPatient *self = data;
  g_free(self->key);
  g_free(self->id);
  g_ptr_array_unref(self->spellings);
}

void oz_patient_unref(OzPatient *self) {
  g_atomic_rc_box_release_full(self, patient_clear);
}

/* Searching */

/* Each word, and each series of words run together. */
static GHashTable *join_words(GStrv words) {
  GHashTable *joined = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint first = 0; words[first] != NULL; first++) {
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = first; words[i] != NULL && i < first + MOST_WORDS; i++)
      g_hash_table_add(joined, simplify(g_string_append(text, words[i])->str));
  }
  return joined;
}

/* Chinese and Japanese are written without spaces, and their names are short. */
static gboolean counts_within_words(const char *spelling) {
  return g_utf8_strlen(spelling, -1) >=
         (g_unichar_iswide(g_utf8_get_char(spelling)) ? 2 : SHORTEST_INNER);
}

const OzPatient *oz_patients_find_named(const GPtrArray *patients, const char *text) {
  if (patients->len == 0)
    return NULL;
  g_auto(GStrv) words = split_words(text);
  g_autoptr(GHashTable) joined = join_words(words);
  g_autofree char *all = g_strjoinv("", words), *whole = simplify(all);
  for (guint i = 0; i < patients->len; i++) {
    const OzPatient *patient = patients->pdata[i];
    if (g_strcmp0(patient->id, whole) == 0)
      return patient;
    for (guint n = 0; n < patient->spellings->len; n++) {
      const char *spelling = patient->spellings->pdata[n];
      if (g_hash_table_contains(joined, spelling) ||
          (strstr(whole, spelling) != NULL && counts_within_words(spelling)))
        return patient;
    }
  }
  return NULL;
}

/* Hiding */

/* Two spaces part the columns in a list of series. */
static gboolean borders_name(const char *separator) {
  return separator != NULL &&
         g_strv_contains((const char *[]){"/", "“", "”", "  ", NULL}, separator);
}

char *oz_patients_hide_in_message(const GPtrArray *patients, const char *message) {
  g_autofree char *valid = g_utf8_make_valid(message, -1);
  if (patients->len == 0)
    return g_steal_pointer(&valid);
  /* The separators come at the odd places. */
  g_auto(GStrv) parts = g_regex_split_simple("(/|“|”|: |, |  |\\n)", valid, 0, 0);
  for (guint i = 0, count = g_strv_length(parts); i < count; i += 2) {
    /* A sentence may have a word that is also a name. */
    const gboolean is_name =
        borders_name(i > 0 ? parts[i - 1] : NULL) || borders_name(parts[i + 1]);
    const gboolean is_sentence =
        !is_name && g_regex_match_simple("^(?!.*(_|\\.[[:alpha:]]))(\\S+ ){4}", parts[i], 0, 0);
    if (!is_sentence && oz_patients_find_named(patients, parts[i]) != NULL) {
      g_free(parts[i]);
      parts[i] = g_strdup("…");
    }
  }
  return g_strjoinv("", parts);
}

void oz_patients_hide_in_messages(const GPtrArray *patients, GPtrArray *messages) {
  for (guint i = 0; i < messages->len; i++) {
    g_autofree char *message = messages->pdata[i];
    messages->pdata[i] = oz_patients_hide_in_message(patients, message);
  }
}

char *oz_patients_remove_from_name(const GPtrArray *patients, const char *name) {
  if (oz_patients_find_named(patients, name) == NULL)
    return g_strdup(name);
  g_auto(GStrv) words = g_strsplit_set(name, "_ ", -1);
  g_autoptr(GString) rest = g_string_new(NULL);
  for (char **word = words; *word != NULL; word++)
    if (**word != '\0' && oz_patients_find_named(patients, *word) == NULL)
      g_string_append_printf(rest, "%s%s", rest->len > 0 ? "_" : "", *word);
  return rest->len > 0 && oz_patients_find_named(patients, rest->str) == NULL ? g_strdup(rest->str)
                                                                              : NULL;
}
