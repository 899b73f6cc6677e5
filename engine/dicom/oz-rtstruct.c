/* RTSTRUCT. Contours meet the image by position, never by the slices they refer to, which
 * anonymisers and exports rename. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-contours.h"
#include "engine/dicom/oz-dicom-plane.h"
#include "engine/dicom/oz-segment-set.h"

#define SAME_PLANE_MM 0.05
#define FLAT_MM 1.0

typedef struct {
  OzSegment *segment;
  GArray *points; /* OzVec3 */
  double depth;   /* in slices of the drawing's grid */
  gboolean is_xor;
  const char *source_uid;
} Contour;

static void contour_clear(gpointer data) {
  g_array_unref(((Contour *)data)->points);
}

static OzVec3 point_of(const Contour *contour, guint index) {
  return g_array_index(contour->points, OzVec3, index);
}

/* Reading */

/* NULL when the data is not a list of points. */
static GArray *read_points(OzDataset contour) {
  size_t count = 1;
  for (const char *at = oz_dataset_text(contour, OZ_TAG_CONTOUR_DATA); *at != '\0'; at++)
    count += *at == '\\';
  g_autofree double *numbers = g_new(double, count);
  if (count % 3 != 0 || oz_dataset_numbers(contour, OZ_TAG_CONTOUR_DATA, numbers, count) != count)
    return NULL;
  g_autoptr(GArray) points = g_array_sized_new(FALSE, FALSE, sizeof(OzVec3), count / 3);
  for (size_t i = 0; i < count; i += 3) {
    OzVec3 point = oz_vec3_from_lps(numbers + i);
    if (!(oz_vec3_length(point) < 1e7))
      return NULL;
    g_array_append_val(points, point);
  }
  return g_steal_pointer(&points);
}

static gboolean is_closed(OzDataset contour) {
  return g_str_has_prefix(oz_dataset_text(contour, OZ_TAG_CONTOUR_TYPE), "CLOSED");
}

static gboolean read_contours(GArray *contours, OzSegment *segment, OzDataset outline,
                              GError **error) {
  OzDataset items = oz_dataset_items(outline, OZ_TAG_CONTOURS);
  for (OzDataset item; oz_dataset_next(&items, &item);) {
    if (!is_closed(item) || *oz_dataset_text(item, OZ_TAG_CONTOUR_DATA) == '\0')
      continue;
    Contour contour = {.segment = segment,
                       .points = read_points(item),
                       .is_xor =
                           oz_dataset_has_value(item, OZ_TAG_CONTOUR_TYPE, "CLOSEDPLANAR_XOR"),
                       .source_uid = oz_references_of_contour(item)};
    g_autofree char *name = oz_structure_display_name(segment->structure);
    if (contour.points == NULL)
      return oz_fail(error, OZ_ERROR_CORRUPT, _("A contour of “%s” is damaged"), name);
    g_array_append_val(contours, contour);
  }
  return TRUE;
}

static gboolean has_only_points_or_lines(OzDataset outline) {
  OzDataset items = oz_dataset_items(outline, OZ_TAG_CONTOURS);
  gboolean any = items.size > 0;
  for (OzDataset item; oz_dataset_next(&items, &item);)
    if (is_closed(item))
      return FALSE;
  return any;
}

static OzDataset find_outline(OzDataset dataset, int number) {
  OzDataset items = oz_dataset_items(dataset, OZ_TAG_ROI_CONTOURS);
  for (OzDataset item; oz_dataset_next(&items, &item);)
    if (oz_dataset_int(item, OZ_TAG_REFERENCED_ROI, -1) == number)
      return item;
  return (OzDataset){0};
}

/* For an ROI whose number is no label's, such as 0: the lowest that no ROI has and none took. */
static guint16 spare_number(OzDataset dataset, guint16 *last_spare) {
  for (gboolean taken = TRUE; taken && *last_spare < G_MAXUINT16;) {
    ++*last_spare;
    taken = FALSE;
    OzDataset rois = oz_dataset_items(dataset, OZ_TAG_ROIS);
    for (OzDataset roi; oz_dataset_next(&rois, &roi);)
      taken |= oz_dataset_int(roi, OZ_TAG_ROI_NUMBER, 0) == *last_spare;
  }
  return *last_spare;
}

