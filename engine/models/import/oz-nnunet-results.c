#include "engine/models/import/oz-nnunet-results.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-folder.h"
#include "engine/os/oz-string.h"

#define PLANS "plans.json"
/* From TotalSegmentator's home: nnunet/results/Dataset291/trainer. */
#define DEEPEST 4
#define MOST_ENTRIES 200000
#define MOST_FOLDERS 1000
#define MAX_TEXT_BYTES (16 << 20)

static const OzZipLimits zip_limits = {MOST_ENTRIES, (guint64)8 << 30, (guint64)256 << 30};

struct _OzNnunetResults {
  char *root; /* the folder, or the ZIP file */
  OzZip *zip;
  GPtrArray *files; /* their places, in natural order */
  GPtrArray *folders;
};

static gboolean is_checkpoint(const char *name) {
  return g_str_has_suffix(name, ".pth") || g_str_has_suffix(name, ".pt");
}

static gboolean is_fold(const char *name) {
  return g_str_has_prefix(name, "fold_");
}

/* Recognising */

static gboolean folder_holds_checkpoints(const char *folder) {
  static const char *const levels[] = {"",
                                       "fold_*/",
                                       "*__*/fold_*/",
                                       "nnInteractive*/fold_*/",
                                       "Dataset*/*__*/fold_*/",
                                       "*results/Dataset*/*__*/fold_*/",
                                       "nnunet/results/Dataset*/*__*/fold_*/"};
  gboolean found = FALSE;
  for (size_t i = 0; !found && i < G_N_ELEMENTS(levels); i++) {
    g_autofree char *pattern = g_strconcat(levels[i], "checkpoint_*.pth", NULL);
    found = oz_folder_has_match(folder, pattern);
  }
  return found;
}

gboolean oz_nnunet_results_recognise(const char *path) {
  if (g_file_test(path, G_FILE_TEST_IS_DIR))
    return folder_holds_checkpoints(path);
  g_autofree char *lower = g_ascii_strdown(path, -1);
  if (is_checkpoint(lower) || g_str_has_suffix(lower, PLANS))
    return TRUE;
  g_autoptr(OzZip) zip = oz_zip_is_zip(path) ? oz_zip_open(path, zip_limits, NULL) : NULL;
  for (guint i = 0; zip != NULL && i < oz_zip_count_entries(zip); i++)
    if (g_pattern_match_simple("*fold_*/*.pth", oz_zip_get_name(zip, i)))
      return TRUE;
  return FALSE;
}

/* Listing */

static char *find_path(const OzNnunetResults *self, const char *place) {
  return g_build_filename(self->root, place, NULL);
}

/* Lists the files of trained models, and looks for more of them in any other folder. */
static void list_folder(OzNnunetResults *self, const char *place, int depth, gboolean in_model,
                        int *n_entries) {
  g_autofree char *path = find_path(self, place), *plans = g_build_filename(path, PLANS, NULL);
  const gboolean is_model = !in_model && g_file_test(plans, G_FILE_TEST_EXISTS);
  g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;) {
    if (++*n_entries > MOST_ENTRIES)
      return;
    g_autofree char *below = g_strconcat(place, name, "/", NULL);
    if (in_model || (is_model && !is_fold(name)))
      g_ptr_array_add(self->files, g_strconcat(place, name, NULL));
    else if (is_model || (depth < DEEPEST && name[0] != '.'))
      list_folder(self, below, depth + 1, is_model, n_entries);
  }
}

static gboolean list_zip(OzNnunetResults *self, GError **error) {
  if ((self->zip = oz_zip_open(self->root, zip_limits, error)) == NULL)
    return FALSE;
  for (guint i = 0; i < oz_zip_count_entries(self->zip); i++)
    g_ptr_array_add(self->files, g_strdup(oz_zip_get_name(self->zip, i)));
  return TRUE;
}

/* Moves the root up to the trained model, if it is within one. Returns what the names of its
 * checkpoints must then be or start with. */
static char *climb_to_model(OzNnunetResults *self) {
  g_autofree char *name = g_path_get_basename(self->root), *above = g_path_get_dirname(self->root);
  g_autofree char *fold = g_path_get_basename(above), *model = g_path_get_dirname(above);
  const gboolean is_folder = g_file_test(self->root, G_FILE_TEST_IS_DIR);
  if (is_folder ? !is_fold(name) : !is_checkpoint(name) && !g_str_has_suffix(name, ".json"))
    return g_strdup("");
  g_free(self->root);
  if (!is_folder && is_checkpoint(name) && is_fold(fold)) {
    self->root = g_steal_pointer(&model);
    return g_strconcat(fold, "/", name, NULL);
  }
  self->root = g_steal_pointer(&above);
  return is_folder || is_checkpoint(name) ? g_strconcat(name, "/", NULL) : g_strdup("");
}

