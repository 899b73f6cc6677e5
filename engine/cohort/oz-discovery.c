/* Searching folders for scans, truths and masks. */
#include <glib/gi18n-lib.h>

#include "engine/cohort/oz-cohort-private.h"
#include "engine/cohort/oz-training-set-export.h"
#include "engine/io/oz-io.h"
#include "engine/os/oz-path.h"
#include "engine/os/oz-string.h"

#define DEEPEST 16
#define MOST_FILES 1000000
#define STUDY_DIGITS 12

typedef struct {
  const OzCohortSource *source;
  const char *root, *skipped;
  gboolean wanted[OZ_N_FILE_KINDS];
  GPtrArray *found_files, *strays;
  OzDecoderPool *decoders;
  GCancellable *cancellable;
} Search;

typedef struct Folder {
  const struct Folder *parent;
  const char *path;
  const char *key, *split;
  const char *own_name;  /* the last part of `key` */
  const char *key_above; /* the others */
  OzFileKind kind;       /* of a file in it whose name says nothing */
  int depth;
  gboolean is_for_scans; /* by its name, or as the truths have another */
  const char *annotator; /* whose masks it holds, or NULL */
  gboolean is_team;      /* each folder in it is an annotator's */
} Folder;

static void found_file_free(gpointer data) {
  OzFoundFile *found = data;
  g_free(found->path);
  g_free(found->name);
  g_free(found->key);
  g_free(found->bare_key);
  g_strfreev(found->folder_keys);
  g_free(found->split);
  g_free(found->own_key);
  g_free(found->study);
  g_free(found->annotator);
  g_clear_pointer(&found->patient, oz_patient_unref);
  g_clear_pointer(&found->slices, g_ptr_array_unref);
  g_free(found);
}

static char *join(const char *first, const char *second) {
  return g_strconcat(first, *first != '\0' && *second != '\0' ? "_" : "", second, NULL);
}

/* "patient01/patient01_frame01" needs its patient only once. */
static char *key_for(const Folder *folder, const char *name) {
  const size_t length = strlen(folder->own_name);
  const gboolean repeats =
      g_str_has_prefix(name, folder->own_name) && !g_ascii_isalnum(name[length]);
  return join(repeats ? folder->key_above : folder->key, name);
}

/* `folder` holds it, and is NULL for the root itself. Takes the keys. */
static OzFoundFile *add_found_file(Search *search, const Folder *folder, OzFileKind kind,
                                   const char *path, char *key, char *bare_key) {
  g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
  for (const Folder *above = folder; above != NULL && *above->key != '\0'; above = above->parent)
    g_strv_builder_add(keys, above->key);
  const char *below = path + strlen(search->root);
  below += strspn(below, G_DIR_SEPARATOR_S);
  OzFoundFile *found = g_new(OzFoundFile, 1);
  *found = (OzFoundFile){.kind = kind,
                         .path = g_strdup(path),
                         .name = g_utf8_make_valid(*below != '\0' ? below : ".", -1),
                         .key = key,
                         .bare_key = bare_key,
                         .folder_keys = g_strv_builder_end(keys),
                         .split = g_strdup(folder != NULL ? folder->split : "")};
  g_ptr_array_add(search->found_files, found);
  return found;
}

static OzFileKind kind_within(const Folder *folder, const OzNamingConvention *convention) {
  return convention->is_said && (convention->is_firm || folder->kind == OZ_FILE_SCAN)
             ? convention->kind
             : folder->kind;
}

/* Without a UID, nothing shows that files in other folders are of the same study. */
static char *copy_key(const OzStudy *study) {
  return study != NULL && *study->uid != '\0' ? g_strdup(study->key) : NULL;
}

static OzPatient *ref_patient(const OzStudy *study) {
  return study != NULL ? oz_patient_ref(study->identity) : NULL;
}

