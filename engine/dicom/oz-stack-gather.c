/* Which planes belong together. A series can hold several stacks (the planes of a scout, the echoes
 * of an MR, the passes of a CT), and a stack can be spread over a series for each slice. */
#include <glib/gi18n-lib.h>

#include "engine/dicom/oz-stack.h"

/* Within one pass of a CT, no image follows the last by more than this. */
#define LONGEST_PAUSE_MS 10000
/* Passes that start within this time of each other were taken together. */
#define TOGETHER_MS 5000

typedef char *(*KeyFunc)(const OzDicomPlane *plane);

static GPtrArray *stacks_new(void) {
  return g_ptr_array_new_with_free_func((GDestroyNotify)oz_stack_free);
}

/* A stack for each key and geometry. */
static GPtrArray *partition(const GPtrArray *planes, KeyFunc key_of) {
  GPtrArray *stacks = stacks_new();
  g_autoptr(GHashTable) by_key =
      g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
  for (guint i = 0; i < planes->len; i++) {
    OzDicomPlane *plane = planes->pdata[i];
    g_autofree char *key = key_of(plane);
    GPtrArray *alike = g_hash_table_lookup(by_key, key);
    if (alike == NULL)
      g_hash_table_insert(by_key, g_steal_pointer(&key), alike = g_ptr_array_new());
    OzStack *stack = NULL;
    for (guint j = 0; stack == NULL && j < alike->len; j++)
      if (oz_dicom_planes_match(((OzStack *)alike->pdata[j])->first, plane))
        stack = alike->pdata[j];
    if (stack == NULL) {
      g_ptr_array_add(stacks, stack = oz_stack_new(plane));
      g_ptr_array_add(alike, stack);
    }
    g_ptr_array_add(stack->planes, plane);
  }
  return stacks;
}

static void sort_all(const GPtrArray *stacks) {
  for (guint i = 0; i < stacks->len; i++)
    oz_stack_sort(stacks->pdata[i]);
}

/* By series */

static char *series_key(const OzDicomPlane *plane) {
  OzDataset dataset = plane->file->dataset;
  const char *uid = oz_dataset_text(dataset, OZ_TAG_SERIES_UID);
  g_autofree char *folder = g_path_get_dirname(plane->file->path);
  /* Anonymisers blank the UID, or give all series the same. */
  return g_strdup_printf("%s\n%s\n%s\n%s\n%s\n%s\n%d %d\n%s", uid,
                         oz_dataset_text(dataset, OZ_TAG_STUDY_UID),
                         oz_dataset_text(dataset, OZ_TAG_SERIES_NUMBER),
                         oz_dataset_text(dataset, OZ_TAG_PATIENT_ID), *uid == '\0' ? folder : "",
                         *uid == '\0' ? oz_dataset_text(dataset, OZ_TAG_FRAME_OF_REFERENCE) : "",
                         oz_dataset_int(dataset, OZ_TAG_SAMPLES, 1),
                         oz_dataset_has_value(dataset, OZ_TAG_IMAGE_TYPE, "LOCALIZER"),
                         !plane->placed && plane->format.n_frames > 1 ? plane->file->path : "");
}

static int compare_instances(gconstpointer a, gconstpointer b) {
  const OzDicomPlane *first = *(OzDicomPlane *const *)a, *second = *(OzDicomPlane *const *)b;
  double difference = first->times[OZ_TIME_INSTANCE] - second->times[OZ_TIME_INSTANCE];
  return (difference > 0) - (difference < 0);
}

/* Planes without a position are stacked in their order, unless they are frames in time. */
static void make_up_positions(OzStack *stack) {
  const OzDicomPlane *first = stack->first;
  if (first->placed || first->indexed ||
      oz_dataset_number(first->file->dataset, OZ_TAG_FRAME_TIME, 0) > 0)
    return;
  double step = first->pitch > 0 ? first->pitch : first->thickness > 0 ? first->thickness : 1;
  g_ptr_array_sort(stack->planes, compare_instances);
  for (guint i = 0; i < stack->planes->len; i++)
    ((OzDicomPlane *)stack->planes->pdata[i])->origin = (OzVec3){0, 0, i * step};
}

/* Within a series. These keys are also what the user sees. */

static char *contrast_key(const OzDicomPlane *plane) {
  if (plane->echo == 0)
    return g_strdup(plane->component);
  return g_strchug(g_strdup_printf(_("%s TE %.3g ms"), plane->component, plane->echo));
}

static char *acquisition_key(const OzDicomPlane *plane) {
  return g_strdup_printf(_("acquisition %.0f"), plane->times[OZ_TIME_ACQUISITION]);
}

static char *pass_key(const OzDicomPlane *plane) {
  return g_strdup_printf(_("pass %d"), plane->pass + 1);
}

