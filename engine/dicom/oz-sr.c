#include "config.h"

#include "engine/dicom/oz-sr.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/dicom/oz-dicom-file.h"
#include "engine/dicom/oz-encoder.h"
#include "engine/dicom/oz-object.h"
#include "engine/dicom/oz-segment-item.h"

#define DCM(value, meaning) ((OzConcept){value, "DCM", meaning})
#define SCT(value, meaning) ((OzConcept){value, "SCT", meaning})

#define COMPREHENSIVE_3D_CLASS OZ_STORAGE "88.34"
#define DEVICE_UID "2.25.145286093719302648837150482216593740871"
#define CONTAINS "CONTAINS"
#define CONTEXT "HAS OBS CONTEXT"
#define MODIFIER "HAS CONCEPT MOD"

static const OzObjectKind kind = {
    OZ_STORAGE "88.33", "SR", "Measurements", 902, .date = OZ_TAG_CONTENT_DATE,
    OZ_TAG_CONTENT_TIME};

struct _OzSr {
  const OzImage *image;
  OzObject *object;
  GPtrArray *seg_files; /* the one OzDicomFile, or NULL */
  GHashTable *segments; /* its OzDataset for each label */
  gboolean has_groups, has_3d_places;
};

/* The tree */

static void begin_node(OzSr *self, const char *relationship, const char *type, OzConcept name) {
  oz_object_begin_item(self->object, OZ_TAG_CONTENT);
  oz_object_put(self->object, OZ_TAG_RELATIONSHIP, relationship);
  oz_object_put(self->object, OZ_TAG_VALUE_TYPE, type);
  oz_object_add_concept(self->object, OZ_TAG_CONCEPT_NAME, name);
}

static void end_node(OzSr *self) {
  oz_object_end_item(self->object);
}

static void begin_code(OzSr *self, const char *relationship, OzConcept name, OzConcept value) {
  begin_node(self, relationship, "CODE", name);
  oz_object_add_concept(self->object, OZ_TAG_CONCEPT_CODE, value);
}

static void add_code(OzSr *self, const char *relationship, OzConcept name, OzConcept value) {
  begin_code(self, relationship, name, value);
  end_node(self);
}

static void add_text(OzSr *self, const char *relationship, OzConcept name, const char *text) {
  g_autofree char *stripped = g_strstrip(g_strdup(text));
  begin_node(self, relationship, "TEXT", name);
  oz_object_put_text(self->object, OZ_TAG_TEXT_VALUE, *stripped != '\0' ? stripped : "-");
  end_node(self);
}

static void add_uid(OzSr *self, const char *relationship, OzConcept name, const char *uid) {
  begin_node(self, relationship, "UIDREF", name);
  oz_object_put(self->object, OZ_TAG_UID_VALUE, uid);
  end_node(self);
}

static void begin_container(OzSr *self, OzConcept name) {
  begin_node(self, CONTAINS, "CONTAINER", name);
  oz_object_put(self->object, OZ_TAG_CONTINUITY, "SEPARATE");
}

static void put_template(OzSr *self, const char *number) {
  oz_object_begin_item(self->object, OZ_TAG_TEMPLATE);
  oz_object_put(self->object, OZ_TAG_MAPPING_RESOURCE, "DCMR");
  oz_object_put(self->object, OZ_TAG_TEMPLATE_ID, number);
  oz_object_end_item(self->object);
}

/* The SEG */

static GPtrArray *read_seg_file(const char *path, GCancellable *cancellable, GError **error) {
  const OzDicomOptions options = {0};
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(&options, cancellable, error);
  g_autoptr(GPtrArray) files = decoders != NULL ? oz_dicom_read_file(decoders, path, error) : NULL;
  if (files == NULL)
    return NULL;
  const OzDicomFile *file = files->pdata[0];
  if (oz_dicom_file_is_seg(file) && *oz_dicom_file_instance(file) != '\0' &&
      *oz_dataset_text(file->dataset, OZ_TAG_SERIES_UID) != '\0' &&
      *oz_dataset_text(file->dataset, OZ_TAG_STUDY_UID) != '\0')
    return g_steal_pointer(&files);
  oz_fail(error, OZ_ERROR_MISMATCH,
          _("A structured report can refer only to a DICOM SEG that has its UIDs"));
  return NULL;
}