static void add_file(Search *search, const Folder *folder, const char *path, const char *stem,
                     gboolean is_dicom) {
  const OzNamingConvention convention = oz_naming_convention_of_file(stem);
  g_autofree char *rest = convention.rest;
  OzFileKind kind = kind_within(folder, &convention);
  if (kind == OZ_FILE_SCAN && is_dicom)
    kind = OZ_FILE_TRUTH;
  if (kind == OZ_FILE_SCAN && search->wanted[kind] && oz_io_identify(path) != OZ_CONTENT_VOLUME)
    kind = OZ_FILE_MASK;
  if (folder->annotator != NULL)
    kind = OZ_FILE_TRUTH;
  else if (!search->wanted[kind] && !search->wanted[OZ_FILE_SCAN])
    return;
  /* The truth "a_mr" is not that of the scan "a_ct". */
  const char *bare = convention.is_modality && kind != OZ_FILE_SCAN ? stem : rest;
  OzFoundFile *found =
      add_found_file(search, folder, kind, path, key_for(folder, stem), key_for(folder, bare));
  g_autoptr(OzStudy) study = is_dicom ? oz_study_read(search->decoders, path) : NULL;
  found->own_key = g_strdup(bare);
  found->annotator = g_strdup(folder->annotator);
  found->study = copy_key(study);
  found->patient = ref_patient(study);
  found->is_dicom = is_dicom;
  found->names_anatomy = !is_dicom && kind != OZ_FILE_SCAN && oz_term_find(stem) != NULL;
  found->could_be_scan = folder->kind == OZ_FILE_SCAN && convention.is_said &&
                         !convention.is_firm && convention.kind != OZ_FILE_SCAN && !is_dicom &&
                         search->wanted[OZ_FILE_SCAN];
  found->is_prefixed = !g_str_has_prefix(stem, rest);
  found->is_among_scans = folder->is_for_scans;
  found->is_sorted = folder->kind != OZ_FILE_SCAN;
}

/* Masks beside their scan */

/* Beside a scan that is just called "ct", the files that are named after organs are its truth. So
 * then are other files of bytes, since no vocabulary has every structure. */
static void unite_organs(Search *search, const Folder *folder, guint first) {
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  gboolean has_scan = FALSE, has_organ = FALSE;
  for (guint i = first; i < search->found_files->len; i++) {
    OzFoundFile *found = search->found_files->pdata[i];
    g_autofree char *above = g_path_get_dirname(found->path),
                    *name = g_path_get_basename(found->name);
    if (found->is_dicom || found->slices != NULL || !oz_path_is_same_file(above, folder->path))
      continue;
    g_autofree char *stem = oz_naming_convention_volume_stem(name);
    if (g_str_equal(found->bare_key, folder->key))
      has_scan |= found->kind == OZ_FILE_SCAN;
    else if (g_strcmp0(found->own_key, stem) == 0)
      g_ptr_array_add(others, found);
  }
  g_autoptr(GPtrArray) organs = g_ptr_array_new();
  for (guint i = 0; has_scan && i < others->len; i++) {
    OzFoundFile *found = others->pdata[i];
    const gboolean is_organ = oz_term_find(found->own_key) != NULL;
    has_organ |= is_organ;
    if (is_organ || oz_io_stores_bytes(found->path))
      g_ptr_array_add(organs, found);
  }
  if (!has_organ)
    return;
  OzFoundFile *truth = add_found_file(search, folder->parent, OZ_FILE_TRUTH, folder->path,
                                      g_strdup(folder->key), g_strdup(folder->key));
  truth->slices = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < organs->len; i++)
    g_ptr_array_add(truth->slices, g_strdup(((OzFoundFile *)organs->pdata[i])->path));
  for (guint i = search->found_files->len; i-- > first;)
    if (g_ptr_array_find(organs, search->found_files->pdata[i], NULL))
      g_ptr_array_remove_index(search->found_files, i);
}

/* DICOM */

/* Takes `study` and `patient`, which can be NULL. */
static void add_dicom_folder(Search *search, const Folder *folder, char *study,
                             OzPatient *patient) {
  g_autofree char *base = g_filename_display_basename(folder->path);
  const char *key = *folder->key != '\0' ? folder->key : base;
  OzFoundFile *found = add_found_file(search, folder->parent, OZ_FILE_SCAN, folder->path,
                                      g_strdup(key), g_strdup(key));
  found->is_dicom = TRUE;
  found->study = study;
  found->patient = patient;
}

/* Its name stays the same as files come and go, so that corrections keep their patient. */
static void add_study(Search *search, const Folder *folder, const OzStudy *study) {
  g_autofree char *name = g_strdup_printf("study-%.*s", STUDY_DIGITS, study->key);
  OzFoundFile *found = add_found_file(search, folder, OZ_FILE_SCAN, study->sample,
                                      key_for(folder, name), key_for(folder, name));
  found->is_dicom = TRUE;
  found->study = copy_key(study);
  found->patient = ref_patient(study);
  found->slices = g_ptr_array_ref(study->files);
}

