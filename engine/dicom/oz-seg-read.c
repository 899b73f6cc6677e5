/* DICOM SEG: binary, fractional and label map. Its frames come in any order, can be cropped, and
 * leave out empty slices. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-grid-fit.h"
#include "engine/dicom/oz-lut.h"
#include "engine/dicom/oz-segment-item.h"
#include "engine/dicom/oz-segment-set.h"

#define WIDEST_BODY_MM 800

/* Where one of the SEG's frames goes. */
typedef struct {
  int frame, x, y;
  int repeats; /* in so many further frames of the image, which show the same source */
  OzSpan slices;
  GBytes *runs; /* OzPixelRun */
} Target;

typedef struct {
  OzSegmentSet *set;
  OzDataset dataset;
  OzReferences references;
  GArray *planes;
  OzStack *stack;
  GArray *targets;      /* for each plane */
  OzSegment **segments; /* by segment number */
} Seg;

static void target_clear(gpointer data) {
  g_clear_pointer(&((Target *)data)->runs, g_bytes_unref);
}

static void seg_clear(Seg *seg) {
  oz_references_clear(&seg->references);
  g_array_unref(seg->planes);
  g_array_unref(seg->targets);
  g_clear_pointer(&seg->stack, oz_stack_free);
  g_free(seg->segments);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Seg, seg_clear)

static const OzDicomPlane *plane_at(const Seg *seg, guint index) {
  return &g_array_index(seg->planes, OzDicomPlane, index);
}

static Target *target_of(const Seg *seg, const OzDicomPlane *plane) {
  return &g_array_index(seg->targets, Target, plane->frame);
}

static int segment_of(const OzDicomPlane *plane) {
  return oz_dataset_int(oz_dicom_plane_group(plane, OZ_TAG_SEGMENT_IDENTIFICATION),
                        OZ_TAG_REFERENCED_SEGMENT, 0);
}

static gboolean stack_planes(Seg *seg, GError **error) {
  const OzDicomPlane *first = plane_at(seg, 0);
  if (first->format.bits_allocated > 16 || oz_dataset_int(seg->dataset, OZ_TAG_SAMPLES, 1) != 1)
    return oz_fail(error, OZ_ERROR_CORRUPT, _("This SEG’s pixels are not labels"));
  seg->stack = oz_stack_new(first);
  for (guint i = 0; i < seg->planes->len; i++) {
    const OzDicomPlane *plane = plane_at(seg, i);
    if (!plane->placed || !plane->scaled)
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("This SEG does not say where in the patient its frames lie"));
    if (!oz_dicom_planes_match(plane, first))
      return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                     _("This SEG’s frames differ in orientation or pixel size"));
    g_ptr_array_add(seg->stack->planes, (gpointer)plane);
  }
  oz_stack_sort(seg->stack);
  g_array_set_size(seg->targets, seg->planes->len);
  return TRUE;
}

/* In space. `depths` and `spans` are for each of the stack's places. */

static gboolean has_same_pixels(const OzGrid *a, const OzGrid *b) {
  for (int axis = 0; axis < 2; axis++)
    if (oz_vec3_distance(oz_vec3_of_grid(a, axis), oz_vec3_of_grid(b, axis)) * a->size[axis] >
        0.25 * oz_grid_spacing(b, axis))
      return FALSE;
  return TRUE;
}

static gboolean lie_at_pitch(const double *millimetres, int count, double pitch) {
  for (int i = 1; pitch > 0 && i < count; i++) {
    double steps = (millimetres[i] - millimetres[i - 1]) / pitch;
    if (steps < 0.5 || fabs(steps - round(steps)) > 0.1)
      return FALSE;
  }
  return pitch > 0;
}

