#include "config.h"

#include "engine/dicom/oz-object.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-dcmtk-process.h"
#include "engine/dicom/oz-dicom-file.h"
#include "engine/dicom/oz-encoder.h"
#include "engine/dicom/oz-segment-item.h"
#include "engine/os/oz-atomic-file.h"

#define MOST_BYTES 1000000000

struct _OzObject {
  const OzImage *image;
  gboolean is_implicit, is_too_large;
  GByteArray *dataset;
  GArray *marks;         /* of each open sequence and its item */
  GHashTable *stand_ins; /* UIDs that we made up, by what they stand for */
};

gboolean oz_object_check_source(const OzImage *image, GError **error) {
  if (image == NULL || image->dicom == NULL)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("This DICOM object refers to its source series, so the image must be DICOM"));
  return image->oriented || oz_fail(error, OZ_ERROR_UNSUPPORTED,
                                    _("This DICOM object needs the image’s position and "
                                      "orientation, which its files do not give"));
}

gboolean oz_object_recognise(const char *path) {
  const OzDicomOptions options = {0};
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(&options, NULL, NULL);
  g_autoptr(GPtrArray) files = decoders != NULL ? oz_dicom_read_file(decoders, path, NULL) : NULL;
  return files != NULL && oz_dataset_has_value(((OzDicomFile *)files->pdata[0])->dataset,
                                               OZ_TAG_MANUFACTURER, OZ_SEG_MAKER);
}

/* Values */

void oz_object_put_bytes(OzObject *self, OzDicomTag tag, const void *data, size_t size) {
  self->is_too_large |= self->dataset->len + size > MOST_BYTES;
  if (self->is_too_large)
    return;
  const guint mark = oz_dataset_begin(self->dataset, tag);
  g_byte_array_append(self->dataset, data, size);
  oz_dataset_end(self->dataset, mark);
}

void oz_object_put(OzObject *self, OzDicomTag tag, const char *value) {
  oz_object_put_bytes(self, tag, value, strlen(value) + 1);
}

/* The standard counts characters, but checkers and archives count bytes. */
void oz_object_put_text(OzObject *self, OzDicomTag tag, const char *text) {
  const char *vr = oz_tag_vr(tag);
  const gboolean is_long = g_str_equal(vr, "UT");
  const size_t most = is_long ? G_MAXINT : g_str_equal(vr, "SH") ? 16 : 64;
  g_autofree char *value = g_utf8_make_valid(text, -1);
  if (strlen(value) > most)
    *g_utf8_find_prev_char(value, value + most + 1) = '\0';
  for (char *at = value; *at != '\0'; at++) {
    if (g_ascii_iscntrl(*at) && !(is_long && *at == '\n'))
      *at = ' ';
    else if (*at == '\\' && !is_long)
      *at = '/';
  }
  oz_object_put(self, tag, g_strstrip(value));
}

void oz_object_put_numbers(OzObject *self, OzDicomTag tag, const double *values, size_t count) {
  g_autoptr(GString) text = g_string_new(NULL);
  for (size_t i = 0; i < count; i++) {
    /* Nine digits, a sign and an exponent fit in 16 characters. Adding 0 turns -0 into 0. */
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, i > 0 ? "\\" : "");
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, "%.9g", values[i] + 0));
  }
  oz_object_put(self, tag, text->str);
}

void oz_object_put_number(OzObject *self, OzDicomTag tag, double value) {
  oz_object_put_numbers(self, tag, &value, 1);
}

/* Sequences */

void oz_object_begin_item(OzObject *self, OzDicomTag sequence) {
  const guint outer = oz_dataset_begin(self->dataset, sequence);
  g_array_append_vals(self->marks, (guint[]){outer, oz_dataset_begin(self->dataset, 0)}, 2);
}

void oz_object_end_item(OzObject *self) {
  for (guint i = self->marks->len - 2; i < self->marks->len; i++)
    oz_dataset_end(self->dataset, g_array_index(self->marks, guint, i));
  g_array_set_size(self->marks, self->marks->len - 2);
}

void oz_object_put_empty_sequence(OzObject *self, OzDicomTag sequence) {
  oz_object_put_bytes(self, sequence, "", 0);
}

