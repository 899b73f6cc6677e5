/* Searching folders for scans, truths and masks. */
#include <glib/gi18n-lib.h>

#include "engine/cohort/oz-cohort-private.h"
#include "engine/cohort/oz-worklist.h"
#include "engine/io/oz-io-private.h"

#define DEEPEST 16
#define MOST_FINDS 1000000
#define STUDY_DIGITS 12

typedef struct {
  const OzCohortSource *source;
  const char *root, *skipped;
  gboolean wanted[OZ_N_FILE_KINDS];
  GPtrArray *finds, *strays;
  OzDecoderPool *helpers;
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
} Folder;

static void find_free(gpointer data) {
  OzFoundFile *find = data;
  g_free(find->path);
  g_free(find->name);
  g_free(find->key);
  g_free(find->bare_key);
  g_strfreev(find->folder_keys);
  g_free(find->split);
  g_free(find->own_key);
  g_free(find->study);
  g_clear_pointer(&find->patient, oz_patient_unref);
  g_clear_pointer(&find->slices, g_ptr_array_unref);
  g_free(find);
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
static OzFoundFile *add_find(Search *search, const Folder *folder, OzFileKind kind,
                             const char *path, char *key, char *bare_key) {
  g_autoptr(GStrvBuilder) keys = g_strv_builder_new();
  for (const Folder *above = folder; above != NULL && *above->key != '\0'; above = above->parent)
    g_strv_builder_add(keys, above->key);
  const char *below = path + strlen(search->root);
  below += strspn(below, G_DIR_SEPARATOR_S);
  OzFoundFile *find = g_new(OzFoundFile, 1);
  *find = (OzFoundFile){.kind = kind,
                        .path = g_strdup(path),
                        .name = g_utf8_make_valid(*below != '\0' ? below : ".", -1),
                        .key = key,
                        .bare_key = bare_key,
                        .folder_keys = g_strv_builder_end(keys),
                        .split = g_strdup(folder != NULL ? folder->split : "")};
  g_ptr_array_add(search->finds, find);
  return find;
}

static OzFileKind kind_within(const Folder *folder, const OzNamingConvention *wording) {
  return wording->is_said && (wording->is_firm || folder->kind == OZ_FILE_SCAN) ? wording->kind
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
  const OzNamingConvention wording = oz_naming_convention_of_file(stem);
  g_autofree char *rest = wording.rest;
  OzFileKind kind = kind_within(folder, &wording);
  if (kind == OZ_FILE_SCAN && is_dicom)
    kind = OZ_FILE_TRUTH;
  if (kind == OZ_FILE_SCAN && search->wanted[kind] && oz_io_identify(path) != OZ_CONTENT_VOLUME)
    kind = OZ_FILE_MASK;
  if (!search->wanted[kind] && !search->wanted[OZ_FILE_SCAN])
    return;
  /* The truth "a_mr" is not that of the scan "a_ct". */
  const char *bare = wording.is_modality && kind != OZ_FILE_SCAN ? stem : rest;
  OzFoundFile *find =
      add_find(search, folder, kind, path, key_for(folder, stem), key_for(folder, bare));
  g_autoptr(OzStudy) study = is_dicom ? oz_study_read(search->helpers, path) : NULL;
  find->own_key = g_strdup(bare);
  find->study = copy_key(study);
  find->patient = ref_patient(study);
  find->is_dicom = is_dicom;
  find->names_anatomy = !is_dicom && kind != OZ_FILE_SCAN && oz_term_find(stem) != NULL;
  find->could_be_scan = folder->kind == OZ_FILE_SCAN && wording.is_said && !wording.is_firm &&
                        wording.kind != OZ_FILE_SCAN && !is_dicom && search->wanted[OZ_FILE_SCAN];
  find->is_prefixed = !g_str_has_prefix(stem, rest);
  find->is_among_scans = folder->is_for_scans;
  find->is_sorted = folder->kind != OZ_FILE_SCAN;
}

/* Masks beside their scan */

static gboolean has_bytes(const char *path) {
  g_autoptr(OzVolumeHeader) raster = oz_io_read_header(path, "trust-data-path", NULL);
  return raster != NULL && raster->layout.type == OZ_UINT8;
}

/* Beside a scan that is just called "ct", the files that are named after organs are its truth. So
 * then are other files of bytes, since no vocabulary has every structure. */
static void unite_organs(Search *search, const Folder *folder, guint first) {
  g_autoptr(GPtrArray) others = g_ptr_array_new();
  gboolean has_scan = FALSE, has_organ = FALSE;
  for (guint i = first; i < search->finds->len; i++) {
    OzFoundFile *find = search->finds->pdata[i];
    g_autofree char *above = g_path_get_dirname(find->path),
                    *name = g_path_get_basename(find->name);
    if (find->is_dicom || find->slices != NULL || !oz_io_same_file(above, folder->path))
      continue;
    g_autofree char *stem = oz_naming_convention_volume_stem(name);
    if (g_str_equal(find->bare_key, folder->key))
      has_scan |= find->kind == OZ_FILE_SCAN;
    else if (g_strcmp0(find->own_key, stem) == 0)
      g_ptr_array_add(others, find);
  }
  g_autoptr(GPtrArray) organs = g_ptr_array_new();
  for (guint i = 0; has_scan && i < others->len; i++) {
    OzFoundFile *find = others->pdata[i];
    const gboolean is_organ = oz_term_find(find->own_key) != NULL;
    has_organ |= is_organ;
    if (is_organ || has_bytes(find->path))
      g_ptr_array_add(organs, find);
  }
  if (!has_organ)
    return;
  OzFoundFile *truth = add_find(search, folder->parent, OZ_FILE_TRUTH, folder->path,
                                g_strdup(folder->key), g_strdup(folder->key));
  truth->slices = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < organs->len; i++)
    g_ptr_array_add(truth->slices, g_strdup(((OzFoundFile *)organs->pdata[i])->path));
  for (guint i = search->finds->len; i-- > first;)
    if (g_ptr_array_find(organs, search->finds->pdata[i], NULL))
      g_ptr_array_remove_index(search->finds, i);
}