static void folder_free(gpointer data) {
  OzTrainedFolder *folder = data;
  g_free(folder->place);
  g_free(folder->name);
  g_free(folder->dataset);
  g_ptr_array_unref(folder->checkpoints);
  g_free(folder);
}

static OzTrainedFolder *folder_new(const OzNnunetResults *self, const char *plans,
                                   const char *only) {
  OzTrainedFolder *folder = g_new0(OzTrainedFolder, 1);
  folder->place = g_strndup(plans, strlen(plans) - strlen(PLANS));
  g_autofree char *whole = g_build_filename(self->root, plans, NULL);
  g_autofree char *own = g_path_get_dirname(whole), *above = g_path_get_dirname(own);
  folder->name = g_filename_display_basename(own);
  folder->dataset = g_filename_display_basename(above);
  folder->checkpoints = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < self->files->len; i++) {
    if (!g_str_has_prefix(self->files->pdata[i], folder->place))
      continue;
    const char *name = (char *)self->files->pdata[i] + strlen(folder->place);
    const char *slash = strchr(name, '/');
    if (is_fold(name) && is_checkpoint(name) && slash != NULL && slash == strrchr(name, '/') &&
        slash[1] != '.' && g_str_has_prefix(name, only))
      g_ptr_array_add(folder->checkpoints, g_strdup(name));
  }
  return folder;
}

static gboolean find_folders(OzNnunetResults *self, const char *only, GError **error) {
  gboolean has_plans = FALSE, is_older = oz_folder_has_match(self->root, "plans.pkl");
  g_ptr_array_sort(self->files, oz_order_strings_naturally);
  for (guint i = 0, n_plans = 0; i < self->files->len; i++) {
    const char *file = self->files->pdata[i];
    is_older |= g_str_has_suffix(file, "plans.pkl");
    if (!g_str_equal(file, PLANS) && !g_str_has_suffix(file, "/" PLANS))
      continue;
    if (++n_plans > MOST_FOLDERS)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("It holds more than %d models"), MOST_FOLDERS);
    has_plans = TRUE;
    OzTrainedFolder *folder = folder_new(self, file, only);
    if (folder->checkpoints->len > 0)
      g_ptr_array_add(self->folders, folder);
    else
      folder_free(folder);
  }
  if (self->folders->len > 0)
    return TRUE;
  if (has_plans)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("There is no checkpoint in a folder such as fold_0 beside plans.json"));
  if (is_older)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Models of nnU-Net version 1 are not supported"));
  return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                 _("No nnU-Net model was found. One needs plans.json and dataset.json, beside the "
                   "folders such as fold_0 that hold its checkpoints"));
}

OzNnunetResults *oz_nnunet_results_open(const char *path, GError **error) {
  OzFileInfo info;
  if (!oz_file_query(path, &info)) {
    oz_fail_errno(error, errno);
    return NULL;
  }
  g_autoptr(OzNnunetResults) self = g_new(OzNnunetResults, 1);
  *self = (OzNnunetResults){.root = g_canonicalize_filename(path, NULL),
                            .files = g_ptr_array_new_with_free_func(g_free),
                            .folders = g_ptr_array_new_with_free_func(folder_free)};
  g_autofree char *only = climb_to_model(self);
  int n_entries = 0;
  if (!oz_zip_is_zip(self->root))
    list_folder(self, "", 0, FALSE, &n_entries);
  else if (!list_zip(self, error))
    return NULL;
  if (n_entries > MOST_ENTRIES) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED,
            _("It holds more than %d files. Choose the folder of the model itself"), MOST_ENTRIES);
    return NULL;
  }
  return find_folders(self, only, error) ? g_steal_pointer(&self) : NULL;
}

void oz_nnunet_results_free(OzNnunetResults *self) {
  g_free(self->root);
  g_clear_pointer(&self->zip, oz_zip_close);
  g_ptr_array_unref(self->files);
  g_ptr_array_unref(self->folders);
  g_free(self);
}

const GPtrArray *oz_nnunet_results_get_folders(const OzNnunetResults *self) {
  return self->folders;
}

/* Reading */

gboolean oz_nnunet_results_has(const OzNnunetResults *self, const OzTrainedFolder *folder,
                               const char *name) {
  g_autofree char *place = g_strconcat(folder->place, name, NULL);
  return g_ptr_array_find_with_equal_func(self->files, place, g_str_equal, NULL);
}

