/* What a cohort's numbering starts from: its dataset.json, and the names of its files. */
#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-cohort-private.h"
#include "engine/io/oz-io.h"
#include "engine/io/oz-label-table.h"

static GPtrArray *structures_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)oz_structure_free);
}

gboolean oz_cohort_case_file_is_folder(const OzCohortCaseFile *file) {
  return file->slices != NULL || g_file_test(file->path, G_FILE_TEST_IS_DIR);
}

/* In the folder, or beside one such as imagesTr. */
static char *find_dataset(const char *folder) {
  g_autofree char *real = g_canonicalize_filename(folder, NULL);
  g_autofree char *within = g_build_filename(real, "dataset.json", NULL);
  if (g_file_test(within, G_FILE_TEST_IS_REGULAR))
    return g_steal_pointer(&within);
  g_autofree char *name = g_filename_display_basename(real), *above = g_path_get_dirname(real);
  g_autofree char *beside = g_build_filename(above, "dataset.json", NULL);
  const OzNamingConvention convention = oz_naming_convention_of_folder(name);
  g_free(convention.rest);
  return convention.is_said && g_file_test(beside, G_FILE_TEST_IS_REGULAR)
             ? g_steal_pointer(&beside)
             : NULL;
}

static GPtrArray *load_dataset(const OzCohortSource *source, GPtrArray *strays) {
  g_autofree char *path = NULL;
  for (int kind = OZ_FILE_SCAN; path == NULL && kind >= 0; kind--)
    path = source->folders[kind] != NULL ? find_dataset(source->folders[kind]) : NULL;
  g_autoptr(GError) error = NULL;
  GPtrArray *table = path != NULL ? oz_label_table_load(path, &error) : NULL;
  if (error != NULL)
    g_ptr_array_add(strays, g_strdup(error->message));
  return table != NULL ? table : structures_new();
}

void oz_cohort_case_name_structure(const OzCohortCase *cohort_case, OzStructure *structure,
                                   const char *name) {
  g_autofree char *neutral = oz_patients_remove_from_name(cohort_case->patients, name);
  oz_structure_set_name(structure, neutral);
  const OzTerm *term = oz_structure_term(structure);
  structure->is_file_name = term == NULL && neutral != NULL;
  if (term != NULL)
    structure->color = term->color;
}

static void list_folder(const OzCohortCase *cohort_case, const OzCohortCaseFile *file,
                        GHashTable *seen, GPtrArray *listed) {
  g_autoptr(GPtrArray) paths =
      file->slices != NULL ? g_ptr_array_ref(file->slices) : oz_io_list_volumes(file->path);
  for (guint i = 0; i < MIN(paths->len, G_MAXUINT16); i++) {
    char *name = g_filename_display_basename(paths->pdata[i]);
    g_autofree char *stem =
        g_hash_table_add(seen, name) ? oz_naming_convention_volume_stem(name) : NULL;
    if (stem == NULL)
      continue;
    if (g_str_has_suffix(stem, ".seg"))
      stem[strlen(stem) - strlen(".seg")] = '\0';
    OzStructure *structure = oz_structure_new(i + 1);
    oz_cohort_case_name_structure(cohort_case, structure, stem);
    g_ptr_array_add(listed, structure);
  }
}

/* Of all cases, so that every shard numbers them alike. */
static GPtrArray *list_folders(const OzCohort *cohort, OzRole role) {
  GPtrArray *listed = structures_new();
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < cohort->cases->len; i++) {
    const OzCohortCase *cohort_case = cohort->cases->pdata[i];
    for (guint n = 0; n < cohort_case->files[role]->len; n++)
      if (oz_cohort_case_file_is_folder(cohort_case->files[role]->pdata[n]))
        list_folder(cohort_case, cohort_case->files[role]->pdata[n], seen, listed);
  }
  return listed;
}

void oz_cohort_start_numbering(OzCohort *cohort, const OzCohortSettings *settings) {
  g_autoptr(GPtrArray) dataset = load_dataset(&settings->source, cohort->strays);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const char *path = settings->tables[role];
    GPtrArray *table = path != NULL ? oz_label_table_load(path, NULL) : NULL;
    cohort->numbering_starts[role] = (OzNumberingStart){
        table != NULL ? table : g_ptr_array_ref(dataset), list_folders(cohort, role)};
  }
}
