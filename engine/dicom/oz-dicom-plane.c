#include "engine/dicom/oz-dicom-plane.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

#define FARTHEST_MM 1e7

static gboolean is_spacing(double mm) {
  return mm >= 1e-5 && mm <= 1e4;
}

static double length_or_zero(OzDataset dataset, OzDicomTag tag) {
  double mm = fabs(oz_dataset_number(dataset, tag, 0));
  return is_spacing(mm) ? mm : 0;
}

OzDataset oz_dicom_plane_group(const OzDicomPlane *plane, OzDicomTag group) {
  OzDataset found = oz_dataset_item(plane->groups, group);
  if (found.size == 0)
    found = oz_dataset_item(oz_dataset_item(plane->file->dataset, OZ_TAG_SHARED_GROUPS), group);
  return found.size > 0 ? found : plane->file->dataset;
}

const char *oz_dicom_plane_text(const OzDicomPlane *plane, OzDicomTag tag) {
  return oz_dataset_text(plane->file->dataset, tag);
}

OzVec3 oz_dicom_plane_normal(const OzDicomPlane *plane) {
  return oz_vec3_unit(oz_vec3_cross(plane->axes[0], plane->axes[1]));
}

gboolean oz_dicom_planes_match(const OzDicomPlane *a, const OzDicomPlane *b) {
  for (int i = 0; i < 2; i++)
    if (oz_vec3_distance(a->axes[i], b->axes[i]) > 2e-3 ||
        fabs(a->spacing[i] / b->spacing[i] - 1) > 1e-3)
      return FALSE;
  return a->placed == b->placed && a->format.columns == b->format.columns &&
         a->format.rows == b->format.rows;
}

OzGrid oz_dicom_plane_grid(const OzDicomPlane *plane, OzVec3 origin, OzVec3 step, int n_slices) {
  OzGrid grid = {.size = {plane->format.columns, plane->format.rows, n_slices}};
  for (int i = 0; i < 2; i++)
    oz_vec3_into_grid(&grid, i, oz_vec3_scale(plane->spacing[i], plane->axes[i]));
  oz_vec3_into_grid(&grid, 2, step);
  oz_vec3_into_grid(&grid, 3, origin);
  return grid;
}

double oz_slice_location(const OzDicomPlane *plane, double depth) {
  OzVec3 normal = oz_dicom_plane_normal(plane);
  double largest = fabs(normal.x) > fabs(normal.y) ? -normal.x : -normal.y;
  return (fabs(normal.z) >= fabs(largest) ? normal.z : largest) < 0 ? -depth : depth;
}

static gboolean read_format(OzDataset dataset, OzPixelFormat *format, GError **error) {
  int bits = oz_dataset_int(dataset, OZ_TAG_BITS_ALLOCATED, 0);
  *format = (OzPixelFormat){
      .columns = oz_dataset_int(dataset, OZ_TAG_COLUMNS, 0),
      .rows = oz_dataset_int(dataset, OZ_TAG_ROWS, 0),
      .n_frames = (int)CLAMP(oz_dataset_number(dataset, OZ_TAG_FRAMES, 1), 1, G_MAXINT),
      .bits_allocated = bits,
      .bits_stored = oz_dataset_int(dataset, OZ_TAG_BITS_STORED, bits),
      .high_bit = oz_dataset_int(dataset, OZ_TAG_HIGH_BIT, -1),
      .is_signed = oz_dataset_int(dataset, OZ_TAG_PIXEL_REPRESENTATION, 0) == 1 && bits > 1,
      .is_float = oz_dataset_has_value(dataset, OZ_TAG_PIXEL_DATA, "FLOAT"),
  };
  if (format->bits_stored < 1 || format->bits_stored > bits)
    format->bits_stored = bits;
  if (format->high_bit < format->bits_stored - 1 || format->high_bit >= bits)
    format->high_bit = format->bits_stored - 1;
  if (format->columns < 1 || format->rows < 1)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("This DICOM file does not give its image’s size"));
  if (format->is_float ? bits != 32 && bits != 64
                       : bits != 1 && bits != 8 && bits != 16 && bits != 32)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("Pixels of %d bits are not supported"), bits);
  return TRUE;
}

