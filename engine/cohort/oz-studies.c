/* Telling a folder's DICOM files apart, without having each one parsed. */

#include "engine/cohort/oz-cohort-private.h"
#include "engine/dicom/oz-dicom-file.h"
#include "engine/os/oz-file.h"
#include "engine/os/oz-string.h"

/* Bytes within which a file names its class, and nearly always its study. */
#define CLASS_WITHIN 1024
#define STUDY_WITHIN 16384

static const char *find_text(const char *start, size_t length, const char *text) {
  return oz_string_find_bytes(start, length, text, strlen(text));
}

gboolean oz_study_file_is_mask(const char *path) {
  char start[CLASS_WITHIN];
  const size_t length = oz_file_read_start(path, start, sizeof start);
  return (find_text(start, length, OZ_STORAGE "66.") != NULL ||
          find_text(start, length, OZ_STORAGE "481.3") != NULL) &&
         oz_dicom_is_mask(path);
}

void oz_study_free(OzStudy *self) {
  g_free(self->uid);
  g_free(self->patient);
  oz_patient_unref(self->identity);
  g_free(self->key);
  g_ptr_array_unref(self->files);
  g_free(self);
}

OzStudy *oz_study_read(OzDecoderPool *decoders, const char *path) {
  g_autoptr(GPtrArray) files = oz_dicom_read_file(decoders, path, NULL);
  if (files == NULL)
    return NULL;
  const OzDataset dataset = ((const OzDicomFile *)files->pdata[0])->dataset;
  OzStudy *self = g_new(OzStudy, 1);
  *self = (OzStudy){.uid = g_strdup(oz_dataset_text(dataset, OZ_TAG_STUDY_UID)),
                    .patient = g_strdup(oz_dataset_text(dataset, OZ_TAG_PATIENT_ID)),
                    .files = g_ptr_array_new_with_free_func(g_free)};
  self->identity = oz_patient_new(oz_dataset_text(dataset, OZ_TAG_PATIENT_NAME), self->patient);
  g_autofree char *both = g_strjoin("\\", self->uid, self->patient, NULL);
  self->key = g_compute_checksum_for_string(G_CHECKSUM_SHA256, both, -1);
  if (*oz_dataset_text(dataset, OZ_TAG_PIXEL_DATA) != '\0')
    self->n_images = CLAMP(oz_dataset_int(dataset, OZ_TAG_FRAMES, 1), 1, 2);
  return self;
}

/* A text that goes on with a letter, digit or dot is another one. */
static gboolean has_value(const char *start, size_t length, const char *text) {
  const char *found = find_text(start, length - 1, text);
  return *text == '\0' ||
         (found != NULL && !g_ascii_isalnum(found[strlen(text)]) && found[strlen(text)] != '.');
}

/* As anonymisers leave it: the tag (0020,000D) with no length, and with or without its VR. */
static gboolean has_empty_uid(const char *start, size_t length) {
  return oz_string_find_bytes(start, length, "\x20\0\x0d\0UI\0\0", 8) != NULL ||
         oz_string_find_bytes(start, length, "\x20\0\x0d\0\0\0\0\0", 8) != NULL;
}

static gboolean names_study(const char *path, const OzStudy *study) {
  char start[STUDY_WITHIN];
  const size_t length = oz_file_read_start(path, start, sizeof start);
  return length > 0 &&
         (*study->uid != '\0' ? has_value(start, length, study->uid)
                              : has_empty_uid(start, length)) &&
         has_value(start, length, study->patient);
}

/* Takes `found`. */
static OzStudy *enter(GPtrArray *studies, GHashTable *by_key, OzStudy *found) {
  OzStudy *known = g_hash_table_lookup(by_key, found->key);
  if (known == NULL) {
    g_hash_table_insert(by_key, found->key, found);
    g_ptr_array_add(studies, found);
    return found;
  }
  known->n_images = MIN(known->n_images + found->n_images, 2);
  oz_study_free(found);
  return known;
}

GPtrArray *oz_studies_gather(OzDecoderPool *decoders, const GPtrArray *paths,
                             GCancellable *cancellable) {
  GPtrArray *studies = g_ptr_array_new_with_free_func((GDestroyNotify)oz_study_free);
  g_autoptr(GHashTable) by_key = g_hash_table_new(g_str_hash, g_str_equal);
  g_autoptr(GPtrArray) damaged = g_ptr_array_new();
  OzStudy *last = NULL;
  for (guint i = 0; i < paths->len && !g_cancellable_is_cancelled(cancellable); i++) {
    char *path = paths->pdata[i];
    if (last == NULL || !oz_study_has_volume(last) || !names_study(path, last)) {
      OzStudy *found = oz_study_read(decoders, path);
      if (found == NULL) {
        g_ptr_array_add(damaged, path);
        continue;
      }
      last = enter(studies, by_key, found);
    }
    g_ptr_array_add(last->files, g_strdup(path));
  }
  for (guint i = 0; i < studies->len; i++) {
    OzStudy *study = studies->pdata[i];
    study->sample = study->files->pdata[study->files->len / 2];
    if (oz_study_has_volume(study))
      g_ptr_array_extend(study->files, damaged, (GCopyFunc)(GCallback)g_strdup, NULL);
  }
  return studies;
}