static gboolean is_ct(const OzStack *stack) {
  return oz_dataset_has_value(stack->first->file->dataset, OZ_TAG_MODALITY, "CT");
}

static int compare_passes(gconstpointer a, gconstpointer b) {
  const OzDicomPlane *first = *(OzDicomPlane *const *)a, *second = *(OzDicomPlane *const *)b;
  double difference = first->times[OZ_TIME_OF_DAY] - second->times[OZ_TIME_OF_DAY];
  if (first->has_agent != second->has_agent)
    return first->has_agent - second->has_agent;
  return (difference > 0) - (difference < 0);
}

/* For passes that share an acquisition number: a new one starts with the contrast agent, and in a
 * CT after a pause. */
static void number_passes(const OzStack *stack) {
  g_autoptr(GPtrArray) planes = g_ptr_array_copy(stack->planes, NULL, NULL);
  g_ptr_array_sort(planes, compare_passes);
  double longest = is_ct(stack) ? LONGEST_PAUSE_MS : INFINITY;
  for (guint i = 1; i < planes->len; i++) {
    OzDicomPlane *plane = planes->pdata[i], *last = planes->pdata[i - 1];
    double pause = plane->times[OZ_TIME_OF_DAY] - last->times[OZ_TIME_OF_DAY];
    plane->pass = last->pass + (plane->has_agent != last->has_agent || pause > longest);
  }
}

static gboolean repeats_places(const OzStack *stack, const GPtrArray *parts) {
  guint places = 0;
  for (guint i = 0; i < parts->len; i++)
    places += ((OzStack *)parts->pdata[i])->places->len;
  return places >= 1.5 * stack->places->len;
}

static gboolean is_uneven(const OzStack *stack) {
  double least = INFINITY, most = 0;
  for (guint i = 1; i < stack->places->len; i++) {
    double gap = oz_stack_depth(stack, i) - oz_stack_depth(stack, i - 1);
    least = MIN(least, gap);
    most = MAX(most, gap);
  }
  return most > 1.2 * least;
}

static double start_of(const OzStack *stack) {
  double start = INFINITY;
  for (guint i = 0; i < stack->places->len; i++)
    start = MIN(start, oz_stack_plane(stack, i)->times[OZ_TIME_OF_DAY]);
  return start;
}

/* Whether its slices leave no room for others between them. */
static gboolean is_contiguous(const OzStack *stack) {
  guint steps = stack->places->len - 1;
  return oz_stack_depth(stack, steps) - oz_stack_depth(stack, 0) <
         1.3 * steps * stack->first->thickness;
}

/* Of acquisitions whose slices alternate evenly. The parts of an interleaved scan fill each other's
 * gaps, and in an MR can be minutes apart. Phases are each a whole volume, or differ in contrast.
 */
static gboolean are_phases(const OzStack *stack, const GPtrArray *parts) {
  double earliest = INFINITY, latest = 0;
  gboolean all_contiguous = TRUE;
  for (guint i = 0; i < parts->len; i++) {
    const OzStack *part = parts->pdata[i];
    if (part->first->has_agent != stack->first->has_agent)
      return TRUE;
    earliest = MIN(earliest, start_of(part));
    latest = MAX(latest, start_of(part));
    all_contiguous = all_contiguous && is_contiguous(part);
  }
  if (all_contiguous)
    return latest == 0 ? is_ct(stack) : latest - earliest > TOGETHER_MS;
  return is_ct(stack) && latest - earliest > 2 * LONGEST_PAUSE_MS;
}

/* Acquisitions that follow each other, interleave or repeat exactly are one image. Those that only
 * overlap, as an arterial pass over the liver and a portal one over the whole abdomen, are not. */
static gboolean overlap_in_part(const OzStack *stack, const GPtrArray *parts) {
  double covered = 0;
  guint irregular = 0;
  for (guint i = 0; i < parts->len; i++) {
    const OzStack *part = parts->pdata[i];
    if (part->places->len < 3 || part->n_frames > 1)
      return FALSE;
    covered += oz_stack_depth(part, part->places->len - 1) - oz_stack_depth(part, 0);
  }
  for (guint i = 0; i < stack->places->len; i++)
    irregular += ((GPtrArray *)stack->places->pdata[i])->len != (guint)stack->n_frames;
  double extent = oz_stack_depth(stack, stack->places->len - 1) - oz_stack_depth(stack, 0);
  if (covered < 1.1 * extent)
    return FALSE;
  if (stack->n_frames <= 2 && irregular > MAX(2, stack->places->len / 10))
    return TRUE;
  return stack->n_frames == 1 && (is_uneven(stack) || are_phases(stack, parts));
}