static OzSlab *list_slabs(const Seg *seg, const double *depths, double slice_mm) {
  const GPtrArray *places = seg->stack->places;
  OzSlab *slabs = g_new0(OzSlab, places->len);
  /* For each segment, how many places there were when it was last seen. */
  g_autofree guint *seen = g_new0(guint, G_MAXUINT16 + 1);
  for (guint i = 0; i < places->len; i++) {
    const GPtrArray *place = places->pdata[i];
    const OzDicomPlane *plane = place->pdata[0];
    slabs[i] = (OzSlab){.depth = depths[i],
                        .thickness = plane->thickness / slice_mm,
                        .pitch = plane->pitch / slice_mm,
                        .source_uid = oz_references_of_frame(
                            oz_dicom_plane_group(plane, OZ_TAG_DERIVATION_IMAGES))};
    for (guint j = 0; j < place->len; j++) {
      guint16 segment = (guint16)segment_of(place->pdata[j]);
      if (i > 0 && seen[segment] == i)
        slabs[i - 1].continues = TRUE;
      seen[segment] = i + 1;
    }
  }
  return slabs;
}

/* Whether the plane's pixels are the grid's voxels, seen along this axis. */
static gboolean shares_pixels(const OzDicomPlane *plane, const OzLocator *locator, int axis) {
  OzVec3 next = oz_vec3_add(oz_vec3_add(plane->origin, plane->spacing[0], plane->axes[0]),
                            plane->spacing[1], plane->axes[1]);
  for (int i = 1; i <= 2; i++) {
    double first = oz_locate(locator, (axis + i) % 3, plane->origin);
    double step = oz_locate(locator, (axis + i) % 3, next) - first;
    if (fabs(first - round(first)) > 0.25 || fabs(fabs(step) - 1) > 1e-3)
      return FALSE;
  }
  return TRUE;
}

/* Whether it is laid on the image's slices; else it keeps a grid of its own, and is resampled like
 * any other mask. */
static gboolean fits_slices(const Seg *seg, const OzTargetSlices *target, gboolean has_pixels,
                            const double *depths, OzSpan *spans) {
  int count = (int)seg->stack->places->len;
  g_autofree double *millimetres = g_new0(double, count);
  for (int i = 0; i < count; i++)
    millimetres[i] = oz_stack_depth(seg->stack, i);
  double pitch = seg->stack->first->pitch;
  if (oz_spans_on_source(target->image, depths, count, spans))
    return TRUE;
  if (pitch > 1.5 * target->step_mm)
    return has_pixels;
  return oz_spans_on_slices(depths, count, spans) ||
         (has_pixels && !lie_at_pitch(millimetres, count, pitch));
}

/* The image knows the slices that the SEG leaves out, and those that were resampled. */
static gboolean use_reference(Seg *seg, const OzGrid *reference, const OzImage *image,
                              double *depths, OzSpan *spans) {
  const OzDicomPlane *first = oz_stack_plane(seg->stack, 0);
  OzVec3 normal = oz_dicom_plane_normal(first);
  int count = (int)seg->stack->places->len, axis = oz_axis_across(reference, normal);
  if (axis < 0)
    return FALSE;
  OzLocator locator = oz_locator_for(reference);
  for (int i = 0; i < count; i++) {
    depths[i] = oz_locate(&locator, axis, oz_stack_plane(seg->stack, i)->origin);
    if (fabs(depths[i]) > OZ_SEGMENT_SET_REACH || (i > 0 && fabs(depths[i] - depths[i - 1]) < 0.1))
      return FALSE;
  }
  OzVec3 step = oz_vec3_of_grid(reference, axis);
  const OzTargetSlices target = {axis == 2 ? image : NULL, reference->size[axis],
                                 fabs(oz_vec3_dot(step, normal))};
  if (!fits_slices(seg, &target, shares_pixels(first, &locator, axis), depths, spans))
    return FALSE;
  g_autofree OzSlab *slabs = list_slabs(seg, depths, target.step_mm);
  oz_spans_find(slabs, count, &seg->references, &target, spans, seg->set->warnings);
  OzGrid own = oz_dicom_plane_grid(first, oz_vec3_add(first->origin, -depths[0], step), step,
                                   reference->size[axis]);
  seg->set->grid = axis == 2 && has_same_pixels(&own, reference) ? *reference : own;
  return TRUE;
}

