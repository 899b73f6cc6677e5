/* Pairing what was found into cases. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/cohort/oz-cohort-private.h"
#include "engine/cohort/oz-neutral-names.h"
#include "engine/os/oz-string.h"

#define MOST_CHANNELS 8 /* without a truth to show that they are */

typedef struct {
  OzCohort *cohort;
  GHashTable *by_id;                                           /* OzCohortCase */
  GHashTable *by_bare_key, *by_own_key, *by_folder, *by_study; /* GPtrArray of OzCohortCase */
  GHashTable *splits;                                          /* of each OzCohortCase */
  GHashTable *studies;  /* the key of each OzCohortCase's scan that has one */
  GHashTable *patients; /* the cohort's, by their keys */
} Index;

/* Cases from scans */

static GHashTable *lists_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
}

static void add_to_list(GHashTable *lists, const char *key, gpointer item) {
  if (!g_hash_table_contains(lists, key))
    g_hash_table_insert(lists, g_strdup(key), g_ptr_array_new());
  GPtrArray *list = g_hash_table_lookup(lists, key);
  if (list->len == 0 || list->pdata[list->len - 1] != item)
    g_ptr_array_add(list, item);
}

/* Four digits also number cases, as in "btcv_0001". They are channels where they start at 0000, no
 * truth has them, and a truth, a number before them or the lack of others shows it. */
static gboolean are_channels(const char *stem, const GPtrArray *scans, GHashTable *truths) {
  gboolean has_first = FALSE;
  for (guint i = 0; i < scans->len; i++) {
    const OzFoundFile *scan = scans->pdata[i];
    if (g_hash_table_contains(truths, scan->key))
      return FALSE;
    has_first |= g_str_has_suffix(scan->key, "_0000");
  }
  return has_first && (scans->len == 1 || g_hash_table_contains(truths, stem) ||
                       (scans->len <= MOST_CHANNELS && g_ascii_isdigit(stem[strlen(stem) - 1])));
}

static void set_key(char **key, const char *value) {
  g_free(*key);
  *key = g_strdup(value);
}

/* Takes the channel off the scans' keys, and drops those of other channels than the given. */
static void resolve_channels(GPtrArray *found_files, const char *channel, GPtrArray *strays) {
  g_autoptr(GHashTable) stems = lists_new();
  g_autoptr(GHashTable) truths = g_hash_table_new(g_str_hash, g_str_equal);
  for (guint i = 0; i < found_files->len; i++) {
    OzFoundFile *found = found_files->pdata[i];
    g_autofree char *stem = oz_naming_convention_without_channel(found->key);
    if (found->kind == OZ_FILE_TRUTH) {
      g_hash_table_add(truths, found->key);
      g_hash_table_add(truths, found->bare_key);
    } else if (found->kind == OZ_FILE_SCAN && stem != NULL && !found->is_dicom) {
      add_to_list(stems, stem, found);
    }
  }
  g_autoptr(GHashTable) dropped = g_hash_table_new(NULL, NULL);
  GHashTableIter iter;
  gpointer stem, list;
  g_hash_table_iter_init(&iter, stems);
  while (g_hash_table_iter_next(&iter, &stem, &list)) {
    const GPtrArray *scans = list;
    if (!are_channels(stem, scans, truths))
      continue;
    const guint n_dropped = g_hash_table_size(dropped);
    for (guint i = 0; i < scans->len; i++) {
      OzFoundFile *scan = scans->pdata[i];
      g_autofree char *bare = oz_naming_convention_without_channel(scan->bare_key);
      if (channel != NULL && !g_str_has_suffix(scan->key, channel))
        g_hash_table_add(dropped, scan);
      set_key(&scan->key, stem);
      set_key(&scan->bare_key, bare != NULL ? bare : stem);
    }
    if (g_hash_table_size(dropped) == n_dropped + scans->len)
      g_ptr_array_add(
          strays, g_strdup_printf(_("The case “%s” has no channel %s."), (char *)stem, channel));
  }
  for (guint i = found_files->len; i-- > 0;)
    if (g_hash_table_contains(dropped, found_files->pdata[i]))
      g_ptr_array_remove_index_fast(found_files, i);
}