/* Takes `stacks`. */
static GPtrArray *split(GPtrArray *stacks, KeyFunc key_of,
                        gboolean (*are_apart)(const OzStack *stack, const GPtrArray *parts)) {
  GPtrArray *result = stacks_new();
  for (guint i = 0; i < stacks->len; i++) {
    g_autoptr(OzStack) stack = stacks->pdata[i];
    g_autoptr(GPtrArray) parts = partition(stack->planes, key_of);
    if (parts->len > 1)
      sort_all(parts);
    if (parts->len == 1 || !are_apart(stack, parts)) {
      g_ptr_array_add(result, g_steal_pointer(&stack));
      continue;
    }
    for (guint j = 0; j < parts->len; j++) {
      OzStack *part = parts->pdata[j];
      g_autofree char *key = key_of(part->first);
      part->variant = g_strjoin(", ", key, stack->variant, NULL);
    }
    g_ptr_array_extend_and_steal(result, g_steal_pointer(&parts));
  }
  g_free(g_ptr_array_free(stacks, FALSE));
  return result;
}

/* Across series */

/* Scanners number the slices of a short-axis stack in its description: "cine_SAX_b7". Single planes
 * that share a series number have had their series UIDs replaced file by file. */
static char *slice_key(const OzStack *stack) {
  const OzDicomPlane *plane = stack->first;
  GString *key = g_string_new(NULL);
  for (const char *at = oz_dicom_plane_text(plane, OZ_TAG_SERIES_DESCRIPTION); *at != '\0'; at++)
    if (!g_ascii_isdigit(*at))
      g_string_append_c(key, *at);
  g_string_append_printf(
      key, "\n%s\n%s\n%s\n%s\n%s\n%s", oz_dicom_plane_text(plane, OZ_TAG_PATIENT_ID),
      oz_dicom_plane_text(plane, OZ_TAG_STUDY_UID), oz_dicom_plane_text(plane, OZ_TAG_MODALITY),
      oz_dicom_plane_text(plane, OZ_TAG_FRAME_OF_REFERENCE),
      stack->variant != NULL ? stack->variant : "",
      stack->n_frames > 1 ? "cine" : oz_dicom_plane_text(plane, OZ_TAG_SERIES_NUMBER));
  return g_string_free(key, FALSE);
}

/* Marks the stacks that it joins by clearing their keys. */
static OzStack *join_slices(const GPtrArray *stacks, char **keys, guint start) {
  const OzStack *model = stacks->pdata[start];
  g_autoptr(OzStack) joined = oz_stack_new(model->first);
  g_autoptr(GPtrArray) joined_keys = g_ptr_array_new();
  for (guint i = start; i < stacks->len; i++) {
    const OzStack *stack = stacks->pdata[i];
    if (g_strcmp0(keys[i], keys[start]) == 0 && oz_dicom_planes_match(stack->first, model->first)) {
      g_ptr_array_extend(joined->planes, stack->planes, NULL, NULL);
      g_ptr_array_add(joined_keys, &keys[i]);
    }
  }
  oz_stack_sort(joined);
  if (joined->places->len < 3)
    return NULL;
  joined->variant = g_strdup(model->variant);
  for (guint i = 0; i < joined_keys->len; i++)
    **(char **)joined_keys->pdata[i] = '\0';
  return g_steal_pointer(&joined);
}

/* Takes `stacks`. */
static GPtrArray *join(GPtrArray *stacks) {
  GPtrArray *result = stacks_new();
  g_autoptr(GPtrArray) owner = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; i < stacks->len; i++) {
    const OzStack *stack = stacks->pdata[i];
    g_ptr_array_add(owner,
                    stack->places->len == 1 && stack->first->placed ? slice_key(stack) : NULL);
  }
  char **keys = (char **)owner->pdata;
  for (guint i = 0; i < stacks->len; i++) {
    OzStack *joined = keys[i] != NULL && *keys[i] != '\0' ? join_slices(stacks, keys, i) : NULL;
    if (joined != NULL)
      g_ptr_array_add(result, joined);
    if (keys[i] != NULL && *keys[i] == '\0')
      oz_stack_free(stacks->pdata[i]);
    else
      g_ptr_array_add(result, stacks->pdata[i]);
  }
  g_free(g_ptr_array_free(stacks, FALSE));
  return result;
}

GPtrArray *oz_stacks_gather(GArray *planes) {
  g_autoptr(GPtrArray) all = g_ptr_array_sized_new(planes->len);
  for (guint i = 0; i < planes->len; i++)
    g_ptr_array_add(all, &g_array_index(planes, OzDicomPlane, i));
  GPtrArray *stacks = partition(all, series_key);
  for (guint i = 0; i < stacks->len; i++)
    make_up_positions(stacks->pdata[i]);
  sort_all(stacks);
  stacks = split(stacks, contrast_key, repeats_places);
  stacks = split(stacks, acquisition_key, overlap_in_part);
  for (guint i = 0; i < stacks->len; i++)
    number_passes(stacks->pdata[i]);
  stacks = split(stacks, pass_key, overlap_in_part);
  return join(stacks);
}