void oz_object_add_concept(OzObject *self, OzDicomTag sequence, OzConcept concept) {
  oz_object_begin_item(self, sequence);
  oz_object_put_text(self, OZ_TAG_CODE_VALUE, concept.value);
  oz_object_put_text(self, OZ_TAG_CODING_SCHEME, concept.scheme);
  oz_object_put_text(self, OZ_TAG_CODE_MEANING, concept.meaning);
  oz_object_end_item(self);
}

/* The source */

static void put_uid(OzObject *self, OzDicomTag tag, const char *uid, gconstpointer owner) {
  const gboolean is_known = uid != NULL && *uid != '\0';
  if (!is_known && !g_hash_table_contains(self->stand_ins, owner))
    g_hash_table_insert(self->stand_ins, (gpointer)owner, oz_uid_new());
  oz_object_put(self, tag, is_known ? uid : g_hash_table_lookup(self->stand_ins, owner));
}

static const char *get_source_text(const OzObject *self, OzDicomTag tag) {
  return oz_dataset_text(oz_dataset_view(self->image->dicom->attributes), tag);
}

void oz_object_put_study(OzObject *self, OzDicomTag tag) {
  put_uid(self, tag, get_source_text(self, OZ_TAG_STUDY_UID), self->image->dicom);
}

void oz_object_put_frame_of_reference(OzObject *self, OzDicomTag tag) {
  put_uid(self, tag, self->image->frame_of_reference, self->image);
}

void oz_object_put_source_series(OzObject *self, OzDicomTag tag, const OzSourceSlice *slice) {
  put_uid(self, tag, slice->series_uid, self->image->dicom->slices);
}

/* Equal UIDs among the slices are one string. */
static gconstpointer identify_file(const OzSourceSlice *slice) {
  const gboolean is_shared = slice->frame_number > 0 || *slice->instance_uid != '\0';
  return is_shared ? (gconstpointer)slice->instance_uid : slice;
}

void oz_object_add_source(OzObject *self, OzDicomTag sequence, const OzSourceSlice *slice,
                          gboolean names_frame) {
  oz_object_begin_item(self, sequence);
  oz_object_put(self, OZ_TAG_REFERENCED_CLASS,
                *slice->class_uid != '\0' ? slice->class_uid : OZ_STORAGE "7");
  put_uid(self, OZ_TAG_REFERENCED_INSTANCE, slice->instance_uid, identify_file(slice));
  if (names_frame && slice->frame_number > 0)
    oz_object_put_number(self, OZ_TAG_REFERENCED_FRAME, slice->frame_number);
  oz_object_end_item(self);
}

void oz_object_add_source_files(OzObject *self, OzDicomTag sequence, const OzSourceSlice *slice) {
  const GArray *slices = self->image->dicom->slices;
  g_autoptr(GHashTable) added = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < slices->len; i++) {
    const OzSourceSlice *other = &g_array_index(slices, OzSourceSlice, i);
    if (other->series_uid == slice->series_uid &&
        g_hash_table_add(added, (gpointer)identify_file(other)))
      oz_object_add_source(self, sequence, other, FALSE);
  }
}

GPtrArray *oz_object_list_source_series(const OzObject *self) {
  const GArray *slices = self->image->dicom->slices;
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  GPtrArray *firsts = g_ptr_array_new();
  for (guint i = 0; i < slices->len; i++) {
    OzSourceSlice *slice = &g_array_index(slices, OzSourceSlice, i);
    if (g_hash_table_add(seen, (gpointer)slice->series_uid))
      g_ptr_array_add(firsts, slice);
  }
  return firsts;
}

/* The whole */

static void put_patient_and_study(OzObject *self) {
  static const OzDicomTag required[] = {
      OZ_TAG_PATIENT_NAME, OZ_TAG_PATIENT_ID,       OZ_TAG_PATIENT_BIRTH_DATE,
      OZ_TAG_PATIENT_SEX,  OZ_TAG_STUDY_DATE,       OZ_TAG_STUDY_TIME,
      OZ_TAG_STUDY_ID,     OZ_TAG_ACCESSION_NUMBER, OZ_TAG_REFERRING_PHYSICIAN};
  static const OzDicomTag optional[] = {OZ_TAG_ISSUER_OF_PATIENT_ID, OZ_TAG_STUDY_DESCRIPTION};
  /* A name can be longer, since it has room for three scripts. */
  for (size_t i = 0; i < G_N_ELEMENTS(required); i++) {
    if (g_str_equal(oz_tag_vr(required[i]), "PN"))
      oz_object_put(self, required[i], get_source_text(self, required[i]));
    else
      oz_object_put_text(self, required[i], get_source_text(self, required[i]));
  }
  for (size_t i = 0; i < G_N_ELEMENTS(optional); i++)
    if (*get_source_text(self, optional[i]) != '\0')
      oz_object_put_text(self, optional[i], get_source_text(self, optional[i]));
  oz_object_put_study(self, OZ_TAG_STUDY_UID);
}

