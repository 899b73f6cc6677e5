/* Knowing anatomy by name, and finding unions. */
#include <libintl.h>

#include "engine/os/oz-program.h"
#include "engine/volume/oz-union.h"
#include "tests/support/oz-test.h"

static const char *key_of(const OzTerm *term) {
  return term != NULL ? term->key : NULL;
}

static void test_table(void) {
  for (const OzTerm *term = oz_terms; term < oz_terms + oz_n_terms; term++) {
    g_assert_true(oz_term_find(term->key) == term);
    g_assert_true(oz_term_find(term->name) == term);
    g_auto(GStrv) synonyms = g_strsplit(term->synonyms != NULL ? term->synonyms : "", ",", -1);
    for (char **synonym = synonyms; *synonym != NULL; synonym++)
      g_assert_true(oz_term_find(*synonym) == term);
    g_assert_cmpstr(key_of(oz_term_find(term->broader)), ==, term->broader);
    g_assert_cmpstr(key_of(oz_term_find(term->organ)), ==, term->organ);
    const OzTerm *coded = oz_term_find_code(term->code.value, term->laterality);
    g_assert_true(coded == term || coded == oz_term_find(term->broader));
  }
}

static void test_wordings(void) {
  const char *const cases[][2] = {
      {"kidney_right", "right_kidney"},
      {"Kidney_L", "left_kidney"},
      {"leftkidney", "left_kidney"},
      {"Kidneys", "kidney"},
      {"adrenal_gland_left", "left_adrenal_gland"},
      {"portal_vein_and_splenic_vein", "portal_and_splenic_vein"},
      {"heart_ventricle_right", "right_ventricle"},
      {"Left ventricular myocardium", "myocardium"},
      {"Hepatic tumour", "liver_tumor"},
      {"liver_lesions", "liver_tumor"},
      {"livertumor03", "liver_tumor"},
      {"Lesion 2", "tumor"},
      {"cancer", "tumor"},
      {"Liver 2", NULL},
      {"Hepatic vein", NULL},
      {"Segment_1", NULL},
      {"", NULL},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    g_assert_cmpstr(key_of(oz_term_find(cases[i][0])), ==, cases[i][1]);
}

static void test_lesions(void) {
  const char *const lesions[] = {"Tumor", "lung_nodules", "GTV1", "kidney_cyst_left", "HCC"};
  const char *const others[] = {"Liver", "Masseter", "Cystic duct", NULL};
  for (size_t i = 0; i < G_N_ELEMENTS(lesions); i++)
    g_assert_true(oz_structure_is_lesion(&(OzStructure){.name = (char *)lesions[i]}));
  for (size_t i = 0; i < G_N_ELEMENTS(others); i++)
    g_assert_false(oz_structure_is_lesion(&(OzStructure){.name = (char *)others[i]}));
}

/* For structures of these names, numbered from 1. */
static char *describe_unions(const char *list) {
  g_auto(GStrv) names = g_strsplit(list, ",", -1);
  g_autoptr(GPtrArray) structures =
      g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  for (int i = 0; names[i] != NULL; i++) {
    OzStructure *structure = oz_structure_new(i + 1);
    structure->name = g_strdup(names[i]);
    g_ptr_array_add(structures, structure);
  }
  g_autoptr(GArray) unions = oz_unions_find(structures);
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < unions->len; i++) {
    const OzUnion *whole = &g_array_index(unions, OzUnion, i);
    g_string_append(text, whole->organ->key);
    for (guint n = 0; n < whole->labels->len; n++)
      g_string_append_printf(text, "%d", g_array_index(whole->labels, guint16, n));
  }
  return g_string_free(text, FALSE);
}

static void test_unions(void) {
  const char *const cases[][2] = {
      {"Liver,Liver tumor", "liver12"},
      {"tumor,liver", "liver12"},
      {"Spleen,Liver,Tumor", ""},
      {"Femur,Liver,Tumor", ""},
      {"Spleen,Liver,livertumor01,livertumor02", "liver234"},
      {"kidney,tumor,cyst", "kidney123"},
      {"Liver,Kidney_L,Kidney_R,Renal mass,Liver lesion", "liver15"},
      {"Liver", ""},
      {"Liver tumor,Tumor", ""},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *found = describe_unions(cases[i][0]);
    g_assert_cmpstr(found, ==, cases[i][1]);
  }
}

/* Also fails where a catalogue gives two terms one name. */
static void test_typed_in_each_language(void) {
  g_autofree char *folder = oz_program_folder("po", "");
  g_autoptr(GDir) languages = g_dir_open(folder, 0, NULL);
  guint n_translated = 0;
  for (const char *language;
       languages != NULL && (language = g_dir_read_name(languages)) != NULL;) {
    g_setenv("LC_ALL", "C.UTF-8", TRUE);
    g_setenv("LANGUAGE", language, TRUE);
    oz_program_init();
    for (const OzTerm *term = oz_terms; term < oz_terms + oz_n_terms; term++) {
      const char *shown = gettext(term->name);
      n_translated += !g_str_equal(shown, term->name);
      g_assert_cmpstr(oz_term_untranslate(shown), ==, term->name);
    }
    g_assert_cmpstr(oz_term_untranslate("My own"), ==, "My own");
  }
  if (n_translated == 0)
    g_test_skip("no catalogue is built, or the C library translates nothing in C.UTF-8");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/terms/table", test_table);
  g_test_add_func("/terms/wordings", test_wordings);
  g_test_add_func("/terms/lesions", test_lesions);
  g_test_add_func("/terms/unions", test_unions);
  g_test_add_func("/terms/typed-in-each-language", test_typed_in_each_language);
  return g_test_run();
}