/* Among the found files from `first` on. */
static gboolean has_other_study(const Search *search, guint first, const OzStudy *study) {
  for (guint i = first; i < search->found_files->len; i++) {
    const OzFoundFile *found = search->found_files->pdata[i];
    if (found->kind == OZ_FILE_SCAN && found->study != NULL &&
        !g_str_equal(found->study, study->key))
      return TRUE;
  }
  return FALSE;
}

/* The folder is one scan, unless it holds several studies, also further down. */
static void add_slices(Search *search, const Folder *folder, const GPtrArray *slices, guint first) {
  g_autoptr(GPtrArray) studies = oz_studies_gather(search->decoders, slices, search->cancellable);
  g_autoptr(GPtrArray) real = g_ptr_array_new();
  for (guint i = 0; i < studies->len; i++)
    if (oz_study_has_volume(studies->pdata[i]))
      g_ptr_array_add(real, studies->pdata[i]);
  const OzStudy *study = real->len > 0      ? real->pdata[0]
                         : studies->len > 0 ? studies->pdata[0]
                                            : NULL;
  if (study == NULL || (real->len < 2 && !has_other_study(search, first, study))) {
    add_dicom_folder(search, folder, copy_key(study), ref_patient(study));
    return;
  }
  for (guint i = 0; i < real->len; i++)
    add_study(search, folder, real->pdata[i]);
}

/* The folders of one study's series, found from `first` on, become one case, whose reader then
 * passes over scouts and asks about the rest. */
static void unite_study(Search *search, const Folder *folder, guint first) {
  const char *study = NULL;
  OzPatient *patient = NULL;
  for (guint i = first; i < search->found_files->len; i++) {
    const OzFoundFile *found = search->found_files->pdata[i];
    if (found->kind != OZ_FILE_SCAN)
      continue;
    if (found->study == NULL || (study != NULL && !g_str_equal(study, found->study)))
      return;
    study = found->study;
    patient = found->patient;
  }
  if (study == NULL)
    return;
  char *kept = g_strdup(study);
  oz_patient_ref(patient);
  for (guint i = search->found_files->len; i-- > first;)
    if (((const OzFoundFile *)search->found_files->pdata[i])->kind == OZ_FILE_SCAN)
      g_ptr_array_remove_index(search->found_files, i);
  add_dicom_folder(search, folder, kept, patient);
}

/* Folders */

static gboolean is_set_apart(const Search *search, const Folder *folder, const char *path) {
  for (const Folder *above = folder; above != NULL; above = above->parent)
    if (oz_path_is_same_file(path, above->path))
      return TRUE;
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    if (search->source->folders[kind] != NULL &&
        oz_path_is_same_file(path, search->source->folders[kind]))
      return TRUE;
  static const char *const own_folders[] = {
      OZ_RESULTS_CORRECTED, OZ_RESULTS_SET_ASIDE, OZ_RESULTS_UNCORRECTED, OZ_RESULTS_ANNOTATORS,
      OZ_RESULTS_CONSENSUS, OZ_RESULTS_HISTORY,   OZ_RESULTS_EXPORTS,     NULL};
  if (g_strv_contains(own_folders, strrchr(path, G_DIR_SEPARATOR) + 1) &&
      oz_folder_holds_results(folder->path))
    return TRUE;
  /* A data set that was exported here holds these cases once more. */
  g_autofree char *provenance = g_build_filename(path, OZ_TRAINING_SET_PROVENANCE, NULL);
  g_autofree char *images = g_build_filename(path, "imagesTr", NULL);
  if (g_file_test(provenance, G_FILE_TEST_EXISTS) && g_file_test(images, G_FILE_TEST_IS_DIR))
    return TRUE;
  return (search->skipped != NULL && oz_path_is_same_file(path, search->skipped)) ||
         oz_folder_holds_results(path);
}

static gboolean search_folder(Search *search, const Folder *folder, GError **error);

/* A folder that has scans of its own is a set of cases, whoever it is named after. */
static gboolean has_own_scans(const char *path) {
  g_autoptr(GDir) listing = g_dir_open(path, 0, NULL);
  for (const char *name; listing != NULL && (name = g_dir_read_name(listing)) != NULL;) {
    g_autofree char *valid = g_utf8_make_valid(name, -1);
    const OzNamingConvention convention = oz_naming_convention_of_folder(valid);
    g_free(convention.rest);
    if (convention.is_said && convention.kind == OZ_FILE_SCAN)
      return TRUE;
  }
  return FALSE;
}

