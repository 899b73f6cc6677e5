/* Telling whether two programs mean the same structure by their names. */
#include "metrics/oz-compare-private.h"

/* Each word on the left is read as the one on the right. */
static const char *const spellings[][2] = {
    {"l", "left"},       {"lt", "left"}, {"r", "right"}, {"rt", "right"},
    {"veins", "vein"},   {"and", ""},    {"gland", ""},  {"oesophagus", "esophagus"},
    {"tumour", "tumor"},
};

/* Our keys, each followed by what else it is called. The order of the words does not matter. */
static const char *const anatomy[][5] = {
    {"spleen"},
    {"right_kidney", "rkid"},
    {"left_kidney", "lkid"},
    {"gallbladder", "gall bladder"},
    {"esophagus"},
    {"liver"},
    {"stomach"},
    {"aorta"},
    {"inferior_vena_cava", "ivc", "postcava"},
    {"portal_and_splenic_vein"},
    {"pancreas"},
    {"right_adrenal_gland", "right suprarenal", "rag"},
    {"left_adrenal_gland", "left suprarenal", "lag"},
    {"right_ventricle", "rv", "rv cavity", "right ventricle cavity", "heart right ventricle"},
    {"left_ventricle", "lv", "lv cavity", "left ventricle cavity", "heart left ventricle"},
    {"myocardium", "myo", "lv myocardium", "left ventricle myocardium", "heart myocardium"},
};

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

static int compare_words(const void *a, const void *b) {
  return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* The name's words in one spelling, sorted and each once: "Kidney_R" gives "kidney right ". */
static char *normalise(const char *name) {
  g_auto(GStrv) words = split_words(name);
  const guint count = g_strv_length(words);
  g_autofree const char **spelt = g_new(const char *, count + 1);
  for (guint i = 0; i < count; i++) {
    spelt[i] = words[i];
    for (size_t n = 0; n < G_N_ELEMENTS(spellings); n++)
      if (g_str_equal(words[i], spellings[n][0]))
        spelt[i] = spellings[n][1];
  }
  qsort(spelt, count, sizeof *spelt, compare_words);

  GString *result = g_string_new(NULL);
  for (guint i = 0; i < count; i++)
    if (!g_str_equal(spelt[i], i > 0 ? spelt[i - 1] : ""))
      g_string_append_printf(result, "%s ", spelt[i]);
  return g_string_free(result, FALSE);
}

/* From each normalised wording to its key. */
static gpointer index_anatomy(gpointer unused) {
  GHashTable *keys = g_hash_table_new(g_str_hash, g_str_equal);
  for (size_t i = 0; i < G_N_ELEMENTS(anatomy); i++)
    for (size_t n = 0; n < G_N_ELEMENTS(anatomy[i]) && anatomy[i][n] != NULL; n++)
      g_hash_table_insert(keys, normalise(anatomy[i][n]), (gpointer)anatomy[i][0]);
  return keys;
}

/* Editors give such names to whatever is drawn, so they say no more than the number does. */
static gboolean is_placeholder(const char *normalised) {
  return g_regex_match_simple("^(\\d+ )*((label|segment|class|roi|region)\\d* )?$", normalised, 0,
                              0);
}

char *oz_names_identify(const OzStructure *structure, gboolean *known) {
  static GOnce once = G_ONCE_INIT;
  const char *const wordings[] = {structure->key, structure->name};
  g_autofree char *identity = NULL;
  *known = FALSE;
  for (size_t i = 0; i < G_N_ELEMENTS(wordings); i++) {
    if (wordings[i] == NULL)
      continue;
    g_autofree char *normalised = normalise(wordings[i]);
    const char *key = g_hash_table_lookup(g_once(&once, index_anatomy, NULL), normalised);
    *known = key != NULL;
    if (*known)
      return g_strdup(key);
    if (!is_placeholder(normalised)) {
      g_free(identity);
      identity = g_steal_pointer(&normalised);
    }
  }
  return g_steal_pointer(&identity);
}
