#include "engine/cohort/oz-cohort-case-load.h"

#include <glib/gi18n-lib.h>

#include "engine/cohort/oz-cohort-numbering.h"
#include "engine/cohort/oz-correction-owner.h"
#include "engine/io/oz-io.h"
#include "engine/io/oz-label-table.h"
#include "engine/os/oz-path.h"
#include "engine/segment/oz-channel-source.h"
#include "engine/volume/oz-resample.h"

/* What was said of one file, such as which way it lies, does not hold for another of its name. */
static const char *get_own_answers(const OzCohortCase *self, const OzEntry *entry,
                                   OzFileKind kind) {
  if (entry == NULL || entry->answers[kind] == NULL)
    return NULL;
  OzFileChecksum now = entry->answered[kind];
  const gboolean is_same = oz_cohort_case_update_checksum(self, kind, &now, NULL, NULL) &&
                           now.content == entry->answered[kind].content;
  return is_same ? entry->answers[kind] : NULL;
}

char *oz_cohort_case_get_answers(const OzCohortCase *self, const OzWorklist *worklist,
                                 OzFileKind kind) {
  const char *shared = worklist->settings.answers[kind == OZ_FILE_TRUTH];
  const char *own = get_own_answers(self, oz_worklist_get_entry(worklist, self->id), kind);
  return shared != NULL && own != NULL ? g_strjoin(" ", shared, own, NULL)
                                       : g_strdup(own != NULL ? own : shared);
}

gboolean oz_cohort_case_update_checksum(const OzCohortCase *self, OzFileKind kind,
                                        OzFileChecksum *checksum, GCancellable *cancellable,
                                        GError **error) {
  const GPtrArray *files = self->files[kind];
  g_autoptr(GPtrArray) paths = g_ptr_array_new();
  for (guint i = 0; i < files->len; i++) {
    const OzCohortCaseFile *file = files->pdata[i];
    if (file->slices != NULL)
      g_ptr_array_extend(paths, file->slices, NULL, NULL);
    else
      g_ptr_array_add(paths, file->path);
  }
  return oz_cohort_case_check(self, kind, error) &&
         oz_file_checksum_update(checksum, (const char *const *)paths->pdata, paths->len,
                                 cancellable, error);
}

/* 0 for a file that cannot be read, which the run reports. A process reads each only once while it
 * does not change. */
static OzDigest digest_channel(const char *path) {
  static GMutex mutex;
  static GHashTable *known;
  g_autoptr(GMutexLocker) locker G_GNUC_UNUSED = g_mutex_locker_new(&mutex);
  if (known == NULL)
    known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  if (!g_hash_table_contains(known, path))
    g_hash_table_insert(known, g_strdup(path), g_new0(OzFileChecksum, 1));
  OzFileChecksum *checksum = g_hash_table_lookup(known, path);
  return oz_file_checksum_update(checksum, &path, 1, NULL, NULL) ? checksum->content : 0;
}

static OzDigest add_further_channels(OzDigest digest, const OzCohortCase *self, int count) {
  const char *first = oz_cohort_case_get_path(self, OZ_FILE_SCAN);
  for (int i = 1; first != NULL && i <= MIN(count, OZ_MAX_CHANNELS); i++) {
    g_autofree char *path = oz_channel_source_find_numbered(first, i);
    digest = oz_digest_add_number(digest, path != NULL ? digest_channel(path) : 0);
  }
  return digest;
}

/* A new release alone is no reason to replace masks, because their acceptances would lapse. Raise
 * this to a release that must have every case segmented again. */
#define OLDEST_USABLE_MASKS "0.1.0"

OzDigest oz_cohort_case_digest_model_input(const OzCohortCase *self, const OzWorklist *worklist,
                                           OzFileChecksum scan) {
  g_autofree char *answers = oz_cohort_case_get_answers(self, worklist, OZ_FILE_SCAN);
  g_autofree char *series = oz_answers_get(answers, "series");
  OzDigest digest = oz_digest_add_number(oz_digest_add_text(0, OLDEST_USABLE_MASKS), scan.content);
  digest = add_further_channels(digest, self, worklist->settings.further_channels);
  /* By the other form, a model sees the scan mirrored. */
  if (oz_answers_have(answers, "use-qform"))
    digest = oz_digest_add_text(digest, "use-qform");
  if (oz_answers_have(answers, "use-sform"))
    digest = oz_digest_add_text(digest, "use-sform");
  return oz_digest_add_text(digest, series);
}