void oz_nnunet_results_name_file(const OzTrainedFolder *folder, const char *name, GError **error) {
  g_autofree char *place = g_strconcat(folder->place, name, NULL);
  oz_error_name_file(error, place);
}

static gboolean check_text_size(guint64 size, GError **error) {
  return size <= MAX_TEXT_BYTES || oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The file is too large"));
}

static GBytes *read_small_file(OzNnunetResults *self, const char *place, GError **error) {
  guint entry;
  if (self->zip != NULL && oz_zip_find(self->zip, place, &entry))
    return check_text_size(oz_zip_get_size(self->zip, entry), error)
               ? oz_zip_read(self->zip, entry, NULL, error)
               : NULL;
  g_autofree char *path = self->zip == NULL ? find_path(self, place) : NULL;
  g_autoptr(OzFile) file = path != NULL ? oz_file_open(path) : NULL;
  OzFileInfo info;
  if (file == NULL || !oz_file_get_info(file, &info)) {
    oz_fail_errno(error, path != NULL ? errno : ENOENT);
    return NULL;
  }
  if (!check_text_size(info.stamp.size, error))
    return NULL;
  g_autofree char *text = g_malloc(info.stamp.size + 1);
  const gssize size = oz_file_read_at(file, 0, text, info.stamp.size);
  if (size >= 0)
    return g_bytes_new_take(g_steal_pointer(&text), size);
  oz_fail_errno(error, errno);
  return NULL;
}

char *oz_nnunet_results_read_text(OzNnunetResults *self, const OzTrainedFolder *folder,
                                  const char *name, GError **error) {
  g_autofree char *place = g_strconcat(folder->place, name, NULL);
  g_autoptr(GBytes) bytes = read_small_file(self, place, error);
  if (bytes == NULL) {
    oz_nnunet_results_name_file(folder, name, error);
    return NULL;
  }
  gsize size;
  const char *text = g_bytes_get_data(bytes, &size), mark[] = "\xef\xbb\xbf";
  const size_t skipped =
      size >= strlen(mark) && memcmp(text, mark, strlen(mark)) == 0 ? strlen(mark) : 0;
  return g_utf8_make_valid(size > 0 ? text + skipped : "", (gssize)(size - skipped));
}

JsonObject *oz_nnunet_results_read_json(OzNnunetResults *self, const OzTrainedFolder *folder,
                                        const char *name, GError **error) {
  g_autofree char *text = oz_nnunet_results_read_text(self, folder, name, error);
  if (text == NULL)
    return NULL;
  /* Python writes numbers that JSON does not have, as for a channel without any foreground. */
  g_autoptr(GRegex) words = g_regex_new("\"(?:[^\"\\\\]++|\\\\.)*+\"?(*SKIP)(*FAIL)|NaN|-?Infinity",
                                        G_REGEX_RAW, 0, NULL);
  g_autofree char *mended = g_regex_replace_literal(words, text, -1, 0, "null", 0, NULL);
  JsonObject *json = mended != NULL ? oz_json_parse(mended, strlen(mended), NULL) : NULL;
  if (json == NULL) {
    oz_fail(error, OZ_ERROR_CORRUPT, _("The file is not valid JSON"));
    oz_nnunet_results_name_file(folder, name, error);
  }
  return json;
}

static OzZip *open_checkpoint_zip(OzNnunetResults *self, const char *place,
                                  GCancellable *cancellable, GError **error) {
  guint entry = 0;
  if (self->zip == NULL) {
    g_autofree char *path = find_path(self, place);
    return oz_zip_open(path, OZ_CHECKPOINT_LIMITS, error);
  }
  oz_zip_find(self->zip, place, &entry);
  g_autoptr(GBytes) bytes = oz_zip_read(self->zip, entry, cancellable, error);
  return bytes != NULL ? oz_zip_open_bytes(bytes, OZ_CHECKPOINT_LIMITS, error) : NULL;
}

OzCheckpoint *oz_nnunet_results_open_checkpoint(OzNnunetResults *self,
                                                const OzTrainedFolder *folder, const char *name,
                                                GCancellable *cancellable, GError **error) {
  g_autofree char *place = g_strconcat(folder->place, name, NULL);
  OzZip *zip = open_checkpoint_zip(self, place, cancellable, error);
  OzCheckpoint *checkpoint = zip != NULL ? oz_checkpoint_new(zip, cancellable, error) : NULL;
  if (checkpoint == NULL) {
    oz_checkpoint_reword(error);
    oz_nnunet_results_name_file(folder, name, error);
  }
  return checkpoint;
}