/* DICOM */

/* Takes `study` and `patient`, which can be NULL. */
static void add_dicom_folder(Search *search, const Folder *folder, char *study,
                             OzPatient *patient) {
  g_autofree char *base = g_filename_display_basename(folder->path);
  const char *key = *folder->key != '\0' ? folder->key : base;
  OzFoundFile *find =
      add_find(search, folder->parent, OZ_FILE_SCAN, folder->path, g_strdup(key), g_strdup(key));
  find->is_dicom = TRUE;
  find->study = study;
  find->patient = patient;
}

/* Its name stays the same as files come and go, so that corrections keep their patient. */
static void add_study(Search *search, const Folder *folder, const OzStudy *study) {
  g_autofree char *name = g_strdup_printf("study-%.*s", STUDY_DIGITS, study->key);
  OzFoundFile *find = add_find(search, folder, OZ_FILE_SCAN, study->sample, key_for(folder, name),
                               key_for(folder, name));
  find->is_dicom = TRUE;
  find->study = copy_key(study);
  find->patient = ref_patient(study);
  find->slices = g_ptr_array_ref(study->files);
}

/* Among the finds from `first` on. */
static gboolean has_other_study(const Search *search, guint first, const OzStudy *study) {
  for (guint i = first; i < search->finds->len; i++) {
    const OzFoundFile *find = search->finds->pdata[i];
    if (find->kind == OZ_FILE_SCAN && find->study != NULL && !g_str_equal(find->study, study->key))
      return TRUE;
  }
  return FALSE;
}

