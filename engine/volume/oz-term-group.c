#include "engine/volume/oz-term-group.h"

#include <glib/gi18n-lib.h>

static const OzTermGroup groups[] = {
    {"vertebrae", N_("Vertebrae"), (const char *const[]){"_vertebra", "sacrum", NULL}},
    {"ribs", N_("Ribs"), (const char *const[]){"_rib_", NULL}},
    {"muscles", N_("Muscles"),
     (const char *const[]){"_gluteus_", "_autochthon", "_iliopsoas", NULL}},
};

const OzTermGroup *oz_term_get_group(const char *key) {
  for (size_t i = 0; key != NULL && i < G_N_ELEMENTS(groups); i++)
    for (const char *const *word = groups[i].words; *word != NULL; word++)
      if (strstr(key, *word) != NULL)
        return &groups[i];
  return NULL;
}
