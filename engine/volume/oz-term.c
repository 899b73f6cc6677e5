/* Telling whether two programs mean the same structure by their names. */
#include "engine/volume/oz-term.h"

#include <glib/gi18n-lib.h>
#include <stdlib.h>

#include "engine/os/oz-string.h"

/* Each word on the left is read as the one on the right. */
static const char *const spellings[][2] = {
    {"l", "left"},
    {"lt", "left"},
    {"r", "right"},
    {"rt", "right"},
    {"and", ""},
    {"of", ""},
    {"the", ""},
    {"gland", ""},
    {"glands", ""},
    {"adrenals", "adrenal"},
    {"kidneys", "kidney"},
    {"lungs", "lung"},
    {"veins", "vein"},
    {"vertebrae", "vertebra"},
    {"cysts", "cyst"},
    {"nodules", "nodule"},
    {"lesions", "lesion"},
    {"tumors", "tumor"},
    {"tumour", "tumor"},
    {"tumours", "tumor"},
    {"metastases", "metastasis"},
    {"hepatic", "liver"},
    {"renal", "kidney"},
    {"pancreatic", "pancreas"},
    {"ventricular", "ventricle"},
    {"oesophagus", "esophagus"},
};

/* What data sets call their one class of tumors. */
#define TUMOR_WORDS "tumor|lesion|mass|cancer|neoplasm|metastasis"

/* Splits at punctuation and where a capital follows a small letter, as in "LeftKidney". */
static GStrv split_words(const char *name) {
  g_autoptr(GString) spaced = g_string_new(NULL);
  for (const char *c = name; *c != '\0'; c++) {
    g_string_append_c(spaced, *c);
    if (g_ascii_islower(c[0]) && g_ascii_isupper(c[1]))
      g_string_append_c(spaced, ' ');
  }
  return g_str_tokenize_and_fold(spaced->str, NULL, NULL);
}

/* The name's words in one spelling, sorted, each once and followed by a space. */
static char *sort_words(const char *name) {
  g_auto(GStrv) words = split_words(name);
  const guint count = g_strv_length(words);
  g_autofree const char **spelt = g_new(const char *, count + 1);
  for (guint i = 0; i < count; i++) {
    spelt[i] = words[i];
    for (size_t n = 0; n < G_N_ELEMENTS(spellings); n++)
      if (g_str_equal(words[i], spellings[n][0]))
        spelt[i] = spellings[n][1];
  }
  qsort(spelt, count, sizeof *spelt, oz_order_strings);

  GString *result = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    if (!g_str_equal(spelt[i], i > 0 ? spelt[i - 1] : ""))
      g_string_append_printf(result, "%s ", spelt[i]);
  return g_string_free(result, FALSE);
}

typedef struct {
  GHashTable *terms; /* by each wording, as sort_words() gives it */
  GRegex *placeholder, *lesion, *tumor, *digits;
} Index;

static void index_wording(Index *index, const char *wording, const OzTerm *term) {
  g_hash_table_insert(index->terms, sort_words(wording), (gpointer)term);
  /* As in 3D-IRCADb's "leftkidney" and "livertumor". */
  g_auto(GStrv) words = split_words(wording);
  g_autofree char *joined = g_strjoinv("", words);
  g_hash_table_insert(index->terms, sort_words(joined), (gpointer)term);
}

static gpointer index_new(gpointer unused) {
  Index *index = g_new(Index, 1);
  *index = (Index){
      .terms = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
      .placeholder = g_regex_new("^(\\d+ )*((label|segment|class|roi|region)\\d* )?$", 0, 0, NULL),
      .lesion = g_regex_new("\\b(" TUMOR_WORDS "|cyst|nodule|gtv[pn]?)\\d*\\b", 0, 0, NULL),
      .tumor = g_regex_new("\\b(" TUMOR_WORDS ")\\b", 0, 0, NULL),
      .digits = g_regex_new("\\d+", 0, 0, NULL),
  };
  for (const OzTerm *term = oz_terms; term < oz_terms + oz_n_terms; term++) {
    g_auto(GStrv) synonyms = g_strsplit(term->synonyms != NULL ? term->synonyms : "", ",", -1);
    index_wording(index, term->key, term);
    for (char **synonym = synonyms; *synonym != NULL; synonym++)
      index_wording(index, *synonym, term);
  }
  return index;
}

static const Index *get_index(void) {
  static GOnce once = G_ONCE_INIT;
  return g_once(&once, index_new, NULL);
}

/* "Lesion 2" and "livertumor01" are tumors like any other. */
static const OzTerm *find_lesion(const Index *index, const char *words) {
  g_autofree char *unnumbered = g_regex_replace_literal(index->digits, words, -1, 0, "", 0, NULL);
  g_autofree char *plain =
      g_regex_replace_literal(index->tumor, unnumbered, -1, 0, "tumor", 0, NULL);
  g_autofree char *sorted = sort_words(plain);
  const OzTerm *term = g_hash_table_lookup(index->terms, sorted);
  return term != NULL && term->is_lesion ? term : NULL;
}

const OzTerm *oz_term_find(const char *wording) {
  if (wording == NULL)
    return NULL;
  g_autofree char *words = sort_words(wording);
  const OzTerm *term = g_hash_table_lookup(get_index()->terms, words);
  return term != NULL ? term : find_lesion(get_index(), words);
}

const char *oz_term_untranslate(const char *typed) {
  g_autofree char *words = sort_words(typed);
  for (const OzTerm *term = oz_terms; term < oz_terms + oz_n_terms; term++) {
    g_autofree char *shown = sort_words(_(term->name));
    if (!g_str_equal(_(term->name), term->name) && g_str_equal(shown, words))
      return term->name;
  }
  return typed;
}

const OzTerm *oz_term_find_code(const char *value, OzLaterality laterality) {
  /* The table has each term before those that it includes. */
  for (const OzTerm *term = oz_terms; term < oz_terms + oz_n_terms; term++)
    if (g_strcmp0(term->code.value, value) == 0 && term->laterality == laterality)
      return term;
  return NULL;
}

char *oz_term_normalise(const char *wording) {
  g_autofree char *words = sort_words(wording);
  return g_regex_match(get_index()->placeholder, words, 0, NULL) ? NULL : g_steal_pointer(&words);
}

gboolean oz_term_mentions_lesion(const char *wording) {
  if (wording == NULL)
    return FALSE;
  g_autofree char *words = sort_words(wording);
  return g_regex_match(get_index()->lesion, words, 0, NULL);
}
