/* The attributes of a binary SEG, in order of tag. */
#include "config.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-encoder.h"
#include "engine/dicom/oz-seg-header.h"
#include "engine/dicom/oz-segment-item.h"
#include "engine/volume/oz-vec3.h"

#define SEG_CLASS OZ_STORAGE "66.4"
/* After the scanner's own. */
#define SERIES_NUMBER 900

typedef struct {
  const OzSegContents *contents;
  const OzImage *image;
  OzDataset source;
  GByteArray *out;
  GHashTable *stand_ins; /* UIDs that we made up, by what they stand for */
} Writer;

/* A SEG cannot do without the UIDs that some anonymisers remove. */
static const char *uid_or_stand_in(const Writer *writer, const char *uid, gconstpointer owner) {
  if (uid != NULL && *uid != '\0')
    return uid;
  if (!g_hash_table_contains(writer->stand_ins, owner))
    g_hash_table_insert(writer->stand_ins, (gpointer)owner, oz_uid_new());
  return g_hash_table_lookup(writer->stand_ins, owner);
}

static void repeat(const Writer *writer, OzDicomTag tag) {
  oz_encode_text(writer->out, tag, oz_dataset_text(writer->source, tag));
}

static void repeat_if_given(const Writer *writer, OzDicomTag tag) {
  if (*oz_dataset_text(writer->source, tag) != '\0')
    repeat(writer, tag);
}

static void write_reference(const Writer *writer, const OzSourceSlice *slice) {
  gconstpointer file = slice->frame_number > 0 ? (gconstpointer)slice->instance_uid : slice;
  oz_encode_text(writer->out, OZ_TAG_REFERENCED_CLASS,
                 *slice->class_uid != '\0' ? slice->class_uid : OZ_STORAGE "7");
  oz_encode_text(writer->out, OZ_TAG_REFERENCED_INSTANCE,
                 uid_or_stand_in(writer, slice->instance_uid, file));
}

/* Equal UIDs among the slices are one string. */
static void write_referenced_series(const Writer *writer) {
  const GArray *slices = writer->image->dicom->slices;
  g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
  g_autoptr(GHashTable) series_written = g_hash_table_new(NULL, NULL);
  oz_encode_begin_sequence(writer->out, OZ_TAG_REFERENCED_SERIES);
  for (guint i = 0; i < slices->len; i++) {
    const char *series = g_array_index(slices, OzSourceSlice, i).series_uid;
    if (!g_hash_table_add(series_written, (gpointer)series))
      continue;
    oz_encode_begin_item(writer->out);
    oz_encode_begin_sequence(writer->out, OZ_TAG_REFERENCED_INSTANCES);
    for (guint j = i; j < slices->len; j++) {
      const OzSourceSlice *slice = &g_array_index(slices, OzSourceSlice, j);
      gboolean is_known = slice->frame_number > 0 || *slice->instance_uid != '\0';
      if (slice->series_uid != series ||
          (!g_hash_table_add(written, (gpointer)slice->instance_uid) && is_known))
        continue;
      oz_encode_begin_item(writer->out);
      write_reference(writer, slice);
      oz_encode_end_item(writer->out);
    }
    oz_encode_end_sequence(writer->out);
    oz_encode_text(writer->out, OZ_TAG_SERIES_UID, uid_or_stand_in(writer, series, slices));
    oz_encode_end_item(writer->out);
  }
  oz_encode_end_sequence(writer->out);
}