/* Without a stated spacing, planes a few thicknesses apart have empty slices between them, unless
 * there are several at even distances. */
static double choose_pitch(const OzDicomPlane *first, const double *millimetres, int count) {
  double least = INFINITY;
  for (int i = 1; i < count; i++)
    least = MIN(least, millimetres[i] - millimetres[i - 1]);
  if (lie_at_pitch(millimetres, count, first->pitch))
    return first->pitch;
  if ((count < 3 || !lie_at_pitch(millimetres, count, least)) &&
      lie_at_pitch(millimetres, count, first->thickness))
    return first->thickness;
  return count > 1 ? least : 1;
}

static gboolean use_own_grid(Seg *seg, double *depths, OzSpan *spans, GError **error) {
  int count = (int)seg->stack->places->len;
  for (int i = 0; i < count; i++)
    depths[i] = oz_stack_depth(seg->stack, i);
  double start = depths[0], extent = depths[count - 1] - start;
  const OzDicomPlane *first = seg->stack->first;
  double pitch = choose_pitch(first, depths, count), steps = 0;
  if (pitch != first->pitch && first->thickness > 0 && pitch > 1.9 * first->thickness)
    oz_warn(seg->set->warnings,
            _("The SEG states no slice spacing, and %.3g mm was taken from its frames. If it "
              "leaves out slices between them, load it with its scan"),
            pitch);
  gboolean even = lie_at_pitch(depths, count, pitch);
  for (int i = 1; i < count; i++)
    steps += round((depths[i] - depths[i - 1]) / pitch);
  steps = even ? steps : ceil(extent / pitch);
  if (steps >= OZ_DICOM_LONGEST_AXIS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This SEG’s frames span more than %d slices"),
                   OZ_DICOM_LONGEST_AXIS);
  pitch = count > 1 ? extent / steps : pitch;
  for (int i = 0; i < count; i++)
    depths[i] = (depths[i] - start) / pitch;
  seg->set->grid = oz_grid_fit_grid(seg->stack, start, pitch, (int)steps + 1);
  g_autofree OzSlab *slabs = list_slabs(seg, depths, pitch);
  oz_slabs_measure(slabs, count, &seg->references, pitch, FALSE);
  oz_spans_of_slabs(slabs, count, (int)steps + 1, spans);
  for (int i = 0; i < count; i++) {
    even = even && spans[i].last <= spans[i].first;
    /* Each frame has a slice of this grid, however thin it says it is. */
    if (spans[i].last < spans[i].first)
      spans[i].first = spans[i].last = (int)round(depths[i]);
  }
  if (!even)
    oz_warn(seg->set->warnings,
            _("The SEG’s slices are unevenly spaced, and were resampled to %.3g mm"), pitch);
  return TRUE;
}

static gboolean place_planes(Seg *seg, const OzGrid *reference, const OzImage *image,
                             GError **error) {
  const GPtrArray *places = seg->stack->places;
  g_autofree double *depths = g_new0(double, places->len);
  g_autofree OzSpan *spans = g_new0(OzSpan, places->len);
  if ((reference == NULL || !use_reference(seg, reference, image, depths, spans)) &&
      !use_own_grid(seg, depths, spans, error))
    return FALSE;
  OzLocator locator = oz_locator_for(&seg->set->grid);
  double first_x = oz_locate(&locator, 0, seg->stack->first->origin);
  double first_y = oz_locate(&locator, 1, seg->stack->first->origin);
  for (guint i = 0; i < places->len; i++) {
    const GPtrArray *place = places->pdata[i];
    for (guint j = 0; j < place->len; j++) {
      const OzDicomPlane *plane = place->pdata[j];
      double x = oz_locate(&locator, 0, plane->origin), y = oz_locate(&locator, 1, plane->origin);
      double aside = hypot((x - first_x) * plane->spacing[0], (y - first_y) * plane->spacing[1]);
      if (hypot(x, y) > OZ_SEGMENT_SET_REACH || aside > WIDEST_BODY_MM)
        return oz_fail(error, OZ_ERROR_CORRUPT, _("A frame of this SEG lies far outside the body"));
      *target_of(seg, plane) = (Target){.x = (int)round(x), .y = (int)round(y), .slices = spans[i]};
    }
  }
  return TRUE;
}