gboolean oz_sr_can_refer_to(const char *path) {
  const gboolean may_be_seg = g_file_test(path, G_FILE_TEST_IS_REGULAR) && oz_dicom_recognise(path);
  g_autoptr(GPtrArray) files = may_be_seg ? read_seg_file(path, NULL, NULL) : NULL;
  return files != NULL;
}

static gboolean read_seg(OzSr *self, const char *path, GCancellable *cancellable, GError **error) {
  if ((self->seg_files = read_seg_file(path, cancellable, error)) == NULL)
    return FALSE;
  const OzDicomFile *file = self->seg_files->pdata[0];
  OzDataset items = oz_dataset_items(file->dataset, OZ_TAG_SEGMENTS);
  for (OzDataset item; oz_dataset_next(&items, &item);) {
    g_autoptr(OzStructure) structure =
        oz_segment_item_read(item, oz_dataset_int(item, OZ_TAG_SEGMENT_NUMBER, 1));
    g_hash_table_insert(self->segments, GINT_TO_POINTER(structure->number),
                        g_memdup2(&item, sizeof item));
  }
  return TRUE;
}

static void begin_seg_reference(OzSr *self) {
  const OzDicomFile *file = self->seg_files->pdata[0];
  oz_object_begin_item(self->object, OZ_TAG_REFERENCED_SOPS);
  oz_object_put(self->object, OZ_TAG_REFERENCED_CLASS, oz_dicom_file_class(file));
  oz_object_put(self->object, OZ_TAG_REFERENCED_INSTANCE, oz_dicom_file_instance(file));
}

static void add_seg_evidence(OzSr *self, OzDataset seg) {
  oz_object_begin_item(self->object, OZ_TAG_REFERENCED_SERIES);
  oz_object_put(self->object, OZ_TAG_SERIES_UID, oz_dataset_text(seg, OZ_TAG_SERIES_UID));
  begin_seg_reference(self);
  oz_object_end_item(self->object);
  oz_object_end_item(self->object);
}

/* All that the report refers to, study by study. */
static void add_evidence(OzSr *self) {
  OzObject *object = self->object;
  const OzDataset seg = self->seg_files != NULL
                            ? ((OzDicomFile *)self->seg_files->pdata[0])->dataset
                            : (OzDataset){0};
  const char *seg_study = oz_dataset_text(seg, OZ_TAG_STUDY_UID);
  g_autoptr(GPtrArray) series = oz_object_list_source_series(object);
  oz_object_begin_item(object, OZ_TAG_EVIDENCE);
  oz_object_put_study(object, OZ_TAG_STUDY_UID);
  for (guint i = 0; i < series->len; i++) {
    oz_object_begin_item(object, OZ_TAG_REFERENCED_SERIES);
    oz_object_put_source_series(object, OZ_TAG_SERIES_UID, series->pdata[i]);
    oz_object_add_source_files(object, OZ_TAG_REFERENCED_SOPS, series->pdata[i]);
    oz_object_end_item(object);
  }
  if (seg.size > 0 && !oz_dataset_has_value(oz_dataset_view(self->image->dicom->attributes),
                                            OZ_TAG_STUDY_UID, seg_study)) {
    oz_object_end_item(object);
    oz_object_begin_item(object, OZ_TAG_EVIDENCE);
    oz_object_put(object, OZ_TAG_STUDY_UID, seg_study);
  }
  if (seg.size > 0)
    add_seg_evidence(self, seg);
  oz_object_end_item(object);
}

