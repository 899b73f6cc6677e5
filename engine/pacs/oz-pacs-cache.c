#include "engine/pacs/oz-pacs-cache.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

#include "engine/base/oz-error.h"
#include "engine/edit/oz-journal-file.h"
#include "engine/os/oz-errno.h"
#include "engine/os/oz-file-lock.h"
#include "engine/os/oz-folder.h"
#include "engine/os/oz-path.h"
#include "engine/os/oz-permissions.h"
#include "engine/os/oz-string.h"

#define VERSION "1\n"
#define STUDY "study-"
#define SERIES "series-"
#define TRANSFER "transfer-"
#define HELD ".held-"
#define KEPT ".kept-"
#define WHOLE ".whole"
#define NAME_DIGITS 16
#define FILE_DIGITS 32

struct _OzPacsHold {
  char *folder, *path;
  OzFile *file;
  gboolean is_transfer;
};

typedef OzFile CacheLock;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(CacheLock, oz_file_lock_release)

/* Folders */

char *oz_pacs_cache_get_folder(void) {
  return g_build_filename(g_get_user_cache_dir(), "organza", "pacs", NULL);
}

/* A server's text reaches a path only as such digits. */
static char *name_in(const char *folder, const char *prefix, const char *key) {
  g_autofree char *digits = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
  return g_strdup_printf("%s/%s%.*s", folder, prefix, NAME_DIGITS, digits);
}

static gboolean has_form(const char *path, const char *prefix, size_t digits, const char *suffix) {
  const char *name = strrchr(path, '/') + 1;
  return g_str_has_prefix(name, prefix) &&
         strspn(name + strlen(prefix), "0123456789abcdef") == digits &&
         g_str_equal(name + strlen(prefix) + digits, suffix);
}

static gboolean starts_with(const char *path, const char *prefix) {
  return g_str_has_prefix(strrchr(path, '/') + 1, prefix);
}

static GPtrArray *list_paths(const char *folder) {
  GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GDir) entries =
      g_file_test(folder, G_FILE_TEST_IS_SYMLINK) ? NULL : g_dir_open(folder, 0, NULL);
  for (const char *name; entries != NULL && (name = g_dir_read_name(entries)) != NULL;)
    g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
  return paths;
}

static gboolean fail_at(const char *path, GError **error) {
  oz_fail_errno(error, errno);
  oz_error_name_file(error, path);
  return FALSE;
}

static gboolean write_private(const char *path, const char *text, GError **error) {
  return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0600, error);
}

/* Whoever makes, holds or removes a folder has this lock, and only for a moment. */
static CacheLock *lock_cache(GError **error) {
  g_autofree char *root = oz_pacs_cache_get_folder();
  g_autofree char *path = g_build_filename(root, "lock", NULL);
  g_autofree char *version_path = g_build_filename(root, "version", NULL);
  if (!oz_folder_make(root, OZ_FOLDER_PRIVATE, error))
    return NULL;
  g_autoptr(CacheLock) lock = oz_permissions_make_private(root) ? oz_file_lock_wait(path) : NULL;
  g_autofree char *version = NULL;
  if (lock == NULL) {
    fail_at(root, error);
  } else if (!g_file_get_contents(version_path, &version, NULL, NULL) || *version == '\0') {
    return write_private(version_path, VERSION, error) ? g_steal_pointer(&lock) : NULL;
  } else if (!g_str_equal(version, VERSION)) {
    oz_fail(error, OZ_ERROR_UNSUPPORTED, _("A newer version of Organza made this cache"));
    oz_error_name_file(error, root);
  } else {
    return g_steal_pointer(&lock);
  }
  return NULL;
}

/* The folder of the study that a path lies in, or NULL. */
static char *find_study(const char *path) {
  g_autofree char *named_root = oz_pacs_cache_get_folder();
  g_autofree char *root = oz_path_resolve(named_root);
  g_autofree char *resolved = path != NULL ? oz_path_resolve(path) : NULL;
  if (root == NULL || resolved == NULL || !g_str_has_prefix(resolved, root) ||
      !g_str_has_prefix(resolved + strlen(root), "/" STUDY))
    return NULL;
  return g_strndup(resolved, strlen(root) + 1 + strcspn(resolved + strlen(root) + 1, "/"));
}

