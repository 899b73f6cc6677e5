#include "engine/metrics/oz-numbering.h"

const OzNumbering oz_numberings[OZ_N_NUMBERINGS] = {
    {"btcv",
     "BTCV",
     {"spleen", "right_kidney", "left_kidney", "gallbladder", "esophagus", "liver", "stomach",
      "aorta", "inferior_vena_cava", "portal_and_splenic_vein", "pancreas", "right_adrenal_gland",
      "left_adrenal_gland"}},
    {"transunet",
     "TransUNet-Synapse",
     {"aorta", "gallbladder", "left_kidney", "right_kidney", "liver", "pancreas", "spleen",
      "stomach"}},
    {"acdc", "ACDC", {"right_ventricle", "myocardium", "left_ventricle"}},
    {"mnms", "M&Ms", {"left_ventricle", "myocardium", "right_ventricle"}},
    {"lits", "LiTS", {"liver", "liver_tumor"}},
};

static gboolean same_letters(const char *a, const char *b) {
  for (;; a++, b++) {
    while (g_ascii_ispunct(*a) || *a == ' ')
      a++;
    while (g_ascii_ispunct(*b) || *b == ' ')
      b++;
    if (*a == '\0' || g_ascii_tolower(*a) != g_ascii_tolower(*b))
      return *a == *b;
  }
}

const OzNumbering *oz_numbering_find(const char *name) {
  for (size_t i = 0; i < OZ_N_NUMBERINGS; i++)
    if (same_letters(name, oz_numberings[i].id) || same_letters(name, oz_numberings[i].title))
      return &oz_numberings[i];
  return NULL;
}

guint oz_numbering_count(const OzNumbering *numbering) {
  return g_strv_length((char **)numbering->keys);
}

GPtrArray *oz_numbering_list_structures(const OzNumbering *numbering) {
  GPtrArray *structures = g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
  for (int i = 0; numbering->keys[i] != NULL; i++)
    g_ptr_array_add(structures, oz_structure_new_for_term(i + 1, oz_term_find(numbering->keys[i])));
  return structures;
}