static gboolean read_concept(OzDataset parent, OzDicomTag sequence, OzConcept *concept) {
  const OzDataset item = oz_dataset_item(parent, sequence);
  *concept = (OzConcept){oz_dataset_text(item, OZ_TAG_CODE_VALUE),
                         oz_dataset_text(item, OZ_TAG_CODING_SCHEME),
                         oz_dataset_text(item, OZ_TAG_CODE_MEANING)};
  return *concept->value != '\0' && *concept->scheme != '\0' && *concept->meaning != '\0';
}

static void describe_segment(OzSr *self, OzDataset segment) {
  OzConcept category, type, side;
  if (read_concept(segment, OZ_TAG_CATEGORY_CODE, &category))
    add_code(self, CONTAINS, SCT("276214006", "Finding category"), category);
  const gboolean has_type = read_concept(segment, OZ_TAG_TYPE_CODE, &type);
  if (has_type)
    add_code(self, CONTAINS, DCM("121071", "Finding"), type);

  begin_node(self, CONTAINS, "IMAGE", DCM("121191", "Referenced Segment"));
  begin_seg_reference(self);
  oz_object_put(self->object, OZ_TAG_REFERENCED_SEGMENT,
                oz_dataset_text(segment, OZ_TAG_SEGMENT_NUMBER));
  oz_object_end_item(self->object);
  end_node(self);
  begin_node(self, CONTAINS, "UIDREF", DCM("121232", "Source series for segmentation"));
  oz_object_put_source_series(self->object, OZ_TAG_UID_VALUE,
                              &g_array_index(self->image->dicom->slices, OzSourceSlice, 0));
  end_node(self);

  /* Only a site can have a side. */
  if (has_type &&
      read_concept(oz_dataset_item(segment, OZ_TAG_TYPE_CODE), OZ_TAG_MODIFIER_CODE, &side)) {
    begin_code(self, MODIFIER, SCT("363698007", "Finding Site"), type);
    add_code(self, MODIFIER, SCT("272741003", "Laterality"), side);
    end_node(self);
  }
}

/* Groups */

void oz_sr_begin_group(OzSr *self, const char *name, guint16 label) {
  const OzDataset *segment = g_hash_table_lookup(self->segments, GINT_TO_POINTER(label));
  g_autofree char *uid = oz_uid_new();
  if (!self->has_groups)
    begin_container(self, DCM("126010", "Imaging Measurements"));
  self->has_groups = TRUE;
  begin_container(self, DCM("125007", "Measurement Group"));
  put_template(self, label != 0 && segment != NULL ? "1411" : "1501");
  add_text(self, CONTEXT, DCM("112039", "Tracking Identifier"), name);
  add_uid(self, CONTEXT, DCM("112040", "Tracking Unique Identifier"), uid);
  if (label != 0 && segment != NULL)
    describe_segment(self, *segment);
}

void oz_sr_end_group(OzSr *self) {
  end_node(self);
}

void oz_sr_add_remark(OzSr *self, const char *text) {
  add_text(self, CONTAINS, DCM("121106", "Comment"), text);
}

/* Places */

/* The source slice that holds all of it, and its points there, where a pixel's centre is at 0.5. */
static const OzSourceSlice *find_slice(const OzImage *image, const OzSrPlace *place, double *xy) {
  const OzLocator locator = oz_locator_for(&image->grid);
  const double depth = round(oz_locate(&locator, 2, place->points[0]));
  const OzSourceSlice *slice = depth >= 0 && depth < image->grid.size[2]
                                   ? oz_image_find_source_slice(image, place->frame, (int)depth)
                                   : NULL;
  for (int i = 0; slice != NULL && i < place->n_points; i++) {
    if (fabs(oz_locate(&locator, 2, place->points[i]) - depth) > OZ_SAME_PLACE)
      return NULL;
    for (int axis = 0; axis < 2; axis++, xy++) {
      *xy = oz_locate(&locator, axis, place->points[i]) - slice->voxel[axis] + 0.5;
      if (*xy < 0 || *xy > image->grid.size[axis])
        return NULL;
    }
  }
  return slice;
}