/* Holding and keeping */

/* Making and removing the file also dates the folder, and so tells when it was last used. */
static OzPacsHold *hold_folder(const char *folder, GError **error) {
  g_autofree char *path = g_build_filename(folder, HELD "XXXXXX", NULL);
  OzFile *file = oz_file_lock_create(path);
  if (file == NULL) {
    fail_at(folder, error);
    return NULL;
  }
  OzPacsHold *hold = g_new(OzPacsHold, 1);
  *hold = (OzPacsHold){g_strdup(folder), g_steal_pointer(&path), file, FALSE};
  return hold;
}

OzPacsHold *oz_pacs_cache_hold(const char *path) {
  g_autofree char *study = find_study(path);
  g_autoptr(CacheLock) lock = study != NULL ? lock_cache(NULL) : NULL;
  return lock != NULL ? hold_folder(study, NULL) : NULL;
}

OzPacsHold *oz_pacs_cache_hold_study(const char *key, GError **error) {
  g_autofree char *root = oz_pacs_cache_get_folder();
  g_autofree char *folder = name_in(root, STUDY, key);
  g_autoptr(CacheLock) lock = lock_cache(error);
  return lock != NULL && oz_folder_make(folder, OZ_FOLDER_PRIVATE, error)
             ? hold_folder(folder, error)
             : NULL;
}

static char *name_transfer_folder(void) {
  g_autofree char *root = oz_pacs_cache_get_folder();
  g_autofree char *id = g_uuid_string_random();
  return name_in(root, TRANSFER, id);
}

OzPacsHold *oz_pacs_cache_make_transfer_folder(GError **error) {
  g_autofree char *folder = name_transfer_folder();
  g_autoptr(CacheLock) lock = lock_cache(error);
  OzPacsHold *hold = lock != NULL && oz_folder_make(folder, OZ_FOLDER_PRIVATE, error)
                         ? hold_folder(folder, error)
                         : NULL;
  if (hold != NULL)
    hold->is_transfer = TRUE;
  return hold;
}

const char *oz_pacs_hold_get_folder(const OzPacsHold *hold) {
  return hold->folder;
}

void oz_pacs_hold_release(OzPacsHold *hold) {
  /* A helper that has just been killed can have made one more file during the first pass. */
  for (int pass = 0; hold->is_transfer && pass < 2; pass++)
    oz_folder_remove(hold->folder);
  g_unlink(hold->path);
  oz_file_lock_release(hold->file);
  g_free(hold->folder);
  g_free(hold->path);
  g_free(hold);
}

gboolean oz_pacs_cache_keep(const char *scan_path, const char *review_path, GError **error) {
  g_autofree char *study = find_study(scan_path);
  if (study == NULL)
    return TRUE;
  g_autofree char *review = g_canonicalize_filename(review_path, NULL);
  g_autofree char *path = name_in(study, KEPT, review);
  g_autoptr(CacheLock) lock = lock_cache(error);
  return lock != NULL && write_private(path, review, error);
}

/* A review whose very folder is missing may be on a disk that is not there just now. */
static gboolean is_review_there(const char *record) {
  g_autofree char *review = NULL;
  if (!g_file_get_contents(record, &review, NULL, NULL))
    return TRUE;
  g_autofree char *folder = g_path_get_dirname(review);
  return oz_path_is_taken(review) || !g_file_test(folder, G_FILE_TEST_IS_DIR);
}

static gboolean is_held_or_kept(const char *folder) {
  g_autoptr(GPtrArray) paths = list_paths(folder);
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    g_autoptr(CacheLock) free_lock = starts_with(path, HELD) ? oz_file_lock_try(path) : NULL;
    if ((starts_with(path, HELD) && free_lock == NULL) ||
        (starts_with(path, KEPT) && is_review_there(path)))
      return TRUE;
  }
  return FALSE;
}