/* A SEG has a frame for each segment on each slice, and describes every one. */
static gboolean check_size(OzDataset dataset, const OzPixelFormat *format, GError **error) {
  int described = 0;
  OzDataset items = oz_dataset_items(dataset, OZ_TAG_FRAME_GROUPS);
  for (OzDataset item; oz_dataset_next(&items, &item);)
    described++;
  if (MAX(format->columns, format->rows) > OZ_DICOM_LONGEST_SIDE ||
      format->n_frames > MAX(OZ_DICOM_LONGEST_AXIS, described))
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The header claims %d × %d × %d pixels; the limit is %d × %d × %d"),
                   format->columns, format->rows, format->n_frames, OZ_DICOM_LONGEST_SIDE,
                   OZ_DICOM_LONGEST_SIDE, OZ_DICOM_LONGEST_AXIS);
  if (described > 0 && described != format->n_frames)
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("The header’s number of frames is %d, but it describes %d"), format->n_frames,
                   described);
  return TRUE;
}

static gboolean read_position(OzDicomPlane *plane, OzDataset position, OzDataset orientation) {
  double point[3], cosines[6];
  if (oz_dataset_numbers(position, OZ_TAG_POSITION, point, 3) != 3 ||
      oz_dataset_numbers(orientation, OZ_TAG_ORIENTATION, cosines, 6) != 6)
    return FALSE;
  OzVec3 origin = oz_vec3_from_lps(point);
  OzVec3 across = oz_vec3_from_lps(cosines), down = oz_vec3_from_lps(cosines + 3);
  if (!(oz_vec3_length(origin) < FARTHEST_MM && fabs(oz_vec3_length(across) - 1) < 0.1 &&
        fabs(oz_vec3_length(down) - 1) < 0.1 && fabs(oz_vec3_dot(across, down)) < 0.1))
    return FALSE;
  plane->origin = origin;
  plane->axes[0] = oz_vec3_unit(across);
  plane->axes[1] = oz_vec3_unit(down);
  return TRUE;
}

static gboolean read_spacing(OzDicomPlane *plane, OzDataset dataset, OzDicomTag tag) {
  double mm[2];
  size_t count = oz_dataset_numbers(dataset, tag, mm, 2);
  /* Some writers give square pixels one value. */
  if (count == 1)
    mm[1] = mm[0];
  if (count == 0 || !is_spacing(mm[0]) || !is_spacing(mm[1]))
    return FALSE;
  /* The distance between rows comes first. */
  plane->spacing[0] = mm[1];
  plane->spacing[1] = mm[0];
  return TRUE;
}

static void read_geometry(OzDicomPlane *plane) {
  OzDataset dataset = plane->file->dataset, detector = oz_dataset_item(dataset, OZ_TAG_DETECTORS);
  OzDataset measures = oz_dicom_plane_group(plane, OZ_TAG_PIXEL_MEASURES);
  plane->axes[0] = (OzVec3){-1, 0, 0};
  plane->axes[1] = (OzVec3){0, -1, 0};
  plane->spacing[0] = plane->spacing[1] = 1;
  plane->placed = read_position(plane, oz_dicom_plane_group(plane, OZ_TAG_PLANE_POSITION),
                                oz_dicom_plane_group(plane, OZ_TAG_PLANE_ORIENTATION)) ||
                  read_position(plane, detector, detector);
  plane->scaled = read_spacing(plane, measures, OZ_TAG_PIXEL_SPACING) ||
                  read_spacing(plane, dataset, OZ_TAG_IMAGER_PIXEL_SPACING);
  plane->thickness = length_or_zero(measures, OZ_TAG_SLICE_THICKNESS);
  plane->pitch = length_or_zero(measures, OZ_TAG_SLICE_SPACING);
  if (plane->pitch == 0)
    plane->pitch = length_or_zero(dataset, OZ_TAG_SLICE_SPACING);
}