/* In time */

static char *source_key(const char *instance_uid, int frame_number) {
  return g_strdup_printf("%s %d", instance_uid, MAX(frame_number, 1));
}

static gboolean states_frames(const Seg *seg) {
  return oz_dataset_has_value(seg->dataset, OZ_TAG_PRIVATE_CREATOR, OZ_SEG_PRIVATE) &&
         oz_dataset_int(seg->dataset, OZ_TAG_PRIVATE_FRAMES, 0) > 0;
}

/* The frames of the image that show one source image; several where its slice has fewer phases. */
typedef struct {
  const OzSourceSlice *first;
  int repeats;
} Showing;

static gboolean time_by_sources(Seg *seg, const OzImage *image) {
  if (image == NULL || image->dicom == NULL || image->n_frames == 1)
    return FALSE;
  g_autoptr(GHashTable) sources = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
  for (guint i = 0; i < image->dicom->slices->len; i++) {
    const OzSourceSlice *slice = &g_array_index(image->dicom->slices, OzSourceSlice, i);
    g_autofree char *key = source_key(slice->instance_uid, slice->frame_number);
    Showing *showing = g_hash_table_lookup(sources, key);
    if (showing == NULL)
      g_hash_table_insert(sources, g_steal_pointer(&key),
                          g_memdup2(&(Showing){slice, 0}, sizeof *showing));
    else if (states_frames(seg) || showing->first->voxel[2] != slice->voxel[2])
      return FALSE;
    else
      showing->repeats = slice->frame - showing->first->frame;
  }
  for (guint i = 0; i < seg->planes->len; i++) {
    OzDataset source = oz_dataset_item(
        oz_dicom_plane_group(plane_at(seg, i), OZ_TAG_DERIVATION_IMAGES), OZ_TAG_SOURCE_IMAGES);
    g_autofree char *key = source_key(oz_dataset_text(source, OZ_TAG_REFERENCED_INSTANCE),
                                      oz_dataset_int(source, OZ_TAG_REFERENCED_FRAME, 1));
    const Showing *showing = g_hash_table_lookup(sources, key);
    if (showing == NULL)
      return FALSE;
    target_of(seg, plane_at(seg, i))->frame = showing->first->frame;
    target_of(seg, plane_at(seg, i))->repeats = showing->repeats;
  }
  seg->set->n_frames = image->n_frames;
  return TRUE;
}

static gboolean time_by_index(Seg *seg) {
  double least = INFINITY, most = 0, stated = 0;
  for (guint i = 0; i < seg->planes->len; i++) {
    least = MIN(least, plane_at(seg, i)->times[OZ_TIME_INDEX]);
    most = MAX(most, plane_at(seg, i)->times[OZ_TIME_INDEX]);
  }
  if (states_frames(seg))
    stated = oz_dataset_int(seg->dataset, OZ_TAG_PRIVATE_FRAMES, 0);
  gboolean timed =
      least >= 1 && MAX(most, stated) <= OZ_DICOM_LONGEST_AXIS && (most > least || stated > 0);
  for (guint i = 0; i < seg->planes->len; i++) {
    Target *target = target_of(seg, plane_at(seg, i));
    target->frame = timed ? (int)plane_at(seg, i)->times[OZ_TIME_INDEX] - 1 : 0;
    target->repeats = 0;
  }
  seg->set->n_frames = timed ? (int)MAX(most, stated) : 1;
  return timed;
}

/* Otherwise the phases of a cine would be merged. */
static gboolean check_timeless(const Seg *seg, GError **error) {
  g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  for (guint i = 0; i < seg->planes->len; i++) {
    const OzVec3 *origin = &plane_at(seg, i)->origin;
    if (!g_hash_table_add(seen, g_strdup_printf("%d %.2f %.2f %.2f", segment_of(plane_at(seg, i)),
                                                origin->x, origin->y, origin->z))) {
      return oz_dicom_ask_for_image(
          error, _("This SEG has several frames in one place, and only the DICOM series "
                   "that it refers to can tell them apart"));
    }
  }
  return TRUE;
}