static void write_identification(const Writer *writer, const char *instance_uid) {
  GByteArray *out = writer->out;
  g_autoptr(GDateTime) now = g_date_time_new_now_local();
  g_autofree char *date = g_date_time_format(now, "%Y%m%d");
  g_autofree char *time = g_date_time_format(now, "%H%M%S");
  oz_encode_text(out, OZ_TAG_CHARACTER_SET, "ISO_IR 192");
  oz_encode_text(out, OZ_TAG_IMAGE_TYPE, "DERIVED\\PRIMARY");
  oz_encode_text(out, OZ_TAG_CLASS_UID, SEG_CLASS);
  oz_encode_text(out, OZ_TAG_INSTANCE_UID, instance_uid);
  repeat(writer, OZ_TAG_STUDY_DATE);
  oz_encode_text(out, OZ_TAG_SERIES_DATE, date);
  oz_encode_text(out, OZ_TAG_CONTENT_DATE, date);
  repeat(writer, OZ_TAG_STUDY_TIME);
  oz_encode_text(out, OZ_TAG_SERIES_TIME, time);
  oz_encode_text(out, OZ_TAG_CONTENT_TIME, time);
  repeat(writer, OZ_TAG_ACCESSION_NUMBER);
  oz_encode_text(out, OZ_TAG_MODALITY, "SEG");
  oz_encode_text(out, OZ_TAG_MANUFACTURER, OZ_SEG_MAKER);
  repeat(writer, OZ_TAG_REFERRING_PHYSICIAN);
  repeat_if_given(writer, OZ_TAG_STUDY_DESCRIPTION);
  oz_encode_text(out, OZ_TAG_SERIES_DESCRIPTION, "Segmentation");
  oz_encode_text(out, OZ_TAG_MODEL_NAME, OZ_SEG_MAKER);
  write_referenced_series(writer);
  repeat(writer, OZ_TAG_PATIENT_NAME);
  repeat(writer, OZ_TAG_PATIENT_ID);
  repeat_if_given(writer, OZ_TAG_ISSUER_OF_PATIENT_ID);
  repeat(writer, OZ_TAG_PATIENT_BIRTH_DATE);
  repeat(writer, OZ_TAG_PATIENT_SEX);
  oz_encode_text(out, OZ_TAG_SERIAL_NUMBER, "0");
  oz_encode_text(out, OZ_TAG_SOFTWARE_VERSIONS, OZ_VERSION);
}

static void write_relations(const Writer *writer) {
  GByteArray *out = writer->out;
  g_autofree char *series_uid = oz_uid_new();
  oz_encode_text(
      out, OZ_TAG_STUDY_UID,
      uid_or_stand_in(writer, oz_dataset_text(writer->source, OZ_TAG_STUDY_UID), &writer->source));
  oz_encode_text(out, OZ_TAG_SERIES_UID, series_uid);
  repeat(writer, OZ_TAG_STUDY_ID);
  oz_encode_number(out, OZ_TAG_SERIES_NUMBER, SERIES_NUMBER);
  oz_encode_number(out, OZ_TAG_INSTANCE_NUMBER, 1);
  oz_encode_text(out, OZ_TAG_FRAME_OF_REFERENCE,
                 uid_or_stand_in(writer, writer->image->frame_of_reference, writer->image));
  repeat(writer, OZ_TAG_POSITION_REFERENCE);
}

static void write_dimension(GByteArray *out, const char *uid, OzDicomTag attribute,
                            OzDicomTag group) {
  oz_encode_begin_item(out);
  oz_encode_text(out, OZ_TAG_DIMENSION_UID, uid);
  oz_encode_number(out, OZ_TAG_DIMENSION_POINTER, attribute);
  oz_encode_number(out, OZ_TAG_GROUP_POINTER, group);
  oz_encode_end_item(out);
}

static void write_dimensions(const Writer *writer) {
  GByteArray *out = writer->out;
  g_autofree char *uid = oz_uid_new();
  oz_encode_begin_single(out, OZ_TAG_DIMENSION_ORGANIZATION);
  oz_encode_text(out, OZ_TAG_DIMENSION_UID, uid);
  oz_encode_end_single(out);
  oz_encode_begin_sequence(out, OZ_TAG_DIMENSIONS);
  write_dimension(out, uid, OZ_TAG_REFERENCED_SEGMENT, OZ_TAG_SEGMENT_IDENTIFICATION);
  if (writer->image->n_frames > 1)
    write_dimension(out, uid, OZ_TAG_TEMPORAL_INDEX, OZ_TAG_FRAME_CONTENT);
  write_dimension(out, uid, OZ_TAG_POSITION, OZ_TAG_PLANE_POSITION);
  oz_encode_end_sequence(out);
}