static OzStructure *read_structure(OzDataset roi, OzDataset outline, guint16 number) {
  OzStructure *structure = oz_structure_new(number);
  const char *name = oz_dataset_text(roi, OZ_TAG_ROI_NAME);
  oz_structure_set_name(structure, *name != '\0' ? name : NULL);
  double rgb[3];
  if (oz_dataset_numbers(outline, OZ_TAG_ROI_COLOR, rgb, 3) == 3) {
    structure->color = 0;
    for (int i = 0; i < 3; i++)
      structure->color = structure->color << 8 | (guint32)CLAMP(rgb[i], 0, 255);
  } else if (oz_structure_term(structure) != NULL) {
    structure->color = oz_structure_term(structure)->color;
  }
  return structure;
}

static gboolean is_outline_of_body(const OzSegment *segment) {
  const char *name = segment->structure->name;
  return name != NULL && g_regex_match_simple("^(body|external|skin|patient|outer contour)", name,
                                              G_REGEX_CASELESS, 0);
}

/* It overlaps every organ, and would push them all out of the first mask. */
static int compare_body_last(gconstpointer a, gconstpointer b) {
  return is_outline_of_body(*(OzSegment *const *)a) - is_outline_of_body(*(OzSegment *const *)b);
}

static gboolean read_rois(OzSegmentSet *set, OzDataset dataset, const char *frame_of_reference,
                          GArray *contours, GError **error) {
  g_auto(OzWarningList) thin = {0}, foreign = {0};
  guint16 last_spare = 0;
  OzDataset rois = oz_dataset_items(dataset, OZ_TAG_ROIS);
  for (OzDataset roi; oz_dataset_next(&rois, &roi);) {
    int number = oz_dataset_int(roi, OZ_TAG_ROI_NUMBER, 0);
    OzDataset outline = find_outline(dataset, number);
    const char *space = oz_dataset_text(roi, OZ_TAG_ROI_FRAME_OF_REFERENCE);
    gboolean is_foreign = *space != '\0' && !g_str_equal(space, frame_of_reference);
    if (is_foreign || has_only_points_or_lines(outline)) {
      oz_warning_list_add(is_foreign ? &foreign : &thin, "%s",
                          oz_dataset_text(roi, OZ_TAG_ROI_NAME));
      continue;
    }
    if (number < 1 || number > G_MAXUINT16)
      number = spare_number(dataset, &last_spare);
    if (!read_contours(contours, oz_segment_set_add(set, read_structure(roi, outline, number)),
                       outline, error))
      return FALSE;
  }
  g_ptr_array_sort(set->segments, compare_body_last);
  if (thin.count > 0)
    oz_warn(set->warnings, _("Points and open lines enclose nothing, and were left out: %s"),
            oz_warning_list_text(&thin));
  if (foreign.count > 0)
    oz_warn(set->warnings, _("Structures in another frame of reference were left out: %s"),
            oz_warning_list_text(&foreign));
  return contours->len > 0 ||
         oz_fail(error, OZ_ERROR_UNSUPPORTED, _("This RTSTRUCT has no closed contours"));
}

/* Placing */

/* Of the largest contour; zero when none has an area. */
static OzVec3 find_normal(const GArray *contours) {
  OzVec3 best = {0};
  for (guint i = 0; i < contours->len; i++) {
    const Contour *contour = &g_array_index(contours, Contour, i);
    OzVec3 area = {0}, start = point_of(contour, 0);
    for (guint j = 2; j < contour->points->len; j++)
      area = oz_vec3_add(area, 1,
                         oz_vec3_cross(oz_vec3_add(point_of(contour, j - 1), -1, start),
                                       oz_vec3_add(point_of(contour, j), -1, start)));
    if (oz_vec3_length(area) > oz_vec3_length(best))
      best = area;
  }
  return oz_vec3_length(best) > 0 ? oz_vec3_unit(best) : best;
}

/* The reference with the contours' axis last; or, for contours oblique to it, a finer grid of their
 * own. Returns that axis, or -1. */