static void add_case(Index *index, OzFoundFile *found, const char *id) {
  OzCohortCase *cohort_case = g_hash_table_lookup(index->by_id, id);
  if (cohort_case == NULL) {
    cohort_case = oz_cohort_case_new(index->cohort, id);
    g_ptr_array_add(index->cohort->cases, cohort_case);
    g_hash_table_insert(index->by_id, cohort_case->id, cohort_case);
    g_hash_table_insert(index->splits, cohort_case, found->split);
  }
  oz_cohort_case_add_file(
      cohort_case, found->kind,
      (OzCohortCaseFile){found->path, found->name, OZ_EVERY_FRAME, FALSE, found->slices});
  if (found->patient != NULL)
    g_ptr_array_add(cohort_case->patients,
                    g_hash_table_lookup(index->patients, found->patient->key));
  if (found->study != NULL && !g_hash_table_contains(index->studies, cohort_case))
    g_hash_table_insert(index->studies, cohort_case, found->study);
  if (found->own_key != NULL)
    add_to_list(index->by_own_key, found->own_key, cohort_case);
  if (found->study != NULL)
    add_to_list(index->by_study, found->study, cohort_case);
  add_to_list(index->by_bare_key, found->bare_key, cohort_case);
  if (found->folder_keys[0] != NULL)
    add_to_list(index->by_folder, found->folder_keys[0], cohort_case);
}

static void add_cases(Index *index, const GPtrArray *found_files, OzFileKind leading) {
  g_autoptr(GHashTable) alike = lists_new();
  for (guint i = 0; i < found_files->len; i++)
    if (((OzFoundFile *)found_files->pdata[i])->kind == leading)
      add_to_list(alike, ((OzFoundFile *)found_files->pdata[i])->bare_key, found_files->pdata[i]);
  for (guint i = 0; i < found_files->len; i++) {
    OzFoundFile *found = found_files->pdata[i];
    if (found->kind != leading)
      continue;
    /* The only scan of a patient's folder, if it is just called "ct", has the folder's name. */
    const gboolean is_nameless =
        g_strcmp0(found->bare_key, found->folder_keys[0]) == 0 &&
        ((GPtrArray *)g_hash_table_lookup(alike, found->bare_key))->len == 1;
    const gboolean by_bare_key =
        is_nameless || (leading != OZ_FILE_SCAN && *found->bare_key != '\0');
    add_case(index, found, by_bare_key ? found->bare_key : found->key);
  }
}

/* Patients */

static void gather_patients(const Index *index, const GPtrArray *found_files) {
  for (guint i = 0; i < found_files->len; i++) {
    OzPatient *patient = ((const OzFoundFile *)found_files->pdata[i])->patient;
    if (patient == NULL || g_hash_table_contains(index->patients, patient->key))
      continue;
    g_hash_table_insert(index->patients, patient->key, patient);
    g_ptr_array_add(index->cohort->patients, oz_patient_ref(patient));
  }
}

/* Truths and masks then pair by either name, as the masks of an earlier run have the neutral one.
 */
static void give_neutral_names(const Index *index, const char *results, GHashTable *choices) {
  for (guint i = 0; i < index->cohort->cases->len; i++) {
    OzCohortCase *cohort_case = index->cohort->cases->pdata[i];
    if (cohort_case->patients->len == 0) {
      g_ptr_array_unref(cohort_case->patients);
      cohort_case->patients = g_ptr_array_ref(index->cohort->patients);
    }
    if (choices != NULL && g_hash_table_contains(choices, cohort_case->id))
      continue;
    char *neutral =
        oz_neutral_name_new(cohort_case, g_hash_table_lookup(index->studies, cohort_case), results);
    if (neutral == NULL)
      continue;
    cohort_case->original_id = cohort_case->id;
    cohort_case->id = neutral;
    g_hash_table_insert(index->by_id, neutral, cohort_case);
  }
}

/* Truths and masks */

static gboolean attach_to(const Index *index, OzCohortCase *cohort_case, const OzFoundFile *found,
                          OzCohortCaseFile file) {
  if (cohort_case == NULL)
    return FALSE;
  const char *split = g_hash_table_lookup(index->splits, cohort_case);
  file.is_doubtful |= *split != '\0' && *found->split != '\0' && !g_str_equal(split, found->split);
  if (found->annotator != NULL)
    cohort_case = oz_cohort_case_ensure_annotator(cohort_case, index->cohort, found->annotator);
  oz_cohort_case_add_file(cohort_case, found->kind, file);
  return TRUE;
}

static gboolean attach_by_id(const Index *index, const char *id, const OzFoundFile *found,
                             OzCohortCaseFile file) {
  return id != NULL && attach_to(index, g_hash_table_lookup(index->by_id, id), found, file);
}