OzDigest oz_cohort_case_get_scan_id(const OzCohortCase *self, const OzWorklist *worklist,
                                    OzFileChecksum image) {
  const OzCohortCaseFile *file = self->files[oz_cohort_case_get_image_kind(self)]->pdata[0];
  g_autofree char *answers = oz_cohort_case_get_answers(self, worklist, OZ_FILE_SCAN);
  const gboolean has_series = file->slices != NULL || g_file_test(file->path, G_FILE_TEST_IS_DIR);
  g_autofree char *series = has_series ? oz_answers_get(answers, "series") : NULL;
  return oz_digest_add_text(oz_digest_add_number(0, image.content), series);
}

static gboolean look(const OzCohortCase *self, const OzWorklist *worklist, OzCaseOutputs *outputs,
                     GError **error) {
  const char *found = oz_cohort_case_get_path(self, OZ_FILE_MASK);
  if (!oz_case_outputs_load(outputs, worklist->folder, self->id, error))
    return FALSE;
  if (worklist->settings.model == 0 && found != NULL && outputs->changed != NULL &&
      oz_path_is_same_file(found, outputs->changed) &&
      !oz_case_outputs_is_used(worklist->folder, self->id))
    g_clear_pointer(&outputs->changed, g_free);
  return TRUE;
}

const char *oz_cohort_case_get_id_beside_mask(const OzCohortCase *self) {
  return self->original_id != NULL &&
                 strstr(oz_cohort_case_get_path(self, OZ_FILE_MASK), self->id) == NULL
             ? self->original_id
             : self->id;
}

gboolean oz_cohort_case_check_mask_owner(const OzCohortCase *self, OzDigest scan_id,
                                         GError **error) {
  const char *found = oz_cohort_case_get_path(self, OZ_FILE_MASK);
  return found == NULL || oz_cohort_case_get_image_kind(self) != OZ_FILE_SCAN ||
         oz_correction_owner_check(found, oz_cohort_case_get_id_beside_mask(self), scan_id, error);
}

gboolean oz_cohort_case_find_outputs(const OzCohortCase *self, const OzWorklist *worklist,
                                     OzDigest scan_id, OzCaseOutputs *outputs, GError **error) {
  const char *found =
      worklist->settings.model == 0 ? oz_cohort_case_get_path(self, OZ_FILE_MASK) : NULL;
  gboolean has_others = FALSE;
  if (!look(self, worklist, outputs, error))
    return FALSE;
  /* A file that is to be scored stays where it was found. */
  if (scan_id == 0 || (found != NULL && (oz_path_is_same_file(found, outputs->correction) ||
                                         (outputs->changed != NULL &&
                                          oz_path_is_same_file(found, outputs->changed)))))
    return scan_id == 0 || oz_cohort_case_check_mask_owner(self, scan_id, error);
  if (!oz_correction_owner_settle(outputs, worklist->folder, self->id, scan_id, &has_others,
                                  error) ||
      !look(self, worklist, outputs, error))
    return FALSE;
  outputs->has_set_aside = has_others;
  return TRUE;
}

OzImage *oz_cohort_case_open_scan(const OzCohortCase *self, const OzWorklist *worklist,
                                  GCancellable *cancellable, GError **error) {
  g_autofree char *answers = oz_cohort_case_get_answers(self, worklist, OZ_FILE_SCAN);
  if (!oz_cohort_case_check(self, OZ_FILE_SCAN, error))
    return NULL;
  const OzCohortCaseFile *file = self->files[OZ_FILE_SCAN]->pdata[0];
  const OzIoOptions options = {.answers = answers};
  if (file->slices == NULL)
    return oz_io_open_image(file->path, &options, cancellable, error);
  g_autofree char *folder = g_path_get_dirname(file->path);
  return oz_io_open_dicom_files(folder, file->slices, &options, cancellable, error);
}

OzImage *oz_cohort_case_open_image(const OzCohortCase *self, const OzWorklist *worklist,
                                   GCancellable *cancellable, GError **error) {
  return oz_cohort_case_get_image_kind(self) == OZ_FILE_SCAN
             ? oz_cohort_case_open_scan(self, worklist, cancellable, error)
             : oz_io_load_image(oz_cohort_case_get_path(self, OZ_FILE_TRUTH), cancellable, error);
}

static gboolean name_and_number(const OzCohortCase *self, const OzWorklist *worklist, OzRole role,
                                const OzCohortCaseFile *file, OzMask *mask, GError **error) {
  const char *table = worklist->settings.tables[role];
  if (table != NULL && !oz_label_table_name_masks(table, file->path, &mask, 1, error))
    return FALSE;
  if (oz_cohort_case_file_is_folder(file))
    oz_cohort_renumber(self, worklist, role, mask);
  return TRUE;
}