static int choose_grid(OzGrid *grid, const OzGrid *reference, const GArray *contours) {
  OzVec3 normal = find_normal(contours);
  int axis = oz_axis_across(reference, normal);
  if (axis >= 0) {
    const int order[3] = {axis == 0 ? 1 : 0, axis == 2 ? 1 : 2, axis};
    *grid = *reference;
    for (int i = 0; i < 3; i++) {
      grid->size[i] = reference->size[order[i]];
      oz_vec3_into_grid(grid, i, oz_vec3_of_grid(reference, order[i]));
    }
    return axis;
  }
  double spacing = MIN(MIN(oz_grid_spacing(reference, 0), oz_grid_spacing(reference, 1)),
                       oz_grid_spacing(reference, 2));
  OzVec3 other = fabs(normal.x) < 0.7 ? (OzVec3){1, 0, 0} : (OzVec3){0, 1, 0};
  OzVec3 down = oz_vec3_unit(oz_vec3_cross(normal, other));
  *grid = (OzGrid){.size = {1, 1, 1}};
  oz_vec3_into_grid(grid, 0, oz_vec3_scale(0.7 * spacing, oz_vec3_cross(down, normal)));
  oz_vec3_into_grid(grid, 1, oz_vec3_scale(0.7 * spacing, down));
  oz_vec3_into_grid(grid, 2, oz_vec3_scale(0.7 * spacing, normal));
  oz_vec3_into_grid(grid, 3, point_of(&g_array_index(contours, Contour, 0), 0));
  return -1;
}

static double millimetres_per_slice(const OzLocator *locator) {
  return 1 / oz_vec3_length((OzVec3){locator->map[2][0], locator->map[2][1], locator->map[2][2]});
}

static gboolean measure_depth(Contour *contour, const OzLocator *locator, GError **error) {
  double low = INFINITY, high = -INFINITY, farthest = 0;
  for (guint i = 0; i < contour->points->len; i++) {
    low = MIN(low, oz_locate(locator, 2, point_of(contour, i)));
    high = MAX(high, oz_locate(locator, 2, point_of(contour, i)));
    for (int axis = 0; axis < 3; axis++)
      farthest = MAX(farthest, fabs(oz_locate(locator, axis, point_of(contour, i))));
  }
  contour->depth = (low + high) / 2;
  g_autofree char *name = oz_structure_display_name(contour->segment->structure);
  if (farthest > 2 * OZ_DICOM_LONGEST_SIDE)
    return oz_fail(error, OZ_ERROR_MISMATCH, _("A contour of “%s” lies far outside the image"),
                   name);
  if ((high - low) * millimetres_per_slice(locator) > FLAT_MM)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("The contours of “%s” do not lie in planes parallel to the others"), name);
  return TRUE;
}

static int compare_depths(gconstpointer a, gconstpointer b) {
  double first = ((const Contour *)a)->depth, second = ((const Contour *)b)->depth;
  return (first > second) - (first < second);
}

/* Sorts the contours, and gives those of one plane the same depth. Returns an OzSlab for each. */
static GArray *list_planes(GArray *contours, double tolerance) {
  GArray *planes = g_array_new(FALSE, FALSE, sizeof(OzSlab));
  /* For each structure, how many planes there were when it was last seen. */
  g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
  g_array_sort(contours, compare_depths);
  for (guint i = 0; i < contours->len; i++) {
    Contour *contour = &g_array_index(contours, Contour, i);
    OzSlab plane = {.depth = contour->depth, .source_uid = contour->source_uid};
    if (i > 0 && contour->depth - contour[-1].depth < tolerance)
      contour->depth = contour[-1].depth;
    else
      g_array_append_val(planes, plane);
    guint before = GPOINTER_TO_UINT(g_hash_table_lookup(seen, contour->segment));
    if (before > 0 && before + 1 == planes->len)
      g_array_index(planes, OzSlab, before - 1).continues = TRUE;
    g_hash_table_insert(seen, contour->segment, GUINT_TO_POINTER(planes->len));
  }
  return planes;
}

/* Filling */