/* Segments and their pixels */

static void read_origin(OzSegmentSet *set, OzDataset dataset) {
  OzDataset item = oz_dataset_item(dataset, OZ_TAG_SEGMENTS);
  const char *algorithm = oz_dataset_text(item, OZ_TAG_ALGORITHM_NAME);
  if (!oz_dataset_has_value(dataset, OZ_TAG_MODEL_NAME, OZ_SEG_MAKER) ||
      g_str_equal(algorithm, OZ_SEG_MAKER))
    return;
  set->model = algorithm;
  set->origin = oz_dataset_has_value(item, OZ_TAG_ALGORITHM_TYPE, "AUTOMATIC")
                    ? OZ_ORIGIN_MODEL
                    : OZ_ORIGIN_CORRECTED;
}

static void read_caveats(OzSegmentSet *set, OzDataset dataset) {
  if (!oz_dataset_has_value(dataset, OZ_TAG_PRIVATE_CREATOR, OZ_SEG_PRIVATE))
    return;
  const char *text = oz_dataset_text(dataset, OZ_TAG_PRIVATE_CAVEATS);
  g_autoptr(JsonObject) object = oz_json_parse(text, strlen(text), NULL);
  if (object != NULL)
    set->caveats = oz_caveats_read(object);
}

/* A label map's segment 0, or the one that is its padding, is the background. */
static void read_segments(Seg *seg) {
  OzDataset items = oz_dataset_items(seg->dataset, OZ_TAG_SEGMENTS);
  int background = oz_dataset_int(seg->dataset, OZ_TAG_PADDING, 0);
  for (OzDataset item; oz_dataset_next(&items, &item);) {
    int number = oz_dataset_int(item, OZ_TAG_SEGMENT_NUMBER, 0);
    if (number > 0 && number <= G_MAXUINT16 && number != background &&
        seg->segments[number] == NULL)
      seg->segments[number] = oz_segment_set_add(seg->set, oz_segment_item_read(item, number));
  }
}

static gboolean read_runs_task(OzDecoder *decoder, guint index, gpointer data, GError **error) {
  const OzDicomPlane *plane = plane_at(data, index);
  OzDicomRequest request = {.kind = OZ_ASK_RUNS, .format = plane->format, .frame = plane->frame};
  Target *target = target_of(data, plane);
  return (target->runs = oz_decoder_ask(decoder, plane->file->path, &request, error)) != NULL;
}

/* The least value that is inside. A fractional SEG of only two values is a binary one. */
static gboolean find_least(const Seg *seg, double threshold, double *least, GError **error) {
  *least = 1;
  if (!oz_dataset_has_value(seg->dataset, OZ_TAG_SEGMENTATION_TYPE, "FRACTIONAL"))
    return TRUE;
  if (threshold > 0) {
    *least = threshold * oz_dataset_number(seg->dataset, OZ_TAG_FRACTION_MAXIMUM, 255);
    return TRUE;
  }
  guint16 value = 0;
  for (guint i = 0; i < seg->targets->len; i++) {
    size_t size;
    const OzPixelRun *runs = g_bytes_get_data(g_array_index(seg->targets, Target, i).runs, &size);
    for (size_t j = 0; j < size / sizeof *runs; value = runs[j++].value) {
      if (value != 0 && runs[j].value != value) {
        oz_ask(error, OZ_QUESTION_NOT_LABELS,
               _("This SEG holds probabilities or fractions, not labels"));
        oz_question_add_choice(error, "threshold", "0.5", _("Take the voxels from one half up"));
        return FALSE;
      }
    }
  }
  return TRUE;
}