/* The folder is one scan, unless it holds several studies, also further down. */
static void add_slices(Search *search, const Folder *folder, const GPtrArray *slices, guint first) {
  g_autoptr(GPtrArray) studies = oz_studies_gather(search->helpers, slices, search->cancellable);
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
  for (guint i = first; i < search->finds->len; i++) {
    const OzFoundFile *find = search->finds->pdata[i];
    if (find->kind != OZ_FILE_SCAN)
      continue;
    if (find->study == NULL || (study != NULL && !g_str_equal(study, find->study)))
      return;
    study = find->study;
    patient = find->patient;
  }
  if (study == NULL)
    return;
  char *kept = g_strdup(study);
  oz_patient_ref(patient);
  for (guint i = search->finds->len; i-- > first;)
    if (((const OzFoundFile *)search->finds->pdata[i])->kind == OZ_FILE_SCAN)
      g_ptr_array_remove_index(search->finds, i);
  add_dicom_folder(search, folder, kept, patient);
}

/* Folders */

static gboolean is_set_apart(const Search *search, const Folder *folder, const char *path) {
  for (const Folder *above = folder; above != NULL; above = above->parent)
    if (oz_io_same_file(path, above->path))
      return TRUE;
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++)
    if (search->source->folders[kind] != NULL &&
        oz_io_same_file(path, search->source->folders[kind]))
      return TRUE;
  if (g_str_has_suffix(path, "/" OZ_RESULTS_CORRECTED) ||
      g_str_has_suffix(path, "/" OZ_RESULTS_SET_ASIDE) ||
      g_str_has_suffix(path, "/" OZ_RESULTS_UNCORRECTED))
    return oz_folder_holds_results(folder->path);
  return (search->skipped != NULL && oz_io_same_file(path, search->skipped)) ||
         oz_folder_holds_results(path);
}

static gboolean search_folder(Search *search, const Folder *folder, GError **error);