/* "HHMMSS.FFF" in milliseconds. */
static double parse_time(const char *text) {
  double digits = g_ascii_strtod(text, NULL);
  if (!(digits >= 0 && digits < 1e6))
    return 0;
  return 1000 *
         (floor(digits / 1e4) * 3600 + fmod(floor(digits / 100), 100) * 60 + fmod(digits, 100));
}

static gboolean is_ct(const OzDicomPlane *plane) {
  return oz_dataset_has_value(plane->file->dataset, OZ_TAG_MODALITY, "CT");
}

static double time_of_day(const OzDicomPlane *plane) {
  const char *time = oz_dicom_plane_text(plane, OZ_TAG_ACQUISITION_TIME);
  const char *dated =
      oz_dataset_text(oz_dataset_item(plane->groups, OZ_TAG_FRAME_CONTENT), OZ_TAG_FRAME_DATE_TIME);
  if (*dated == '\0' && *time == '\0')
    dated = oz_dicom_plane_text(plane, OZ_TAG_ACQUISITION_DATE_TIME);
  return parse_time(is_ct(plane) && strlen(dated) > 8 ? dated + 8 : time);
}

static void read_times(OzDicomPlane *plane) {
  OzDataset dataset = plane->file->dataset;
  OzDataset heart = oz_dicom_plane_group(plane, OZ_TAG_CARDIAC_SYNCHRONIZATION);
  double *times = plane->times;
  times[OZ_TIME_INDEX] =
      oz_dataset_int(oz_dicom_plane_group(plane, OZ_TAG_FRAME_CONTENT), OZ_TAG_TEMPORAL_INDEX,
                     oz_dataset_int(dataset, OZ_TAG_TEMPORAL_POSITION, 0));
  times[OZ_TIME_ACQUISITION] = oz_dataset_int(dataset, OZ_TAG_ACQUISITION_NUMBER, 0);
  if (is_ct(plane))
    times[OZ_TIME_ACQUISITION] =
        oz_dataset_number(oz_dataset_item(plane->groups, OZ_TAG_FRAME_CONTENT),
                          OZ_TAG_FRAME_ACQUISITION_NUMBER, times[OZ_TIME_ACQUISITION]);
  times[OZ_TIME_PERCENTAGE] = oz_dataset_number(heart, OZ_TAG_CARDIAC_PERCENTAGE, 0);
  double reference = oz_dataset_number(dataset, OZ_TAG_FRAME_REFERENCE_TIME, 0);
  times[OZ_TIME_TRIGGER] = oz_dataset_number(
      heart, OZ_TAG_TRIGGER_DELAY, oz_dataset_number(dataset, OZ_TAG_TRIGGER_TIME, reference));
  times[OZ_TIME_OF_DAY] = time_of_day(plane);
  times[OZ_TIME_INSTANCE] = oz_dataset_int(dataset, OZ_TAG_INSTANCE_NUMBER, 0);
}