/* Returns whether the folder is an annotator's, or holds those of several. */
static gboolean find_annotator(const Search *search, Folder *folder, const char *name) {
  const gboolean is_annotators = folder->parent->is_team || oz_naming_convention_is_annotator(name);
  folder->is_team = FALSE;
  if (search->source->folders[OZ_FILE_SCAN] == NULL || folder->annotator != NULL ||
      (!is_annotators && !oz_naming_convention_is_team(name)) || has_own_scans(folder->path))
    return FALSE;
  folder->annotator = is_annotators ? name : NULL;
  folder->is_team = !is_annotators;
  folder->kind = OZ_FILE_TRUTH;
  folder->is_for_scans = FALSE;
  return TRUE;
}

static gboolean enter(Search *search, const Folder *parent, const char *path, const char *name,
                      GError **error) {
  const OzNamingConvention convention = oz_naming_convention_of_folder(name);
  g_autofree char *split = convention.rest;
  const char *own_name = convention.is_subset ? split : name;
  g_autofree char *key = key_for(parent, own_name);
  Folder folder = *parent;
  folder.parent = parent;
  folder.path = path;
  folder.depth++;
  const gboolean names_annotator = find_annotator(search, &folder, name);
  if (convention.is_said && !names_annotator) {
    folder.kind = convention.kind == OZ_FILE_SCAN ? OZ_FILE_SCAN : kind_within(parent, &convention);
    folder.is_for_scans = folder.kind == OZ_FILE_SCAN;
    folder.split = *split != '\0' ? split : parent->split;
  }
  if (!names_annotator && (!convention.is_said || convention.is_subset)) {
    folder.key = key;
    folder.own_name = own_name;
    folder.key_above = parent->key;
  }
  g_autoptr(GError) failure = NULL;
  const guint first = search->found_files->len;
  if (search_folder(search, &folder, &failure)) {
    if (*folder.key != '\0')
      unite_study(search, &folder, first);
  } else if (failure->domain == G_FILE_ERROR) {
    g_ptr_array_add(search->strays, g_strdup(failure->message));
  } else {
    g_propagate_error(error, g_steal_pointer(&failure));
    return FALSE;
  }
  return TRUE;
}

static GPtrArray *list_names(const char *folder, GError **error) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
  if (listing == NULL)
    return NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(listing)) != NULL;)
    if (name[0] != '.' && !g_str_equal(name, "DICOMDIR"))
      g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, oz_order_strings_naturally);
  return names;
}

static gboolean search_folder(Search *search, const Folder *folder, GError **error) {
  g_autoptr(GPtrArray) names = list_names(folder->path, error);
  if (names == NULL)
    return FALSE;
  g_autoptr(GPtrArray) slices = g_ptr_array_new_with_free_func(g_free);
  const guint first = search->found_files->len;
  for (guint i = 0; i < names->len; i++) {
    if (g_cancellable_set_error_if_cancelled(search->cancellable, error))
      return FALSE;
    if (search->found_files->len >= MOST_FILES)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The folder holds more than %d volumes"),
                     MOST_FILES);
    g_autofree char *path = g_build_filename(folder->path, names->pdata[i], NULL);
    g_autofree char *name = g_utf8_make_valid(names->pdata[i], -1);
    g_autofree char *stem = oz_naming_convention_volume_stem(name);
    if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
      if (folder->depth < DEEPEST && !is_set_apart(search, folder, path) &&
          !enter(search, folder, path, name, error))
        return FALSE;
    } else if (stem != NULL) {
      add_file(search, folder, path, stem, FALSE);
    } else if (!oz_dicom_recognise(path)) {
      continue;
    } else if (oz_study_file_is_mask(path)) {
      if (g_str_has_suffix(name, ".dcm"))
        name[strlen(name) - strlen(".dcm")] = '\0';
      add_file(search, folder, path, name, TRUE);
    } else {
      g_ptr_array_add(slices, g_steal_pointer(&path));
    }
  }
  if (folder->kind == OZ_FILE_SCAN && search->wanted[OZ_FILE_SCAN])
    unite_organs(search, folder, first);
  if (slices->len > 0 && search->wanted[OZ_FILE_SCAN])
    add_slices(search, folder, slices, first);
  return !g_cancellable_set_error_if_cancelled(search->cancellable, error);
}

/* Scans that are named like truths */

static GHashTable *keys_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

/* "seg_001" is a case's name where it can be no other scan's truth, and its folder, its channel or
 * a truth of the same name shows it. */