/* More viewers can show a place on a slice than one in space. */
static void add_place(OzSr *self, const char *relationship, OzConcept name,
                      const OzSrPlace *place) {
  double numbers[4 * 3];
  const OzSourceSlice *slice = find_slice(self->image, place, numbers);
  begin_node(self, relationship, slice != NULL ? "SCOORD" : "SCOORD3D", name);
  oz_object_put(self->object, OZ_TAG_GRAPHIC_TYPE,
                place->is_ellipse      ? "ELLIPSE"
                : place->n_points == 1 ? "POINT"
                                       : "POLYLINE");
  if (slice != NULL) {
    begin_node(self, "SELECTED FROM", "IMAGE", DCM("111040", "Original Source"));
    oz_object_add_source(self->object, OZ_TAG_REFERENCED_SOPS, slice, TRUE);
    end_node(self);
  } else {
    for (size_t i = 0; i < (size_t)place->n_points; i++)
      memcpy(numbers + 3 * i,
             (double[]){-place->points[i].x, -place->points[i].y, place->points[i].z},
             sizeof(double[3]));
    oz_object_put_frame_of_reference(self->object, OZ_TAG_ROI_FRAME_OF_REFERENCE);
    self->has_3d_places = TRUE;
  }
  oz_object_put_numbers(self->object, OZ_TAG_GRAPHIC_DATA, numbers,
                        (size_t)place->n_points * (slice != NULL ? 2 : 3));
  end_node(self);
}

void oz_sr_add_place(OzSr *self, const OzSrPlace *place) {
  add_place(self, CONTAINS, SCT("260753009", "Source"), place);
}

/* Figures */

typedef struct {
  OzConcept name, unit, modifier;
} Meaning;

static Meaning find_meaning(const OzImage *image, OzSrQuantity quantity) {
  const OzConcept ml = {"ml", "UCUM", "milliliter"}, mm = {"mm", "UCUM", "millimeter"};
  const OzConcept none = {"1", "UCUM", "no units"}, plain = {0};
  const OzConcept statistic =
      quantity == OZ_SR_MEAN ? SCT("373098007", "Mean") : SCT("386136009", "Standard Deviation");
  if ((quantity == OZ_SR_MEAN || quantity == OZ_SR_DEVIATION) &&
      g_strcmp0(image->modality, "CT") == 0)
    return (Meaning){DCM("112031", "Attenuation Coefficient"),
                     {"[hnsf'U]", "UCUM", "Hounsfield unit"},
                     statistic};
  const Meaning meanings[] = {
      [OZ_SR_VOLUME] = {SCT("118565006", "Volume"), ml, plain},
      [OZ_SR_LENGTH] = {SCT("410668003", "Length"), mm, plain},
      [OZ_SR_LONG_AXIS] = {SCT("103339001", "Long axis"), mm, plain},
      [OZ_SR_SHORT_AXIS] = {SCT("103340004", "Short axis"), mm, plain},
      [OZ_SR_AREA] = {SCT("42798000", "Area"), {"mm2", "UCUM", "square millimeter"}, plain},
      [OZ_SR_ANGLE] = {SCT("1483009", "Angle"), {"deg", "UCUM", "degree"}, plain},
      [OZ_SR_MEAN] = {statistic, none, plain},
      [OZ_SR_DEVIATION] = {statistic, none, plain},
      [OZ_SR_DIASTOLIC_VOLUME] = {SCT("118565006", "Volume"), ml, SCT("416190007", "End diastole")},
      [OZ_SR_SYSTOLIC_VOLUME] = {SCT("118565006", "Volume"), ml, SCT("416430001", "End systole")},
      [OZ_SR_STROKE_VOLUME] = {SCT("90096001", "Stroke Volume"), ml, plain},
      [OZ_SR_EJECTION_FRACTION] = {SCT("70822001", "Cardiac ejection fraction"),
                                   {"%", "UCUM", "percent"},
                                   plain},
      [OZ_SR_MASS] = {{"18087-7", "LN", "Left Ventricle Mass"}, {"g", "UCUM", "gram"}, plain},
  };
  return meanings[quantity];
}

