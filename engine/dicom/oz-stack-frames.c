/* Which of a place's planes goes to which frame, when places differ in how many they have. */
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-warnings.h"
#include "engine/dicom/oz-stack.h"

static double time_at(const GPtrArray *place, guint index, OzTime time) {
  return ((const OzDicomPlane *)place->pdata[index])->times[time];
}

static gboolean rises(const GPtrArray *place, OzTime time) {
  for (guint i = 1; i < place->len; i++)
    if (time_at(place, i, time) <= time_at(place, i - 1, time))
      return FALSE;
  return TRUE;
}

static double least_step(const GPtrArray *place, OzTime time) {
  double step = INFINITY;
  for (guint i = 1; i < place->len; i++)
    step = MIN(step, time_at(place, i, time) - time_at(place, i - 1, time));
  return step;
}

/* The place with all frames that is nearest to this one. */
static const GPtrArray *complete_place_near(const OzStack *stack, guint place) {
  for (guint distance = 0;; distance++) {
    if (place >= distance && oz_stack_count_at(stack, place - distance) == (guint)stack->n_frames)
      return stack->places->pdata[place - distance];
    if (place + distance < stack->places->len &&
        oz_stack_count_at(stack, place + distance) == (guint)stack->n_frames)
      return stack->places->pdata[place + distance];
  }
}