static void reclaim_scans(const GPtrArray *found_files) {
  g_autoptr(GHashTable) scans = keys_new(), truths = keys_new(), firsts = keys_new();
  for (guint i = 0; i < found_files->len; i++) {
    const OzFoundFile *found = found_files->pdata[i];
    if (found->kind == OZ_FILE_SCAN) {
      char *stem = oz_naming_convention_without_channel(found->bare_key);
      g_hash_table_add(scans, g_strdup(found->key));
      g_hash_table_add(scans, g_strdup(found->bare_key));
      if (stem != NULL)
        g_hash_table_add(scans, stem);
      if (found->folder_keys[0] != NULL)
        g_hash_table_add(scans, g_strdup(found->folder_keys[0]));
    } else if (!found->could_be_scan) {
      g_hash_table_add(truths, g_strdup(found->key));
    } else if (g_str_has_suffix(found->bare_key, "_0000") && found->bare_key[0] != '_') {
      g_hash_table_add(firsts, oz_naming_convention_without_channel(found->bare_key));
    }
  }
  for (guint i = 0; i < found_files->len; i++) {
    OzFoundFile *found = found_files->pdata[i];
    g_autofree char *stem = oz_naming_convention_without_channel(found->bare_key);
    if (!found->could_be_scan || g_hash_table_contains(scans, found->bare_key) ||
        (found->folder_keys[0] != NULL && g_hash_table_contains(scans, found->folder_keys[0])))
      continue;
    const gboolean is_channel = stem != NULL && g_hash_table_contains(firsts, stem);
    const gboolean is_shown = found->is_among_scans
                                  ? found->is_prefixed || g_hash_table_contains(truths, found->key)
                                  : is_channel;
    if (!is_shown || oz_io_identify(found->path) != OZ_CONTENT_VOLUME)
      continue;
    found->kind = OZ_FILE_SCAN;
    g_free(found->bare_key);
    found->bare_key = g_strdup(found->key);
  }
}

/* Of the found files from `first` on, which are the scans' folder's, those whose kind has another.
 */
static void leave_out_unwanted(const Search *search, guint first) {
  g_autoptr(GHashTable) told = keys_new();
  GPtrArray *found_files = search->found_files;
  guint n_kept = first;
  for (guint i = first; i < found_files->len; i++) {
    OzFoundFile *found = found_files->pdata[i];
    if (search->wanted[found->kind] || found->annotator != NULL) {
      found_files->pdata[i] = found_files->pdata[n_kept];
      found_files->pdata[n_kept++] = found;
      continue;
    }
    g_autofree char *name =
        found->is_sorted ? g_path_get_dirname(found->name) : g_strdup(found->name);
    if (g_hash_table_add(told, g_strdup(name)))
      g_ptr_array_add(
          search->strays,
          g_strdup_printf(
              _("“%s” is among the scans, but was taken for a truth or mask and left out."), name));
  }
  g_ptr_array_set_size(found_files, (int)n_kept);
}

/* The kind whose folder is searched for this one. */
static OzFileKind searcher_of(const OzCohortSource *source, OzFileKind kind) {
  const char *folder = source->folders[kind];
  if (folder == NULL)
    return OZ_FILE_SCAN;
  for (OzFileKind other = OZ_FILE_SCAN; other > kind; other--)
    if (source->folders[other] != NULL && oz_path_is_same_file(folder, source->folders[other]))
      return other;
  return kind;
}

GPtrArray *oz_discovery_collect(const OzCohortSource *source, const char *skipped,
                                GPtrArray *strays, GCancellable *cancellable, GError **error) {
  const OzDicomOptions options = {0};
  g_autoptr(GPtrArray) found_files = g_ptr_array_new_with_free_func(found_file_free);
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(&options, cancellable, error);
  if (decoders == NULL)
    return NULL;
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    Search search = {source,     source->folders[kind], skipped, {0}, found_files, strays, decoders,
                     cancellable};
    int n_wanted = 0;
    for (OzFileKind other = 0; other < OZ_N_FILE_KINDS; other++)
      n_wanted += search.wanted[other] = searcher_of(source, other) == kind;
    /* In a folder that serves several kinds, only the names can tell them apart. */
    const Folder root = {NULL,
                         search.root,
                         "",
                         "",
                         "",
                         "",
                         n_wanted > 1 ? OZ_FILE_SCAN : kind,
                         0,
                         !search.wanted[OZ_FILE_TRUTH],
                         NULL,
                         FALSE};
    const guint first = found_files->len;
    if (search.root != NULL && n_wanted > 0 && !search_folder(&search, &root, error))
      return NULL;
    if (kind == OZ_FILE_SCAN) {
      reclaim_scans(found_files);
      leave_out_unwanted(&search, first);
    }
  }
  return g_steal_pointer(&found_files);
}