static gboolean attach_by_key(const Index *index, const char *key, const OzFoundFile *found,
                              OzCohortCaseFile file) {
  if (attach_by_id(index, key, found, file))
    return TRUE;
  const GPtrArray *cases = g_hash_table_lookup(index->by_bare_key, key);
  cases = cases != NULL ? cases : g_hash_table_lookup(index->by_folder, key);
  for (guint i = 0; cases != NULL && i < cases->len; i++) {
    file.is_doubtful = cases->len > 1;
    attach_to(index, cases->pdata[i], found, file);
  }
  return cases != NULL;
}

static gboolean attach_to_only(const Index *index, GHashTable *lists, const char *key,
                               const OzFoundFile *found, OzCohortCaseFile file) {
  const GPtrArray *cases = key != NULL && *key != '\0' ? g_hash_table_lookup(lists, key) : NULL;
  return cases != NULL && cases->len == 1 && attach_to(index, cases->pdata[0], found, file);
}

/* ACDC has "patient001_4d" and "patient001_frame12_gt", and counts its frames from 1. */
static gboolean attach_to_cine(const Index *index, const OzFoundFile *found,
                               OzCohortCaseFile file) {
  const char *word = g_strrstr(found->bare_key, "_frame");
  guint64 number;
  if (word == NULL ||
      !g_ascii_string_to_unsigned(word + strlen("_frame"), 10, 0, G_MAXINT, &number, NULL))
    return FALSE;
  g_autofree char *id = g_strdup_printf("%.*s_4d", (int)(word - found->bare_key), found->bare_key);
  file.frame = (int)MAX(number, 1) - 1;
  file.is_doubtful = number == 0;
  return attach_by_id(index, id, found, file);
}

static gboolean attach_as_folder(const Index *index, const OzFoundFile *found) {
  g_autofree char *path = g_path_get_dirname(found->path), *name = g_path_get_dirname(found->name);
  return found->names_anatomy && found->folder_keys[0] != NULL &&
         attach_by_key(index, found->folder_keys[0], found,
                       (OzCohortCaseFile){path, name, OZ_EVERY_FRAME, FALSE, NULL});
}

static gboolean lies_in(const OzFoundFile *found, GHashTable *folders) {
  g_autofree char *folder = g_path_get_dirname(found->path);
  return g_hash_table_contains(folders, folder);
}

static gboolean attach(const Index *index, const OzFoundFile *found, GHashTable *scan_folders) {
  const OzCohortCaseFile file = {found->path, found->name, OZ_EVERY_FRAME, FALSE, found->slices};
  g_autofree char *stem = oz_naming_convention_without_channel(found->bare_key);
  if (attach_to_only(index, index->by_study, found->study, found, file) ||
      attach_by_id(index, found->key, found, file) ||
      attach_by_key(index, found->bare_key, found, file) ||
      (g_str_has_suffix(found->bare_key, "_0000") && attach_by_id(index, stem, found, file)) ||
      attach_to_cine(index, found, file))
    return TRUE;
  /* The scans are sorted into folders, as LiTS's are into batches, and the truths are not. */
  if (found->folder_keys[0] == NULL &&
      attach_to_only(index, index->by_own_key, found->own_key, found, file))
    return TRUE;
  /* A SEG or RTSTRUCT lies somewhere in its study, under any name. */
  for (char **key = found->folder_keys; found->is_dicom && *key != NULL; key++)
    if (attach_by_id(index, *key, found, file))
      return TRUE;
  /* A folder that has a scan would bring that in as one more structure. */
  return !lies_in(found, scan_folders) && attach_as_folder(index, found);
}