static gboolean draw_plane(Seg *seg, const OzDicomPlane *plane, double least, GError **error) {
  gboolean is_map = oz_dataset_has_value(seg->dataset, OZ_TAG_SEGMENTATION_TYPE, "LABELMAP");
  int segment = segment_of(plane), background = oz_dataset_int(seg->dataset, OZ_TAG_PADDING, 0);
  if (!is_map && (segment < 1 || segment > G_MAXUINT16))
    return oz_fail(error, OZ_ERROR_CORRUPT, _("Frame %d of this SEG belongs to no segment"),
                   plane->frame + 1);
  const Target *target = target_of(seg, plane);
  size_t size;
  const OzPixelRun *runs = g_bytes_get_data(target->runs, &size);
  for (size_t i = 0; i < size / sizeof *runs; i++) {
    int number = is_map ? runs[i].value : segment;
    if (runs[i].value < least || (is_map && number == background))
      continue;
    if (seg->segments[number] == NULL)
      seg->segments[number] = oz_segment_set_add(seg->set, oz_structure_new(number));
    const OzRowRun run = {target->x + runs[i].x, target->y + runs[i].y, 0, runs[i].length};
    for (int frame = target->frame; frame <= target->frame + target->repeats; frame++)
      oz_segment_add_run(seg->segments[number], frame, run, target->slices);
  }
  return TRUE;
}

/* A label map with a palette has its colors there, and none in its segments. */
static void read_palette(const Seg *seg) {
  static const OzDicomTag channels[] = {OZ_TAG_PALETTE_RED, OZ_TAG_PALETTE_GREEN,
                                        OZ_TAG_PALETTE_BLUE};
  OzLut luts[3] = {0};
  gboolean complete = oz_dataset_has_value(seg->dataset, OZ_TAG_PHOTOMETRIC, "PALETTE COLOR");
  for (int i = 0; complete && i < 3; i++)
    complete = oz_lut_read(&luts[i], seg->dataset, OZ_TAG_PALETTE_DESCRIPTOR, channels[i]);
  for (int number = 1; complete && number <= G_MAXUINT16; number++) {
    if (seg->segments[number] == NULL)
      continue;
    guint32 color = 0;
    for (int i = 0; i < 3; i++)
      color = color << 8 | oz_lut_apply(&luts[i], number) >> (luts[i].bits - 8);
    seg->segments[number]->structure->color = color;
  }
  for (int i = 0; i < 3; i++)
    oz_lut_clear(&luts[i]);
}

gboolean oz_segment_set_read_seg(OzSegmentSet *set, OzDecoderPool *decoders,
                                 const OzDicomFile *file, const OzGrid *reference,
                                 const OzDicomOptions *options, GError **error) {
  g_auto(Seg) seg = {.set = set,
                     .dataset = file->dataset,
                     .references = oz_references_read(file),
                     .planes = g_array_new(FALSE, FALSE, sizeof(OzDicomPlane)),
                     .targets = g_array_new(FALSE, TRUE, sizeof(Target)),
                     .segments = g_new0(OzSegment *, G_MAXUINT16 + 1)};
  g_array_set_clear_func(seg.targets, target_clear);
  if (*oz_dataset_text(file->dataset, OZ_TAG_PIXEL_DATA) == '\0')
    return oz_fail(error, OZ_ERROR_CORRUPT,
                   _("This DICOM file is truncated or damaged: it has no pixels"));
  double least;
  if (!oz_dicom_planes_append(seg.planes, file, error) || !stack_planes(&seg, error) ||
      !place_planes(&seg, reference, options->image, error) ||
      !(time_by_sources(&seg, options->image) || time_by_index(&seg) ||
        check_timeless(&seg, error)) ||
      !oz_decoder_pool_run(decoders, seg.planes->len, read_runs_task, &seg, 1, error) ||
      !find_least(&seg, oz_answers_get_number(options->answers, "threshold"), &least, error))
    return FALSE;
  read_origin(set, file->dataset);
  read_caveats(set, file->dataset);
  read_segments(&seg);
  for (guint i = 0; i < seg.planes->len; i++)
    if (!draw_plane(&seg, plane_at(&seg, i), least, error))
      return FALSE;
  read_palette(&seg);
  return TRUE;
}
