#include "engine/dicom/oz-stack.h"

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
  const OzVec3 *normal = data;
  return compare(oz_vec3_dot(first->origin, *normal), oz_vec3_dot(second->origin, *normal));
}

static int series_number(const OzDicomPlane *plane) {
  return oz_dataset_int(plane->file->dataset, OZ_TAG_SERIES_NUMBER, 0);
}

static int compare_times(const OzDicomPlane *a, const OzDicomPlane *b) {
  int order = compare(series_number(a), series_number(b));
  for (OzTime time = 0; order == 0 && time < OZ_N_TIMES; time++)
    order = compare(a->times[time], b->times[time]);
  if (order == 0)
    order = a->frame - b->frame;
  return order != 0 ? order : oz_plane_traits_compare(&a->traits, &b->traits);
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

guint oz_stack_count_at(const OzStack *stack, guint place) {
  return ((GPtrArray *)stack->places->pdata[place])->len;
}

/* In a tie, a cine has lost a plane, and a volume has had one repeated. */
static int usual_count(const OzStack *stack) {
  g_autofree guint *tally = g_new0(guint, stack->planes->len + 1);
  guint usual = 0;
  for (guint i = 0; i < stack->places->len; i++)
    tally[oz_stack_count_at(stack, i)]++;
  for (guint count = 1; count <= stack->planes->len; count++)
    if (tally[count] > tally[usual] || (tally[count] == tally[usual] && usual > 1))
      usual = count;
  return (int)usual;
}

static int compare_traits(gconstpointer a, gconstpointer b) {
  const OzDicomPlane *first = *(OzDicomPlane *const *)a, *second = *(OzDicomPlane *const *)b;
  return oz_plane_traits_compare(&first->traits, &second->traits);
}

static gboolean have_same_traits(const GPtrArray *a, const GPtrArray *b) {
  for (guint i = 0; i < a->len; i++)
    if (compare_traits(&a->pdata[i], &b->pdata[i]) != 0)
      return FALSE;
  return TRUE;
}

/* The sort is stable, so planes of equal traits stay in order of time. */
static GPtrArray *sorted_by_traits(GPtrArray *place) {
  GPtrArray *copy = g_ptr_array_copy(place, NULL, NULL);
  g_ptr_array_sort(copy, compare_traits);
  return copy;
}

/* Whether two neighbours hold the same kinds of image, which their times put in different orders.
 */
static gboolean mixes_traits(const OzStack *stack) {
  GPtrArray *last = NULL;
  for (guint i = 0; stack->n_frames > 1 && i < stack->places->len; i++) {
    GPtrArray *place = stack->places->pdata[i];
    if (place->len != (guint)stack->n_frames)
      continue;
    if (last != NULL && !have_same_traits(last, place)) {
      g_autoptr(GPtrArray) first = sorted_by_traits(last), second = sorted_by_traits(place);
      if (have_same_traits(first, second))
        return TRUE;
    }
    last = place;
  }
  return FALSE;
}

void oz_stack_sort(OzStack *stack) {
  OzVec3 normal = oz_dicom_plane_normal(stack->first);
  g_ptr_array_sort_with_data(stack->planes, compare_depths, &normal);
  GPtrArray *place = NULL;
  double last = -INFINITY;
  for (guint i = 0; i < stack->planes->len; i++) {
    OzDicomPlane *plane = stack->planes->pdata[i];
    double depth = oz_vec3_dot(plane->origin, normal);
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
  if (mixes_traits(stack))
    for (guint i = 0; i < stack->places->len; i++)
      g_ptr_array_sort(stack->places->pdata[i], compare_traits);
}

const OzDicomPlane *oz_stack_plane(const OzStack *stack, guint place) {
  return ((GPtrArray *)stack->places->pdata[place])->pdata[0];
}

double oz_stack_depth(const OzStack *stack, guint place) {
  return oz_vec3_dot(oz_stack_plane(stack, place)->origin, oz_dicom_plane_normal(stack->first));
}