static void put_series_and_instance(OzObject *self, const OzObjectKind *kind) {
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *date = g_date_time_format(now, "%Y%m%d");
  g_autofree char *time = g_date_time_format(now, "%H%M%S");
  g_autofree char *series_uid = oz_uid_new(), *instance_uid = oz_uid_new();
  oz_object_put(self, OZ_TAG_CHARACTER_SET, "ISO_IR 192");
  oz_object_put(self, OZ_TAG_CLASS_UID, kind->class_uid);
  oz_object_put(self, OZ_TAG_INSTANCE_UID, instance_uid);
  oz_object_put_number(self, OZ_TAG_INSTANCE_NUMBER, 1);
  oz_object_put(self, OZ_TAG_INSTANCE_CREATION_DATE, date);
  oz_object_put(self, OZ_TAG_INSTANCE_CREATION_TIME, time);
  oz_object_put(self, kind->date, date);
  oz_object_put(self, kind->time, time);
  oz_object_put(self, OZ_TAG_SERIES_UID, series_uid);
  oz_object_put_number(self, OZ_TAG_SERIES_NUMBER, kind->series_number);
  oz_object_put(self, OZ_TAG_MODALITY, kind->modality);
  oz_object_put(self, OZ_TAG_SERIES_DESCRIPTION, kind->description);
  oz_object_put(self, OZ_TAG_MANUFACTURER, OZ_SEG_MAKER);
  oz_object_put(self, OZ_TAG_MODEL_NAME, OZ_SEG_MAKER);
  oz_object_put(self, OZ_TAG_SOFTWARE_VERSIONS, OZ_VERSION);
}

OzObject *oz_object_new(const OzImage *image, const OzObjectKind *kind) {
  OzObject *self = g_new(OzObject, 1);
  *self = (OzObject){image, kind->is_implicit, .dataset = g_byte_array_new(),
                     .marks = g_array_new(FALSE, FALSE, sizeof(guint)),
                     .stand_ins = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  put_patient_and_study(self);
  put_series_and_instance(self, kind);
  return self;
}

void oz_object_free(OzObject *self) {
  g_byte_array_unref(self->dataset);
  g_array_unref(self->marks);
  g_hash_table_unref(self->stand_ins);
  g_free(self);
}

static gboolean copy_parts(OzHelperProcess *helper, OzAtomicFile *file, GCancellable *cancellable,
                           GError **error) {
  for (guint32 size; oz_dcmtk_process_receive(helper, &size, sizeof size, cancellable, error);) {
    if (size == 0)
      return TRUE;
    g_autofree void *part = g_malloc(size);
    if (!oz_dcmtk_process_receive(helper, part, size, cancellable, error) ||
        !oz_atomic_file_write(file, part, size, error))
      break;
  }
  return FALSE;
}

gboolean oz_object_save(const OzObject *self, const char *path, GPtrArray *warnings,
                        GCancellable *cancellable, GError **error) {
  if (self->is_too_large)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This DICOM object would take more than 1 GB"));
  g_autoptr(OzAtomicFile) file = oz_atomic_file_new(path, cancellable, error);
  if (file == NULL)
    return FALSE;
  g_autoptr(OzHelperProcess) helper = oz_dcmtk_process_start(
      self->is_implicit ? OZ_DCMTK_ENCODE_IMPLICIT : OZ_DCMTK_ENCODE_EXPLICIT, self->dataset,
      cancellable, error);
  if (helper == NULL || !copy_parts(helper, file, cancellable, error))
    return FALSE;
  if (g_hash_table_size(self->stand_ins) > 0)
    oz_warn(warnings, _("The scan’s files lack some of their UIDs, so new ones stand in for them; "
                        "an archive may not link this file to its series"));
  return oz_atomic_file_commit(file, error);
}
