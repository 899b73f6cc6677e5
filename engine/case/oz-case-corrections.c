/* Where the masks of a case in a cohort are saved. */
#include "engine/case/oz-case.h"
#include "engine/os/oz-path.h"

struct _OzCaseCorrections {
  char *cohort_folder, *path;
  GStrv kept_paths;
  GPtrArray *structures; /* or NULL */
};

void oz_case_direct_corrections(OzCase *self, const char *cohort_folder, const char *path,
                                GStrv kept_paths) {
  OzCaseCorrections *former = self->corrections;
  self->corrections = g_new(OzCaseCorrections, 1);
  *self->corrections =
      (OzCaseCorrections){g_strdup(cohort_folder), g_strdup(path), g_strdupv(kept_paths),
                          former != NULL ? g_steal_pointer(&former->structures) : NULL};
  g_clear_pointer(&former, oz_case_corrections_free);
}

void oz_case_corrections_free(OzCaseCorrections *corrections) {
  g_free(corrections->cohort_folder);
  g_free(corrections->path);
  g_strfreev(corrections->kept_paths);
  g_clear_pointer(&corrections->structures, g_ptr_array_unref);
  g_free(corrections);
}

const char *oz_case_get_cohort_folder(const OzCase *self) {
  return self->corrections != NULL ? self->corrections->cohort_folder : NULL;
}

const char *oz_case_get_correction_path(const OzCase *self, const OzMaskLayer *layer) {
  if (self->corrections == NULL)
    return NULL;
  const gboolean has_file = layer != NULL && layer->path != NULL;
  return !has_file || oz_case_keeps_file(self, layer->path) ? self->corrections->path : NULL;
}

gboolean oz_case_is_correction(const OzCase *self, const OzMaskLayer *layer) {
  return self->corrections != NULL && layer->path != NULL &&
         oz_path_is_same_file(layer->path, self->corrections->path);
}

gboolean oz_case_keeps_file(const OzCase *self, const char *path) {
  if (self->corrections == NULL)
    return FALSE;
  for (char **kept = self->corrections->kept_paths; *kept != NULL; kept++)
    if (g_str_equal(*kept, path) || oz_path_is_same_file(*kept, path))
      return TRUE;
  return FALSE;
}

const GPtrArray *oz_case_get_cohort_structures(const OzCase *self) {
  return self->corrections != NULL ? self->corrections->structures : NULL;
}

void oz_case_set_cohort_structures(OzCase *self, GPtrArray *structures) {
  g_clear_pointer(&self->corrections->structures, g_ptr_array_unref);
  self->corrections->structures = structures;
}