/* Heart beats differ in length from slice to slice, so a place's own step counts its frames. */
static gboolean assign_by(OzTime time, const GPtrArray *place, const GPtrArray *complete,
                          const OzDicomPlane **column, guint stride) {
  if (!rises(complete, time) || !rises(place, time))
    return FALSE;
  double step = least_step(place->len >= 3 ? place : complete, time);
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

static gboolean are_alike(const OzDicomPlane *a, const OzDicomPlane *b) {
  return oz_plane_traits_compare(&a->traits, &b->traits) == 0;
}

/* Each plane takes the first free frame of its kind, or else replaces the last, as a repeat. Where
 * a kind has several frames, that is a guess. */
static gboolean assign_by_traits(const GPtrArray *place, const GPtrArray *complete,
                                 gboolean may_guess, const OzDicomPlane **column, guint stride) {
  g_autofree const OzDicomPlane **found = g_new0(const OzDicomPlane *, complete->len);
  for (guint i = 0; i < place->len; i++) {
    guint frame = 0, matches = 0;
    for (guint j = 0; j < complete->len; j++)
      if (are_alike(place->pdata[i], complete->pdata[j]) &&
          (matches++ == 0 || found[frame] != NULL))
        frame = j;
    if (matches == 0 || matches == complete->len || (matches > 1 && !may_guess))
      return FALSE;
    found[frame] = place->pdata[i];
  }
  for (size_t frame = 0; frame < complete->len; frame++)
    column[frame * stride] = found[frame];
  return TRUE;
}

/* Whether a place divides the heart beat into another number of phases, rather than lacks some: its
 * own steps then make up the beat better than the usual number of them would. */
static gboolean has_other_phases(const GPtrArray *place, const GPtrArray *complete, OzTime time) {
  if (place->len < 2 || complete->len < 2 || place->len == complete->len || !rises(place, time) ||
      !rises(complete, time))
    return FALSE;
  double start = time_at(complete, 0, time), usual = complete->len;
  double beat = (time_at(complete, complete->len - 1, time) - start) * usual / (usual - 1);
  double step = least_step(place, time), end = time_at(place, place->len - 1, time);
  if (place->len > complete->len)
    return end - start < 1.5 * beat;
  double phases = round((end - start) / step) + 1;
  return phases < usual && fabs(phases * step - beat) < fabs(usual * step - beat);
}

/* The time by which a place has other phases than the rest, or OZ_N_TIMES. */
static OzTime find_other_phases(const OzStack *stack, guint index) {
  const GPtrArray *place = stack->places->pdata[index],
                  *complete = complete_place_near(stack, index);
  if (has_other_phases(place, complete, OZ_TIME_TRIGGER))
    return OZ_TIME_TRIGGER;
  return has_other_phases(place, complete, OZ_TIME_PERCENTAGE) ? OZ_TIME_PERCENTAGE : OZ_N_TIMES;
}

static void assign_nearest(OzTime time, const GPtrArray *place, const GPtrArray *complete,
                           const OzDicomPlane **column, guint stride) {
  for (guint frame = 0, i = 0; frame < complete->len; frame++) {
    double wanted = time_at(complete, frame, time);
    while (i + 1 < place->len &&
           time_at(place, i + 1, time) - wanted < wanted - time_at(place, i, time))
      i++;
    column[(size_t)frame * stride] = place->pdata[i];
  }
}

static gboolean assign_frames(const OzStack *stack, guint index, const OzDicomPlane **table) {
  const GPtrArray *place = stack->places->pdata[index],
                  *complete = complete_place_near(stack, index);
  guint n_frames = stack->n_frames, stride = stack->places->len;
  OzTime phase = find_other_phases(stack, index);
  if (phase != OZ_N_TIMES) {
    assign_nearest(phase, place, complete, table + index, stride);
    return TRUE;
  }
  if (place->len != n_frames && assign_by_traits(place, complete, FALSE, table + index, stride))
    return TRUE;
  if (place->len < n_frames) {
    for (OzTime time = 0; time <= OZ_TIME_OF_DAY; time++)
      if (assign_by(time, place, complete, table + index, stride))
        return TRUE;
    return assign_by_traits(place, complete, TRUE, table + index, stride);
  }
  /* Either the slice was taken again, and the last attempt counts, or it has more phases. */
  for (size_t frame = 0; frame < n_frames; frame++)
    table[frame * stride + index] =
        place->pdata[place->len % n_frames == 0 ? place->len - n_frames + frame
                                                : (frame * place->len + n_frames / 2) / n_frames];
  return TRUE;
}

static void warn_of_table(const OzStack *stack, const OzDicomPlane **table, GPtrArray *warnings) {
  g_auto(OzWarningList) rephased = {0}, surplus = {0}, missing = {0};
  for (guint i = 0; i < stack->places->len; i++) {
    double depth = oz_slice_location(stack->first, oz_stack_depth(stack, i));
    if (find_other_phases(stack, i) != OZ_N_TIMES)
      oz_warning_list_add(&rephased, _("%u at %.1f mm"), oz_stack_count_at(stack, i), depth);
    else if (oz_stack_count_at(stack, i) > (guint)stack->n_frames)
      oz_warning_list_add(&surplus, _("%.1f mm"), depth);
    for (int frame = 0; frame < stack->n_frames; frame++)
      if (table[(size_t)frame * stack->places->len + i] == NULL)
        oz_warning_list_add(&missing, _("frame %d at %.1f mm"), frame + 1, depth);
  }
  if (stack->n_duplicates > 0)
    oz_warn(warnings,
            ngettext("%d duplicate image was set aside", "%d duplicate images were set aside",
                     stack->n_duplicates),
            stack->n_duplicates);
  if (rephased.count > 0)
    oz_warn(warnings,
            _("Some slices have another number of phases than the rest, and each frame shows their "
              "image that is nearest in trigger time: %s"),
            oz_warning_list_text(&rephased));
  if (surplus.count > 0)
    oz_warn(warnings,
            _("Some positions have more images than the rest, and the surplus was set aside (of "
              "repeats, the earlier): %s"),
            oz_warning_list_text(&surplus));
  if (missing.count > 0)
    oz_warn(warnings,
            ngettext("%d image is missing, and was copied from the nearest frame: %s",
                     "%d images are missing, and were copied from the nearest frame: %s",
                     missing.count),
            missing.count, oz_warning_list_text(&missing));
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
              oz_slice_location(stack->first, oz_stack_depth(stack, i)),
              oz_stack_count_at(stack, i), stack->n_frames);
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