static void attach_all(const Index *index, const GPtrArray *found_files, OzFileKind leading) {
  g_autoptr(GHashTable) scan_folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  g_autoptr(GHashTable) attached = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) left = g_ptr_array_new();
  for (guint i = 0; i < found_files->len; i++)
    if (((const OzFoundFile *)found_files->pdata[i])->kind == leading)
      g_hash_table_add(scan_folders,
                       g_path_get_dirname(((const OzFoundFile *)found_files->pdata[i])->path));
  for (guint i = 0; i < found_files->len; i++) {
    OzFoundFile *found = found_files->pdata[i];
    if (found->kind < leading && !attach(index, found, scan_folders))
      g_ptr_array_add(left, found);
  }
  for (guint i = 0; i < index->cohort->cases->len; i++) {
    const OzCohortCase *cohort_case = index->cohort->cases->pdata[i];
    for (OzFileKind kind = 0; kind < leading; kind++)
      for (guint n = 0; n < cohort_case->files[kind]->len; n++) {
        const OzCohortCaseFile *file = cohort_case->files[kind]->pdata[n];
        if (file->slices == NULL)
          g_hash_table_add(attached, file->path);
      }
  }
  for (guint i = 0; i < left->len; i++) {
    const OzFoundFile *found = left->pdata[i];
    if (!lies_in(found, attached))
      g_ptr_array_add(index->cohort->strays,
                      g_strdup_printf(found->kind == OZ_FILE_TRUTH
                                          ? _("The truth “%s” belongs to no case.")
                                          : _("The mask “%s” belongs to no case."),
                                      found->name));
  }
}

/* The cohort */

static int compare_found_files(gconstpointer a, gconstpointer b) {
  return oz_string_compare_natural((*(OzFoundFile *const *)a)->path,
                                   (*(OzFoundFile *const *)b)->path);
}

static int compare_cases(gconstpointer a, gconstpointer b) {
  return oz_string_compare_natural((*(OzCohortCase *const *)a)->id,
                                   (*(OzCohortCase *const *)b)->id);
}

static void apply_choices(OzCohort *self, GHashTable *choices) {
  for (guint i = 0; i < self->cases->len; i++) {
    OzCohortCase *cohort_case = self->cases->pdata[i];
    for (char **name = g_hash_table_lookup(choices, cohort_case->id); name != NULL && *name != NULL;
         name++)
      for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
        oz_cohort_case_choose_file(cohort_case, kind, *name);
  }
}

OzCohort *oz_cohort_find(const OzCohortSource *source, const char *results, GHashTable *choices,
                         GCancellable *cancellable, GError **error) {
  g_autoptr(OzCohort) self = g_atomic_rc_box_new0(OzCohort);
  self->cases = g_ptr_array_new_with_free_func((GDestroyNotify)oz_cohort_case_free);
  self->strays = g_ptr_array_new_with_free_func(g_free);
  self->patients = g_ptr_array_new_with_free_func((GDestroyNotify)oz_patient_unref);
  g_autoptr(GPtrArray) found_files =
      oz_discovery_collect(source, results, self->strays, cancellable, error);
  if (found_files == NULL)
    return NULL;
  resolve_channels(found_files, source->channel, self->strays);
  g_ptr_array_sort(found_files, compare_found_files);

  g_autoptr(GHashTable) by_id = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GHashTable) by_bare_key = lists_new(), by_folder = lists_new();
  g_autoptr(GHashTable) by_own_key = lists_new(), by_study = lists_new();
  g_autoptr(GHashTable) splits = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) studies = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) patients = g_hash_table_new(g_str_hash, g_str_equal);
  Index index = {self,     by_id,  by_bare_key, by_own_key, by_folder,
                 by_study, splits, studies,     patients};
  const OzFileKind leading = source->folders[OZ_FILE_SCAN] != NULL ? OZ_FILE_SCAN : OZ_FILE_TRUTH;
  gather_patients(&index, found_files);
  add_cases(&index, found_files, leading);
  give_neutral_names(&index, results, choices);
  attach_all(&index, found_files, leading);
  if (choices != NULL)
    apply_choices(self, choices);
  g_ptr_array_sort(self->cases, compare_cases);
  if (self->cases->len > 0)
    return g_steal_pointer(&self);
  oz_fail(error, OZ_ERROR_UNSUPPORTED, "%s",
          leading == OZ_FILE_SCAN ? _("This folder holds no scans")
                                  : _("This folder holds no truths"));
  oz_error_name_file(error, source->folders[leading]);
  return NULL;
}

OzCohort *oz_cohort_ref(OzCohort *self) {
  return g_atomic_rc_box_acquire(self);
}

static void cohort_clear(gpointer data) {
  OzCohort *self = data;
  g_ptr_array_unref(self->cases);
  g_ptr_array_unref(self->strays);
  g_ptr_array_unref(self->patients);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    g_clear_pointer(&self->numbering_starts[role].declared, g_ptr_array_unref);
    g_clear_pointer(&self->numbering_starts[role].listed, g_ptr_array_unref);
  }
}

void oz_cohort_unref(OzCohort *self) {
  g_atomic_rc_box_release_full(self, cohort_clear);
}