static OzMask *open_file(const OzCohortCaseFile *file, const char *given, const OzImage *image,
                         GCancellable *cancellable, GError **error) {
  if (file->frame >= image->n_frames) {
    oz_fail(error, OZ_ERROR_MISMATCH, _("It is named after frame %d, but the scan has only %d"),
            file->frame + 1, image->n_frames);
    oz_error_name_file(error, file->path);
    return NULL;
  }
  g_autofree char *answers = file->frame != OZ_EVERY_FRAME
                                 ? oz_answers_add_number(given, "frame", file->frame)
                                 : g_strdup(given);
  const OzIoOptions options = {.answers = answers};
  return file->slices != NULL
             ? oz_io_open_mask_files(file->path, file->slices, image, &options, cancellable, error)
             : oz_io_open_mask(file->path, image, &options, cancellable, error);
}

/* Moves that frame of `part` into `whole`, whose grid can be another. */
static gboolean add_frame(OzMask *whole, OzMask *part, int frame, GError **error) {
  g_autoptr(OzMask) moved = oz_resample_mask(part, &whole->grid, error);
  if (moved == NULL)
    return FALSE;
  for (guint i = 0; i < part->structures->len; i++) {
    const OzStructure *structure = part->structures->pdata[i];
    const OzStructure *known = oz_mask_find_structure(whole, structure->number);
    if (known != NULL && g_strcmp0(known->name, structure->name) != 0)
      return oz_fail(error, OZ_ERROR_MISMATCH,
                     _("Its label %d has another name than in the other frames"),
                     structure->number);
    oz_mask_set_structure(whole, oz_structure_copy(structure));
  }
  g_ptr_array_extend(whole->warnings, part->warnings, (GCopyFunc)(GCallback)g_strdup, NULL);
  oz_caveats_add_all(&whole->caveats, &part->caveats);
  whole->labels[frame] = g_steal_pointer(&moved->labels[frame]);
  whole->origin = MAX(whole->origin, part->origin);
  return TRUE;
}

OzMask *oz_cohort_case_open_mask(const OzCohortCase *self, const OzWorklist *worklist, OzRole role,
                                 const OzImage *image, GCancellable *cancellable, GError **error) {
  const GPtrArray *files = self->files[role];
  if (!oz_cohort_case_check(self, (OzFileKind)role, error))
    return NULL;
  g_autofree char *answers = oz_cohort_case_get_answers(self, worklist, (OzFileKind)role);
  g_autoptr(OzMask) whole = files->len > 1 ? oz_mask_new_for_image(image) : NULL;
  for (guint i = 0; i < files->len; i++) {
    const OzCohortCaseFile *file = files->pdata[i];
    g_autoptr(OzMask) part = open_file(file, answers, image, cancellable, error);
    if (part == NULL || !name_and_number(self, worklist, role, file, part, error))
      return NULL;
    if (whole == NULL)
      return g_steal_pointer(&part);
    if (!add_frame(whole, part, file->frame, error)) {
      oz_error_name_file(error, file->path);
      return NULL;
    }
  }
  return g_steal_pointer(&whole);
}

gboolean oz_cohort_case_open_pair(const OzCohortCase *self, const OzWorklist *worklist,
                                  OzMask *masks[OZ_N_ROLES], GCancellable *cancellable,
                                  GError **error) {
  if (!oz_cohort_case_check(self, OZ_FILE_MASK, error) ||
      !oz_cohort_case_check(self, OZ_FILE_TRUTH, error))
    return FALSE;
  if (((const OzCohortCaseFile *)self->files[OZ_FILE_MASK]->pdata[0])->frame != OZ_EVERY_FRAME)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("Its masks are of single frames, and need their scan"));
  g_autofree char *ours = oz_cohort_case_get_answers(self, worklist, OZ_FILE_MASK);
  g_autofree char *theirs = oz_cohort_case_get_answers(self, worklist, OZ_FILE_TRUTH);
  const char *const paths[] = {oz_cohort_case_get_path(self, OZ_FILE_MASK),
                               oz_cohort_case_get_path(self, OZ_FILE_TRUTH)};
  const OzIoOptions options[] = {{.answers = ours}, {.answers = theirs}};
  return oz_io_open_pair(paths, NULL, options, masks, cancellable, error) &&
         name_and_number(self, worklist, OZ_ROLE_MASK, self->files[OZ_FILE_MASK]->pdata[0],
                         masks[0], error) &&
         name_and_number(self, worklist, OZ_ROLE_TRUTH, self->files[OZ_FILE_TRUTH]->pdata[0],
                         masks[1], error);
}
