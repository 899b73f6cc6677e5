#include "dicom/oz-stack.h"

#include <glib/gi18n-lib.h>

#include "base/oz-error.h"
#include "dicom/oz-listing.h"

OzStack *oz_stack_new(const OzDicomPlane *first) {
  OzStack *stack = g_new0(OzStack, 1);
  stack->planes = g_ptr_array_new();
  stack->first = first;
  stack->places = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
  return stack;
}

void oz_stack_free(OzStack *stack) {
  g_ptr_array_unref(stack->planes);
  g_ptr_array_unref(stack->places);
  g_free(stack->variant);
  g_free(stack);
}

static int compare(double a, double b) {
  return (a > b) - (a < b);
}

static int compare_depths(gconstpointer a, gconstpointer b, gpointer data) {
  const OzDicomPlane *first = *(OzDicomPlane *const *)a, *second = *(OzDicomPlane *const *)b;
  const OzVector *normal = data;
  return compare(oz_vector_dot(first->origin, *normal), oz_vector_dot(second->origin, *normal));
}

static int series_number(const OzDicomPlane *plane) {
  return oz_dataset_int(plane->file->dataset, OZ_TAG_SERIES_NUMBER, 0);
}

static int compare_times(const OzDicomPlane *a, const OzDicomPlane *b) {
  int order = compare(series_number(a), series_number(b));
  for (OzTime time = 0; order == 0 && time < OZ_N_TIMES; time++)
    order = compare(a->times[time], b->times[time]);
  return order != 0 ? order : a->frame - b->frame;
}

/* The planes lie in one array, in the order in which their files were found. */
static int compare_in_place(gconstpointer a, gconstpointer b) {
  const OzDicomPlane *first = *(OzDicomPlane *const *)a, *second = *(OzDicomPlane *const *)b;
  int order = compare_times(first, second);
  return order != 0 ? order : (first > second) - (first < second);
}

static int drop_duplicates(GPtrArray *place) {
  guint kept = 1, count = place->len;
  for (guint i = 1; i < count; i++)
    if (compare_times(place->pdata[kept - 1], place->pdata[i]) != 0)
      place->pdata[kept++] = place->pdata[i];
  g_ptr_array_set_size(place, (int)kept);
  return (int)(count - kept);
}

/* Above the noise in positions, and below the step of overlapping slices. */
static double same_place_mm(const OzDicomPlane *plane) {
  return MIN(0.1 * (plane->thickness > 0 ? plane->thickness : plane->spacing[0]), 0.3);
}

static guint place_size(const OzStack *stack, guint place) {
  return ((GPtrArray *)stack->places->pdata[place])->len;
}

/* In a tie, a cine has lost a plane, and a volume has had one repeated. */
static int usual_count(const OzStack *stack) {
  g_autofree guint *tally = g_new0(guint, stack->planes->len + 1);
  guint usual = 0;
  for (guint i = 0; i < stack->places->len; i++)
    tally[place_size(stack, i)]++;
  for (guint count = 1; count <= stack->planes->len; count++)
    if (tally[count] > tally[usual] || (tally[count] == tally[usual] && usual > 1))
      usual = count;
  return (int)usual;
}

void oz_stack_sort(OzStack *stack) {
  OzVector normal = oz_dicom_plane_normal(stack->first);
  g_ptr_array_sort_with_data(stack->planes, compare_depths, &normal);
  GPtrArray *place = NULL;
  double last = -INFINITY;
  for (guint i = 0; i < stack->planes->len; i++) {
    OzDicomPlane *plane = stack->planes->pdata[i];
    double depth = oz_vector_dot(plane->origin, normal);
    if (place == NULL || depth - last > same_place_mm(plane)) {
      g_ptr_array_add(stack->places, place = g_ptr_array_new());
      last = depth;
    }
    g_ptr_array_add(place, plane);
  }
  for (guint i = 0; i < stack->places->len; i++) {
    g_ptr_array_sort(stack->places->pdata[i], compare_in_place);
    stack->n_duplicates += drop_duplicates(stack->places->pdata[i]);
  }
  stack->n_frames = usual_count(stack);
}

const OzDicomPlane *oz_stack_plane(const OzStack *stack, guint place) {
  return ((GPtrArray *)stack->places->pdata[place])->pdata[0];
}

double oz_stack_depth(const OzStack *stack, guint place) {
  return oz_vector_dot(oz_stack_plane(stack, place)->origin, oz_dicom_plane_normal(stack->first));
}

static double time_at(const GPtrArray *place, guint index, OzTime time) {
  return ((const OzDicomPlane *)place->pdata[index])->times[time];
}

static gboolean rises(const GPtrArray *place, OzTime time) {
  for (guint i = 1; i < place->len; i++)
    if (time_at(place, i, time) <= time_at(place, i - 1, time))
      return FALSE;
  return TRUE;
}