static void read_contrast(OzDicomPlane *plane) {
  static const char *const components[][2] = {
      {"P", "PHASE"},
      {"PHASE", "PHASE"},
      {"R", "REAL"},
      {"REAL", "REAL"},
      {"I", "IMAGINARY"},
      {"IMAGINARY", "IMAGINARY"},
      {"W", "WATER"},
      {"WATER", "WATER"},
      {"F", "FAT"},
      {"FAT", "FAT"},
      {"IP", "IN PHASE"},
      {"IN_PHASE", "IN PHASE"},
      {"OP", "OPPOSED PHASE"},
      {"OUT_PHASE", "OPPOSED PHASE"},
      {"OPP_PHASE", "OPPOSED PHASE"},
  };
  OzDataset dataset = plane->file->dataset;
  OzDataset type = oz_dicom_plane_group(plane, OZ_TAG_MR_FRAME_TYPE);
  plane->echo =
      oz_dataset_number(oz_dicom_plane_group(plane, OZ_TAG_MR_ECHO), OZ_TAG_EFFECTIVE_ECHO_TIME,
                        oz_dataset_number(dataset, OZ_TAG_ECHO_TIME, 0));
  const char *agent = oz_dataset_text(dataset, OZ_TAG_CONTRAST_AGENT);
  plane->has_agent = (*agent != '\0' && g_ascii_strcasecmp(agent, "NONE") != 0) ||
                     oz_dataset_has_value(oz_dicom_plane_group(plane, OZ_TAG_CONTRAST_USAGE),
                                          OZ_TAG_CONTRAST_GIVEN, "YES");
  plane->component = "";
  if (!oz_dataset_has_value(dataset, OZ_TAG_MODALITY, "MR"))
    return;
  for (size_t i = 0; i < G_N_ELEMENTS(components); i++)
    if (oz_dataset_has_value(type, OZ_TAG_FRAME_TYPE, components[i][0]) ||
        oz_dataset_has_value(dataset, OZ_TAG_IMAGE_TYPE, components[i][0]))
      plane->component = components[i][1];
}

static void read_rescale(OzDicomPlane *plane) {
  double lut[3];
  if (oz_dataset_numbers(oz_dataset_item(plane->file->dataset, OZ_TAG_MODALITY_LUT),
                         OZ_TAG_LUT_DESCRIPTOR, lut, 3) == 3) {
    plane->lut_bits = (int)CLAMP(lut[2], 8, 16);
    plane->slope = 1;
    return;
  }
  OzDataset rescale = oz_dicom_plane_group(plane, OZ_TAG_VALUE_TRANSFORMATION);
  plane->slope = oz_dataset_number(rescale, OZ_TAG_SLOPE,
                                   oz_dataset_number(plane->file->dataset, OZ_TAG_DOSE_SCALING, 1));
  plane->intercept = oz_dataset_number(rescale, OZ_TAG_INTERCEPT, 0);
  if (plane->slope == 0)
    plane->slope = 1;
}

/* Nuclear medicine numbers each frame's energy window, time slot and so on, in a vector for each.
 * Their combinations are the image's frames. Returns whether any of them varies. */
static gboolean time_by_vectors(OzDicomPlane *planes, int count) {
  static const OzDicomTag vectors[] = {OZ_TAG_ENERGY_WINDOW_VECTOR, OZ_TAG_DETECTOR_VECTOR,
                                       OZ_TAG_PHASE_VECTOR,         OZ_TAG_ROTATION_VECTOR,
                                       OZ_TAG_RR_INTERVAL_VECTOR,   OZ_TAG_TIME_SLOT_VECTOR,
                                       OZ_TAG_TIME_SLICE_VECTOR,    OZ_TAG_ANGULAR_VIEW_VECTOR};
  g_autofree double *values = g_new(double, count);
  gboolean varies = FALSE;
  for (size_t v = 0; v < G_N_ELEMENTS(vectors); v++) {
    if (oz_dataset_numbers(planes->file->dataset, vectors[v], values, count) != (size_t)count)
      continue;
    double most = 0;
    for (int i = 0; i < count; i++) {
      most = MAX(most, values[i]);
      varies |= values[i] != values[0];
    }
    for (int i = 0; i < count; i++)
      planes[i].times[OZ_TIME_INDEX] = planes[i].times[OZ_TIME_INDEX] * (most + 1) + values[i];
  }
  return varies;
}