/* Contents */

typedef struct {
  guint n_files;
  guint64 bytes;
  gboolean has_users_files;
} Contents;

static gboolean is_retrieved(const char *path) {
  return has_form(path, "", FILE_DIGITS, ".dcm");
}

static gboolean is_record(const char *path) {
  return starts_with(path, HELD) || starts_with(path, KEPT) || starts_with(path, WHOLE);
}

static void add_contents(Contents *contents, const char *folder) {
  g_autoptr(GPtrArray) paths = list_paths(folder);
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    if (is_retrieved(path)) {
      contents->n_files++;
      contents->bytes += oz_file_stamp_take(path).size;
    } else if (has_form(path, SERIES, NAME_DIGITS, "")) {
      add_contents(contents, path);
    } else if (!is_record(path)) {
      contents->has_users_files = TRUE;
    }
  }
}

static Contents read_contents(const char *folder) {
  Contents contents = {0};
  add_contents(&contents, folder);
  return contents;
}

guint64 oz_pacs_cache_measure(const char *folder) {
  return read_contents(folder).bytes;
}

/* Series */

char *oz_pacs_cache_get_series_folder(const OzPacsHold *study, const char *key) {
  return name_in(study->folder, SERIES, key);
}

/* Files are not synced, so a power cut can leave some of them short. */
static char *summarise(Contents contents) {
  return g_strdup_printf("%u %" G_GUINT64_FORMAT "\n", contents.n_files, contents.bytes);
}

gboolean oz_pacs_cache_has_series(const char *folder, guint n_files) {
  g_autofree char *path = g_build_filename(folder, WHOLE, NULL);
  const Contents contents = read_contents(folder);
  g_autofree char *recorded = NULL, *found = summarise(contents);
  return contents.n_files == n_files && g_file_get_contents(path, &recorded, NULL, NULL) &&
         g_str_equal(recorded, found);
}

/* Files that the user saved there stay, and so does the folder. Until the last step it has no
 * record of being whole. */
static gboolean update_series(const char *from, const char *folder, GError **error) {
  g_autoptr(GPtrArray) former = list_paths(folder), arrived = list_paths(from);
  for (guint i = 0; i < former->len; i++) {
    g_autofree char *successor = g_strconcat(from, strrchr(former->pdata[i], '/'), NULL);
    if (starts_with(former->pdata[i], WHOLE) ||
        (is_retrieved(former->pdata[i]) && !oz_path_is_taken(successor)))
      g_unlink(former->pdata[i]);
  }
  for (guint i = 0; i < arrived->len; i++) {
    g_autofree char *target = g_strconcat(folder, strrchr(arrived->pdata[i], '/'), NULL);
    if (is_retrieved(target) && g_rename(arrived->pdata[i], target) != 0)
      return fail_at(folder, error);
  }
  return TRUE;
}