static gboolean enter(Search *search, const Folder *parent, const char *path, const char *name,
                      GError **error) {
  const OzNamingConvention wording = oz_naming_convention_of_folder(name);
  g_autofree char *split = wording.rest;
  const char *own_name = wording.is_subset ? split : name;
  g_autofree char *key = key_for(parent, own_name);
  Folder folder = *parent;
  folder.parent = parent;
  folder.path = path;
  folder.depth++;
  if (wording.is_said) {
    folder.kind = wording.kind == OZ_FILE_SCAN ? OZ_FILE_SCAN : kind_within(parent, &wording);
    folder.is_for_scans = folder.kind == OZ_FILE_SCAN;
    folder.split = *split != '\0' ? split : parent->split;
  }
  if (!wording.is_said || wording.is_subset) {
    folder.key = key;
    folder.own_name = own_name;
    folder.key_above = parent->key;
  }
  g_autoptr(GError) failure = NULL;
  const guint first = search->finds->len;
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

static int compare_names(gconstpointer a, gconstpointer b) {
  return strverscmp(*(char *const *)a, *(char *const *)b);
}

static GPtrArray *list_names(const char *folder, GError **error) {
  g_autoptr(GDir) listing = g_dir_open(folder, 0, error);
  if (listing == NULL)
    return NULL;
  GPtrArray *names = g_ptr_array_new_with_free_func(g_free);
  for (const char *name; (name = g_dir_read_name(listing)) != NULL;)
    if (name[0] != '.' && !g_str_equal(name, "DICOMDIR"))
      g_ptr_array_add(names, g_strdup(name));
  g_ptr_array_sort(names, compare_names);
  return names;
}

static gboolean search_folder(Search *search, const Folder *folder, GError **error) {
  g_autoptr(GPtrArray) names = list_names(folder->path, error);
  if (names == NULL)
    return FALSE;
  g_autoptr(GPtrArray) slices = g_ptr_array_new_with_free_func(g_free);
  const guint first = search->finds->len;
  for (guint i = 0; i < names->len; i++) {
    if (g_cancellable_set_error_if_cancelled(search->cancellable, error))
      return FALSE;
    if (search->finds->len >= MOST_FINDS)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The folder holds more than %d volumes"),
                     MOST_FINDS);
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
static void reclaim_scans(const GPtrArray *finds) {
  g_autoptr(GHashTable) scans = keys_new(), truths = keys_new(), firsts = keys_new();
  for (guint i = 0; i < finds->len; i++) {
    const OzFoundFile *find = finds->pdata[i];
    if (find->kind == OZ_FILE_SCAN) {
      char *stem = oz_naming_convention_without_channel(find->bare_key);
      g_hash_table_add(scans, g_strdup(find->key));
      g_hash_table_add(scans, g_strdup(find->bare_key));
      if (stem != NULL)
        g_hash_table_add(scans, stem);
      if (find->folder_keys[0] != NULL)
        g_hash_table_add(scans, g_strdup(find->folder_keys[0]));
    } else if (!find->could_be_scan) {
      g_hash_table_add(truths, g_strdup(find->key));
    } else if (g_str_has_suffix(find->bare_key, "_0000") && find->bare_key[0] != '_') {
      g_hash_table_add(firsts, oz_naming_convention_without_channel(find->bare_key));
    }
  }
  for (guint i = 0; i < finds->len; i++) {
    OzFoundFile *find = finds->pdata[i];
    g_autofree char *stem = oz_naming_convention_without_channel(find->bare_key);
    if (!find->could_be_scan || g_hash_table_contains(scans, find->bare_key) ||
        (find->folder_keys[0] != NULL && g_hash_table_contains(scans, find->folder_keys[0])))
      continue;
    const gboolean is_channel = stem != NULL && g_hash_table_contains(firsts, stem);
    const gboolean is_shown = find->is_among_scans
                                  ? find->is_prefixed || g_hash_table_contains(truths, find->key)
                                  : is_channel;
    if (!is_shown || oz_io_identify(find->path) != OZ_CONTENT_VOLUME)
      continue;
    find->kind = OZ_FILE_SCAN;
    g_free(find->bare_key);
    find->bare_key = g_strdup(find->key);
  }
}

/* Of the finds from `first` on, which are the scans' folder's, those whose kind has another. */
static void leave_out_unwanted(const Search *search, guint first) {
  g_autoptr(GHashTable) told = keys_new();
  GPtrArray *finds = search->finds;
  guint n_kept = first;
  for (guint i = first; i < finds->len; i++) {
    OzFoundFile *find = finds->pdata[i];
    if (search->wanted[find->kind]) {
      finds->pdata[i] = finds->pdata[n_kept];
      finds->pdata[n_kept++] = find;
      continue;
    }
    g_autofree char *name = find->is_sorted ? g_path_get_dirname(find->name) : g_strdup(find->name);
    if (g_hash_table_add(told, g_strdup(name)))
      g_ptr_array_add(
          search->strays,
          g_strdup_printf(
              _("“%s” is among the scans, but was taken for a truth or mask and left out."), name));
  }
  g_ptr_array_set_size(finds, (int)n_kept);
}

/* The kind whose folder is searched for this one. */
static OzFileKind searcher_of(const OzCohortSource *source, OzFileKind kind) {
  const char *folder = source->folders[kind];
  if (folder == NULL)
    return OZ_FILE_SCAN;
  for (OzFileKind other = OZ_FILE_SCAN; other > kind; other--)
    if (source->folders[other] != NULL && oz_io_same_file(folder, source->folders[other]))
      return other;
  return kind;
}

GPtrArray *oz_discovery_collect(const OzCohortSource *source, const char *skipped,
                                GPtrArray *strays, GCancellable *cancellable, GError **error) {
  const OzDicomOptions options = {0};
  g_autoptr(GPtrArray) finds = g_ptr_array_new_with_free_func(find_free);
  g_autoptr(OzDecoderPool) helpers = oz_decoder_pool_new(&options, cancellable, error);
  if (helpers == NULL)
    return NULL;
  for (OzFileKind kind = 0; kind < OZ_N_FILE_KINDS; kind++) {
    Search search = {source,     source->folders[kind], skipped, {0}, finds, strays, helpers,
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
                         !search.wanted[OZ_FILE_TRUTH]};
    const guint first = finds->len;
    if (search.root != NULL && n_wanted > 0 && !search_folder(&search, &root, error))
      return NULL;
    if (kind == OZ_FILE_SCAN) {
      reclaim_scans(finds);
      leave_out_unwanted(&search, first);
    }
  }
  return g_steal_pointer(&finds);
}