void oz_sr_add_figure(OzSr *self, OzSrQuantity quantity, double value, const OzSrPlace *place) {
  if (!isfinite(value))
    return;
  const Meaning meaning = find_meaning(self->image, quantity);
  const gboolean is_phase = quantity == OZ_SR_DIASTOLIC_VOLUME || quantity == OZ_SR_SYSTOLIC_VOLUME;
  begin_node(self, CONTAINS, "NUM", meaning.name);
  oz_object_begin_item(self->object, OZ_TAG_MEASURED_VALUE);
  oz_object_add_concept(self->object, OZ_TAG_UNITS_CODE, meaning.unit);
  oz_object_put_number(self->object, OZ_TAG_NUMERIC_VALUE, value);
  oz_object_end_item(self->object);
  if (meaning.modifier.value != NULL)
    add_code(self, MODIFIER,
             is_phase ? SCT("272518008", "Cardiac Cycle Point") : DCM("121401", "Derivation"),
             meaning.modifier);
  if (place != NULL)
    add_place(self, "INFERRED FROM", DCM("121112", "Source of Measurement"), place);
  end_node(self);
}

/* The whole */

static void start_document(OzSr *self) {
  OzObject *object = self->object;
  oz_object_put_empty_sequence(object, OZ_TAG_REFERENCED_STEPS);
  oz_object_put_empty_sequence(object, OZ_TAG_PERFORMED_CODES);
  oz_object_put(object, OZ_TAG_COMPLETION, "COMPLETE");
  oz_object_put(object, OZ_TAG_VERIFICATION, "UNVERIFIED");
  add_evidence(self);
  oz_object_put(object, OZ_TAG_VALUE_TYPE, "CONTAINER");
  oz_object_put(object, OZ_TAG_CONTINUITY, "SEPARATE");
  oz_object_add_concept(object, OZ_TAG_CONCEPT_NAME, DCM("126000", "Imaging Measurement Report"));
  put_template(self, "1500");
  add_code(self, MODIFIER, DCM("121049", "Language of Content Item and Descendants"),
           (OzConcept){"en", "RFC5646", "English"});
  add_code(self, CONTEXT, DCM("121005", "Observer Type"), DCM("121007", "Device"));
  add_uid(self, CONTEXT, DCM("121012", "Device Observer UID"), DEVICE_UID);
  add_text(self, CONTEXT, DCM("121013", "Device Observer Name"), OZ_SEG_MAKER " " OZ_VERSION);
  add_code(self, MODIFIER, DCM("121058", "Procedure reported"),
           SCT("363679005", "Imaging procedure"));
}

OzSr *oz_sr_new(const OzImage *image, const char *seg_path, GCancellable *cancellable,
                GError **error) {
  if (!oz_object_check_source(image, error))
    return NULL;
  g_autoptr(OzSr) self = g_new(OzSr, 1);
  *self = (OzSr){image, oz_object_new(image, &kind),
                 .segments = g_hash_table_new_full(NULL, NULL, NULL, g_free)};
  if (seg_path != NULL && !read_seg(self, seg_path, cancellable, error))
    return NULL;
  start_document(self);
  return g_steal_pointer(&self);
}

void oz_sr_free(OzSr *self) {
  oz_object_free(self->object);
  g_hash_table_unref(self->segments);
  g_clear_pointer(&self->seg_files, g_ptr_array_unref);
  g_free(self);
}

gboolean oz_sr_save(OzSr *self, const char *const *remarks, const char *path, GPtrArray *warnings,
                    GCancellable *cancellable, GError **error) {
  if (!self->has_groups)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Nothing has been segmented or measured"));
  end_node(self);
  begin_container(self, (OzConcept){"C0034375", "UMLS", "Qualitative Evaluations"});
  for (const char *const *remark = remarks; *remark != NULL; remark++)
    oz_sr_add_remark(self, *remark);
  end_node(self);
  if (self->has_3d_places)
    oz_object_put(self->object, OZ_TAG_CLASS_UID, COMPREHENSIVE_3D_CLASS);
  return oz_object_save(self->object, path, warnings, cancellable, error);
}