gboolean oz_pacs_cache_install_series(const OzPacsHold *transfer, const char *folder,
                                      GError **error) {
  g_autofree char *summary = summarise(read_contents(transfer->folder));
  g_autofree char *record = g_build_filename(folder, WHOLE, NULL);
  g_autofree char *held = g_strconcat(folder, strrchr(transfer->path, '/'), NULL);
  g_autofree char *draft = g_build_filename(transfer->folder, "draft", NULL);
  g_unlink(draft);
  if (g_rename(transfer->folder, folder) == 0)
    g_unlink(held);
  else if (errno != ENOTEMPTY && errno != EEXIST)
    return fail_at(folder, error);
  else if (!update_series(transfer->folder, folder, error))
    return FALSE;
  /* Syncing it could wait for all the files, and one that is lost only has them fetched again. */
  return g_file_set_contents_full(record, summary, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

/* Trimming */

typedef struct {
  const char *folder;
  gint64 used;
  Contents contents;
  gboolean is_in_journal;
} Entry;

/* A journal names its files by URIs, in which a study's folder stands as it is. Looking for that
 * works for a journal that is damaged, newer or being written too. */
static void mark_journalled(GArray *entries) {
  g_autofree char *folder = oz_journal_get_folder();
  g_autoptr(GDir) journals = g_dir_open(folder, 0, NULL);
  for (const char *name; journals != NULL && (name = g_dir_read_name(journals)) != NULL;) {
    g_autofree char *path = g_build_filename(folder, name, NULL), *bytes = NULL;
    gsize size;
    if (!g_file_get_contents(path, &bytes, &size, NULL))
      continue;
    for (guint i = 0; i < entries->len; i++) {
      Entry *entry = &g_array_index(entries, Entry, i);
      const char *study = strrchr(entry->folder, '/') + 1;
      entry->is_in_journal |= oz_string_find_bytes(bytes, size, study, strlen(study)) != NULL;
    }
  }
}

/* A study leaves its place at once, so that nobody opens what is left of it. */
static gboolean remove_unless_held(const char *folder, gboolean *is_removed, GError **error) {
  g_autofree char *aside = name_transfer_folder();
  CacheLock *lock = lock_cache(error);
  if (lock == NULL)
    return FALSE;
  *is_removed = !is_held_or_kept(folder);
  const gboolean succeeded =
      !*is_removed || g_rename(folder, aside) == 0 || errno == ENOENT || fail_at(folder, error);
  oz_file_lock_release(lock);
  oz_folder_remove(aside);
  return succeeded;
}

static int compare_oldest_first(gconstpointer a, gconstpointer b) {
  const Entry *first = a, *second = b;
  return (first->used > second->used) - (first->used < second->used);
}

gboolean oz_pacs_cache_trim(guint64 limit, OzPacsCacheUsage *usage, GError **error) {
  g_autofree char *named_root = oz_pacs_cache_get_folder();
  g_autofree char *root = oz_path_resolve(named_root);
  g_autoptr(GPtrArray) paths = root != NULL ? list_paths(root) : g_ptr_array_new();
  g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  OzPacsCacheUsage left = {0};
  gboolean is_removed;
  for (guint i = 0; i < paths->len; i++) {
    const char *path = paths->pdata[i];
    if (has_form(path, TRANSFER, NAME_DIGITS, "") && !remove_unless_held(path, &is_removed, error))
      return FALSE;
    if (!has_form(path, STUDY, NAME_DIGITS, ""))
      continue;
    const Entry entry = {path, oz_file_stamp_take(path).modified, read_contents(path), FALSE};
    left.bytes += entry.contents.bytes;
    g_array_append_val(entries, entry);
  }
  mark_journalled(entries);
  g_array_sort(entries, compare_oldest_first);
  for (guint i = 0; i < entries->len; i++) {
    const Entry *entry = &g_array_index(entries, Entry, i);
    const gboolean is_needed =
        entry->is_in_journal || entry->contents.has_users_files || is_held_or_kept(entry->folder);
    is_removed = FALSE;
    if (!is_needed && (left.bytes > limit || entry->contents.n_files == 0) &&
        !remove_unless_held(entry->folder, &is_removed, error))
      return FALSE;
    left.bytes -= is_removed ? entry->contents.bytes : 0;
    left.n_studies += !is_removed;
    left.n_needed += is_needed;
  }
  if (usage != NULL)
    *usage = left;
  return TRUE;
}

char *oz_pacs_cache_describe(const OzPacsCacheUsage *usage, guint64 limit) {
  g_autofree char *used = g_format_size(usage->bytes), *allowed = g_format_size(limit);
  GString *text = g_string_new(NULL);
  g_string_printf(
      text, ngettext("%u study takes %s of %s.", "%u studies take %s of %s.", usage->n_studies),
      usage->n_studies, used, allowed);
  if (usage->n_needed > 0)
    g_string_append_printf(g_string_append_c(text, ' '),
                           ngettext("%u is kept, since it is open or your work needs it.",
                                    "%u are kept, since they are open or your work needs them.",
                                    usage->n_needed),
                           usage->n_needed);
  return g_string_free(text, FALSE);
}