/* Detectors that face each other see mirror images. */
static void place_by_detectors(OzDicomPlane *planes, int count) {
  OzDataset dataset = planes->file->dataset, items = oz_dataset_items(dataset, OZ_TAG_DETECTORS);
  g_autofree double *numbers = g_new(double, count);
  if (oz_dataset_numbers(dataset, OZ_TAG_DETECTOR_VECTOR, numbers, count) != (size_t)count)
    return;
  int number = 1;
  for (OzDataset detector; oz_dataset_next(&items, &detector); number++)
    for (int i = 0; i < count; i++)
      if (numbers[i] == number)
        read_position(&planes[i], detector, detector);
}

/* Returns FALSE when the file has no vectors that tell its frames apart. Without one of slices, the
 * frames are projections. */
static gboolean spread_by_vectors(OzDicomPlane *planes, int count, double step) {
  g_autofree double *slices = g_new0(double, count);
  gboolean has_slices = oz_dataset_numbers(planes->file->dataset, OZ_TAG_SLICE_VECTOR, slices,
                                           count) == (size_t)count;
  if (!time_by_vectors(planes, count) && !has_slices)
    return FALSE;
  if (!has_slices)
    place_by_detectors(planes, count);
  for (int i = 0; i < count; i++) {
    OzDicomPlane *plane = &planes[i];
    plane->indexed = TRUE;
    if (!has_slices)
      continue;
    plane->placed = plane->placed && step != 0;
    plane->origin = oz_vec3_add(plane->origin, (slices[i] - 1) * (step != 0 ? step : 1),
                                oz_dicom_plane_normal(plane));
  }
  return TRUE;
}

/* Multi-frame files from before functional groups place only their first frame. The others follow
 * in time, or along the normal. */
static void spread_frames(OzDicomPlane *planes, int count) {
  OzDataset dataset = planes->file->dataset;
  g_autofree double *offsets = g_new(double, count);
  gboolean listed =
      oz_dataset_numbers(dataset, OZ_TAG_FRAME_OFFSETS, offsets, count) == (size_t)count;
  double interval = oz_dataset_number(dataset, OZ_TAG_FRAME_TIME, 0);
  double step = planes->pitch > 0 ? planes->pitch : planes->thickness;
  if (planes->placed && oz_dataset_number(dataset, OZ_TAG_SLICE_SPACING, 0) < 0)
    step = -step;
  if (spread_by_vectors(planes, count, step))
    return;
  if (!listed && interval <= 0 && step == 0)
    for (int i = 0; i < count; i++)
      planes[i].placed = FALSE;
  for (int i = 0; i < count; i++) {
    double offset = listed ? CLAMP(offsets[i] - offsets[0], -FARTHEST_MM, FARTHEST_MM) : i * step;
    if (interval > 0)
      planes[i].times[OZ_TIME_TRIGGER] = i * interval;
    else
      planes[i].origin = oz_vec3_add(planes[i].origin, offset, oz_dicom_plane_normal(&planes[i]));
  }
}

gboolean oz_dicom_planes_append(GArray *planes, const OzDicomFile *file, GError **error) {
  OzPixelFormat format;
  if (!read_format(file->dataset, &format, error) || !check_size(file->dataset, &format, error))
    return FALSE;
  OzDataset items = oz_dataset_items(file->dataset, OZ_TAG_FRAME_GROUPS);
  gboolean described = items.size > 0, is_seg = oz_dicom_file_is_seg(file);
  for (int frame = 0; frame < format.n_frames; frame++) {
    OzDicomPlane plane = {.file = file, .frame = frame, .format = format};
    oz_dataset_next(&items, &plane.groups);
    read_geometry(&plane);
    read_times(&plane);
    read_contrast(&plane);
    read_rescale(&plane);
    if (!is_seg)
      plane.traits = oz_plane_traits_read(file->dataset, plane.groups);
    g_array_append_val(planes, plane);
  }
  if (!described && format.n_frames > 1)
    spread_frames(&g_array_index(planes, OzDicomPlane, planes->len - format.n_frames),
                  format.n_frames);
  return TRUE;
}