static GArray *project(const Contour *contour, const OzLocator *locator) {
  GArray *polygon = g_array_sized_new(FALSE, FALSE, sizeof(OzPixelPoint), contour->points->len);
  for (guint i = 0; i < contour->points->len; i++) {
    OzPixelPoint point = {oz_locate(locator, 0, point_of(contour, i)),
                          oz_locate(locator, 1, point_of(contour, i))};
    g_array_append_val(polygon, point);
  }
  return polygon;
}

static void fill_plane(const Contour *contours, guint count, const OzLocator *locator,
                       OzSpan span) {
  g_autoptr(GHashTable) by_structure =
      g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
  g_autoptr(GHashTable) with_xor = g_hash_table_new(NULL, NULL);
  for (guint i = 0; i < count; i++) {
    if (contours[i].is_xor)
      g_hash_table_add(with_xor, contours[i].segment);
    GPtrArray *polygons = g_hash_table_lookup(by_structure, contours[i].segment);
    if (polygons == NULL)
      g_hash_table_insert(by_structure, contours[i].segment,
                          polygons = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref));
    g_ptr_array_add(polygons, project(&contours[i], locator));
  }
  GHashTableIter iterator;
  g_hash_table_iter_init(&iterator, by_structure);
  for (gpointer segment, polygons; g_hash_table_iter_next(&iterator, &segment, &polygons);) {
    g_autoptr(GArray) runs = oz_row_runs_new();
    if (g_hash_table_contains(with_xor, segment))
      oz_contours_fill_xor(polygons, runs);
    else
      oz_contours_fill(polygons, runs);
    for (guint i = 0; i < runs->len; i++)
      oz_segment_add_run(segment, 0, g_array_index(runs, OzRowRun, i), span);
  }
}

static void warn_of_empty(OzSegmentSet *set, const GArray *contours) {
  g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
  g_auto(OzWarningList) empty = {0};
  for (guint i = 0; i < contours->len; i++) {
    OzSegment *segment = g_array_index(contours, Contour, i).segment;
    if (segment->boxes->len == 0 && g_hash_table_add(named, segment)) {
      g_autofree char *name = oz_structure_display_name(segment->structure);
      oz_warning_list_add(&empty, "%s", name);
    }
  }
  if (empty.count > 0)
    oz_warn(set->warnings, _("Too small to hold the centre of a voxel, and so empty: %s"),
            oz_warning_list_text(&empty));
}

gboolean oz_segment_set_read_rtstruct(OzSegmentSet *set, const OzDicomFile *file,
                                      const char *frame_of_reference, const OzGrid *reference,
                                      const OzImage *image, GCancellable *cancellable,
                                      GError **error) {
  g_autoptr(GArray) contours = g_array_new(FALSE, FALSE, sizeof(Contour));
  g_array_set_clear_func(contours, contour_clear);
  if (!read_rois(set, file->dataset, frame_of_reference, contours, error))
    return FALSE;
  int axis = choose_grid(&set->grid, reference, contours);
  OzLocator locator = oz_locator_for(&set->grid);
  for (guint i = 0; i < contours->len; i++)
    if (!measure_depth(&g_array_index(contours, Contour, i), &locator, error))
      return FALSE;
  double mm = millimetres_per_slice(&locator);
  g_autoptr(GArray) planes = list_planes(contours, MAX(SAME_PLANE_MM / mm, 0.1));
  g_autofree OzSpan *spans = g_new0(OzSpan, planes->len);
  g_auto(OzReferences) references = oz_references_read(file);
  const OzTargetSlices target = {axis == 2 ? image : NULL, axis >= 0 ? set->grid.size[2] : 0, mm};
  oz_spans_find((OzSlab *)planes->data, (int)planes->len, &references, &target, spans,
                set->warnings);

  const Contour *all = (const Contour *)contours->data;
  for (guint plane = 0, start = 0, end = 0; plane < planes->len; plane++, start = end) {
    while (end < contours->len && all[end].depth == all[start].depth)
      end++;
    if (g_cancellable_set_error_if_cancelled(cancellable, error))
      return FALSE;
    if (spans[plane].first <= spans[plane].last)
      fill_plane(all + start, end - start, &locator, spans[plane]);
  }
  warn_of_empty(set, contours);
  return TRUE;
}