static void write_format(const Writer *writer) {
  GByteArray *out = writer->out;
  oz_encode_number(out, OZ_TAG_SAMPLES, 1);
  oz_encode_text(out, OZ_TAG_PHOTOMETRIC, "MONOCHROME2");
  oz_encode_number(out, OZ_TAG_FRAMES, writer->contents->frames->len);
  oz_encode_number(out, OZ_TAG_ROWS, writer->image->grid.size[1]);
  oz_encode_number(out, OZ_TAG_COLUMNS, writer->image->grid.size[0]);
  oz_encode_number(out, OZ_TAG_BITS_ALLOCATED, 1);
  oz_encode_number(out, OZ_TAG_BITS_STORED, 1);
  oz_encode_number(out, OZ_TAG_HIGH_BIT, 0);
  oz_encode_number(out, OZ_TAG_PIXEL_REPRESENTATION, 0);
  oz_encode_text(out, OZ_TAG_LOSSY,
                 oz_dataset_has_value(writer->source, OZ_TAG_LOSSY, "01") ? "01" : "00");
  repeat_if_given(writer, OZ_TAG_LOSSY_RATIO);
  repeat_if_given(writer, OZ_TAG_LOSSY_METHOD);
}

/* Those of all its masks, since a reader can divide the segments among masks otherwise. */
static void write_caveats(const Writer *writer) {
  const GArray *segments = writer->contents->segments;
  g_auto(OzCaveats) caveats = {0};
  for (guint i = 0; i < segments->len; i++)
    oz_caveats_add_all(&caveats, &g_array_index(segments, OzSegSegment, i).mask->caveats);
  g_autoptr(JsonObject) object = json_object_new();
  oz_caveats_write(&caveats, object);
  g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), object);
  g_autofree char *text = json_to_string(node, FALSE);
  oz_encode_text(writer->out, OZ_TAG_PRIVATE_CAVEATS, text);
}

static void write_segments(const Writer *writer) {
  GByteArray *out = writer->out;
  oz_encode_text(out, OZ_TAG_SEGMENTATION_TYPE, "BINARY");
  oz_encode_begin_sequence(out, OZ_TAG_SEGMENTS);
  for (guint i = 0; i < writer->contents->segments->len; i++) {
    const OzSegSegment *segment = &g_array_index(writer->contents->segments, OzSegSegment, i);
    oz_encode_begin_item(out);
    oz_segment_item_write(out, segment->mask, segment->structure, (int)i + 1);
    oz_encode_end_item(out);
  }
  oz_encode_end_sequence(out);
  oz_encode_text(out, OZ_TAG_SEGMENTS_OVERLAP, writer->contents->may_overlap ? "UNDEFINED" : "NO");
  oz_encode_text(out, OZ_TAG_PRIVATE_CREATOR, OZ_SEG_PRIVATE);
  if (writer->image->n_frames > 1)
    oz_encode_number(out, OZ_TAG_PRIVATE_FRAMES, writer->image->n_frames);
  write_caveats(writer);
  oz_encode_text(out, OZ_TAG_CONTENT_LABEL, "SEGMENTATION");
  oz_encode_text(out, OZ_TAG_CONTENT_DESCRIPTION, "");
  oz_encode_text(out, OZ_TAG_CONTENT_CREATOR, "");
}

static void write_shared_groups(const Writer *writer) {
  GByteArray *out = writer->out;
  const OzGrid *grid = &writer->image->grid;
  OzVec3 across = oz_vec3_unit(oz_vec3_of_grid(grid, 0));
  OzVec3 down = oz_vec3_unit(oz_vec3_of_grid(grid, 1));
  double step = oz_vec3_dot(oz_vec3_of_grid(grid, 2), oz_vec3_cross(across, down));
  oz_encode_begin_single(out, OZ_TAG_SHARED_GROUPS);
  oz_encode_begin_single(out, OZ_TAG_PLANE_ORIENTATION);
  oz_encode_numbers(out, OZ_TAG_ORIENTATION,
                    (double[]){-across.x, -across.y, across.z, -down.x, -down.y, down.z}, 6);
  oz_encode_end_single(out);
  oz_encode_begin_single(out, OZ_TAG_PIXEL_MEASURES);
  oz_encode_number(out, OZ_TAG_SLICE_THICKNESS,
                   writer->image->dicom->resampled
                       ? MAX(oz_dataset_number(writer->source, OZ_TAG_SLICE_THICKNESS, 0), step)
                       : step);
  if (!writer->image->dicom->resampled)
    oz_encode_number(out, OZ_TAG_SLICE_SPACING, step);
  oz_encode_numbers(out, OZ_TAG_PIXEL_SPACING,
                    (double[]){oz_grid_spacing(grid, 1), oz_grid_spacing(grid, 0)}, 2);
  oz_encode_end_single(out);
  oz_encode_end_single(out);
}