/* The place with all frames that is nearest to this one. */
static const GPtrArray *complete_place_near(const OzStack *stack, guint place) {
  for (guint distance = 0;; distance++) {
    if (place >= distance && place_size(stack, place - distance) == (guint)stack->n_frames)
      return stack->places->pdata[place - distance];
    if (place + distance < stack->places->len &&
        place_size(stack, place + distance) == (guint)stack->n_frames)
      return stack->places->pdata[place + distance];
  }
}

/* Heart beats differ in length from slice to slice, so a place's own step counts its frames. */
static gboolean assign_by(OzTime time, const GPtrArray *place, const GPtrArray *complete,
                          const OzDicomPlane **column, guint stride) {
  if (!rises(complete, time) || !rises(place, time))
    return FALSE;
  const GPtrArray *measured = place->len >= 3 ? place : complete;
  double step = INFINITY;
  for (guint i = 1; i < measured->len; i++)
    step = MIN(step, time_at(measured, i, time) - time_at(measured, i - 1, time));
  g_autofree double *frames = g_new(double, place->len);
  for (guint i = 0; i < place->len; i++) {
    double before = i > 0 ? time_at(place, i - 1, time) : time_at(complete, 0, time);
    frames[i] = (i > 0 ? frames[i - 1] : 0) + round((time_at(place, i, time) - before) / step);
    if (!(frames[i] >= 0 && frames[i] < complete->len))
      return FALSE;
  }
  for (guint i = 0; i < place->len; i++)
    column[(size_t)frames[i] * stride] = place->pdata[i];
  return TRUE;
}

static gboolean assign_frames(const OzStack *stack, guint index, const OzDicomPlane **table) {
  const GPtrArray *place = stack->places->pdata[index];
  guint n_frames = stack->n_frames, stride = stack->places->len;
  if (place->len < n_frames) {
    for (OzTime time = 0; time <= OZ_TIME_OF_DAY; time++)
      if (assign_by(time, place, complete_place_near(stack, index), table + index, stride))
        return TRUE;
    return FALSE;
  }
  /* Either the slice was taken again, and the last attempt counts, or it has more phases. */
  for (size_t frame = 0; frame < n_frames; frame++)
    table[frame * stride + index] =
        place->pdata[place->len % n_frames == 0 ? place->len - n_frames + frame
                                                : (frame * place->len + n_frames / 2) / n_frames];
  return TRUE;
}

static void warn_of_table(const OzStack *stack, const OzDicomPlane **table, GPtrArray *warnings) {
  g_auto(OzListing) surplus = {0}, missing = {0};
  for (guint i = 0; i < stack->places->len; i++) {
    double depth = oz_slice_location(stack->first, oz_stack_depth(stack, i));
    if (place_size(stack, i) > (guint)stack->n_frames)
      oz_listing_add(&surplus, _("%.1f mm"), depth);
    for (int frame = 0; frame < stack->n_frames; frame++)
      if (table[(size_t)frame * stack->places->len + i] == NULL)
        oz_listing_add(&missing, _("frame %d at %.1f mm"), frame + 1, depth);
  }
  if (stack->n_duplicates > 0)
    oz_warn(warnings,
            ngettext("%d duplicate image was set aside", "%d duplicate images were set aside",
                     stack->n_duplicates),
            stack->n_duplicates);
  if (surplus.count > 0)
    oz_warn(warnings,
            _("Some positions have more images than the rest, and the surplus was set aside (of "
              "repeats, the earlier): %s"),
            oz_listing_text(&surplus));
  if (missing.count > 0)
    oz_warn(warnings,
            ngettext("%d image is missing, and was copied from the nearest frame: %s",
                     "%d images are missing, and were copied from the nearest frame: %s",
                     missing.count),
            missing.count, oz_listing_text(&missing));
}

const OzDicomPlane **oz_stack_tabulate(const OzStack *stack, GPtrArray *warnings, GError **error) {
  g_autofree const OzDicomPlane **table =
      oz_try_alloc((size_t)stack->n_frames * stack->places->len, sizeof *table, error);
  if (table == NULL)
    return NULL;
  for (guint i = 0; i < stack->places->len; i++) {
    if (!assign_frames(stack, i, table)) {
      oz_fail(error, OZ_ERROR_AMBIGUOUS,
              _("Images are missing: the slice at %.1f mm has %u of %d frames, and their times do "
                "not say which"),
              oz_slice_location(stack->first, oz_stack_depth(stack, i)), place_size(stack, i),
              stack->n_frames);
      return NULL;
    }
  }
  warn_of_table(stack, table, warnings);
  return g_steal_pointer(&table);
}

double *oz_stack_frame_times(const OzStack *stack) {
  const GPtrArray *place = complete_place_near(stack, stack->places->len / 2);
  OzTime time = rises(place, OZ_TIME_TRIGGER) ? OZ_TIME_TRIGGER : OZ_TIME_OF_DAY;
  if (stack->n_frames == 1 || !rises(place, time))
    return NULL;
  double *times = g_new(double, place->len);
  for (guint i = 0; i < place->len; i++)
    times[i] = time_at(place, i, time) - (time == OZ_TIME_OF_DAY ? time_at(place, 0, time) : 0);
  return times;
}