static void write_derivation(const Writer *writer, const OzSourceSlice *source) {
  GByteArray *out = writer->out;
  oz_encode_begin_single(out, OZ_TAG_DERIVATION_IMAGES);
  oz_encode_begin_single(out, OZ_TAG_SOURCE_IMAGES);
  write_reference(writer, source);
  if (source->frame_number > 0)
    oz_encode_number(out, OZ_TAG_REFERENCED_FRAME, source->frame_number);
  oz_encode_text(out, OZ_TAG_LOCATIONS_PRESERVED, "YES");
  oz_encode_code(out, OZ_TAG_PURPOSE_CODE, "121322", "DCM",
                 "Source image for image processing operation");
  oz_encode_end_single(out);
  oz_encode_code(out, OZ_TAG_DERIVATION_CODE, "113076", "DCM", "Segmentation");
  oz_encode_end_single(out);
}

static void write_frame(const Writer *writer, const OzSegFrame *frame, int place) {
  GByteArray *out = writer->out;
  const OzSourceSlice *source = frame->source;
  gboolean timed = writer->image->n_frames > 1;
  write_derivation(writer, source);
  oz_encode_begin_single(out, OZ_TAG_FRAME_CONTENT);
  if (timed)
    oz_encode_number(out, OZ_TAG_TEMPORAL_INDEX, source->frame + 1);
  oz_encode_numbers(out, OZ_TAG_DIMENSION_VALUES,
                    (double[]){frame->segment + 1, timed ? source->frame + 1 : place, place},
                    timed ? 3 : 2);
  oz_encode_end_single(out);
  oz_encode_begin_single(out, OZ_TAG_PLANE_POSITION);
  oz_encode_numbers(out, OZ_TAG_POSITION,
                    (double[]){-source->position[0], -source->position[1], source->position[2]}, 3);
  oz_encode_end_single(out);
  oz_encode_begin_single(out, OZ_TAG_SEGMENT_IDENTIFICATION);
  oz_encode_number(out, OZ_TAG_REFERENCED_SEGMENT, frame->segment + 1);
  oz_encode_end_single(out);
}

/* The index of a position counts those that the SEG uses, from 1. */
static void write_frame_groups(const Writer *writer) {
  const GArray *frames = writer->contents->frames;
  int n_slices = writer->image->grid.size[2];
  g_autofree int *places = g_new0(int, n_slices);
  for (guint i = 0; i < frames->len; i++)
    places[lround(g_array_index(frames, OzSegFrame, i).source->voxel[2])] = 1;
  for (int k = 1; k < n_slices; k++)
    places[k] += places[k - 1];
  oz_encode_begin_sequence(writer->out, OZ_TAG_FRAME_GROUPS);
  for (guint i = 0; i < frames->len; i++) {
    const OzSegFrame *frame = &g_array_index(frames, OzSegFrame, i);
    oz_encode_begin_item(writer->out);
    write_frame(writer, frame, places[lround(frame->source->voxel[2])]);
    oz_encode_end_item(writer->out);
  }
  oz_encode_end_sequence(writer->out);
}

GByteArray *oz_seg_header(const OzSegContents *contents, guint32 pixel_bytes, GPtrArray *warnings) {
  g_autoptr(GHashTable) stand_ins = g_hash_table_new_full(NULL, NULL, NULL, g_free);
  g_autofree char *instance_uid = oz_uid_new();
  Writer writer = {contents, contents->image, oz_dataset_view(contents->image->dicom->attributes),
                   g_byte_array_new(), stand_ins};
  oz_encode_file_start(writer.out, SEG_CLASS, instance_uid);
  write_identification(&writer, instance_uid);
  write_relations(&writer);
  write_dimensions(&writer);
  write_format(&writer);
  write_segments(&writer);
  write_shared_groups(&writer);
  write_frame_groups(&writer);
  oz_encode_head(writer.out, OZ_TAG_PIXEL_DATA, pixel_bytes);
  if (g_hash_table_size(stand_ins) > 0)
    oz_warn(warnings, _("The scan’s files lack some of their UIDs, so new ones stand in for them; "
                        "an archive may not link the SEG to its series"));
  return writer.out;
}
