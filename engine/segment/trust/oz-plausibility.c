#include "engine/segment/trust/oz-plausibility.h"

#include "engine/base/oz-statistics.h"
#include "engine/labels/oz-label-stats.h"
#include "engine/segment/trust/oz-organ-facts.h"

/* So many organs tell where the body lies, and how large it is, whatever one of them does. */
#define LEAST_ORGANS 3
#define SMALLEST_SCALE 0.4
/* With fewer, the patient may be a child. */
#define CHILD_SCALE 0.7
/* An organ may lie so many standard deviations from its place, and so many millimetres more. */
#define DEVIATIONS 3.5
#define SLACK_MM 20.0
/* An organ has a side if it usually lies this far from the middle. */
#define SIDE_MM 25.0
/* An axis is reversed when the organs' places along it correlate with the usual ones below this,
 * and those spread by more than so many millimetres. */
#define REVERSED (-0.6)
#define LEAST_SPREAD_MM 15.0
/* The same when an organ that is widest above has its centre below this share of its height. */
#define LOW_CENTRE 0.46

/* One structure of which something is known, in one frame. */
typedef struct {
  const OzOrganFacts *facts;
  const OzTerm *term;
  guint16 label;
  double volume_ml; /* the rest holds only where this is above 0 */
  gboolean is_cut_off;
  OzVec3 centre;
  double height_of_centre; /* as a share of its box's */
} Organ;

/* Where the usual places lie in this scan: at origin + scale * place. */
typedef struct {
  int n_organs; /* that had a say */
  OzVec3 origin;
  double scale;
} Body;

typedef struct {
  OzAssessment *assessment;
  const OzMask *mask;
  int frame;
  Organ *organs;
  guint n_organs;
} Frame;

static void flag(OzAssessment *assessment, int frame, guint16 label, OzFlagReason reason) {
  for (guint i = 0; i < assessment->estimates->len; i++) {
    OzEstimate *estimate = &g_array_index(assessment->estimates, OzEstimate, i);
    if (estimate->frame != frame || estimate->label != label)
      continue;
    estimate->flags |= reason == OZ_REASON_NOT_FOUND ? OZ_FLAG_MISSING : OZ_FLAG_IMPLAUSIBLE;
    estimate->reason = MAX(estimate->reason, reason);
  }
}

static void flag_organ(const Frame *frame, const Organ *organ, OzFlagReason reason) {
  flag(frame->assessment, frame->frame, organ->label, reason);
}

static void place_organ(Organ *organ, const OzLabelStats *stats, const OzGrid *grid) {
  double centre[3];
  for (int axis = 0; axis < 3; axis++)
    centre[axis] = (double)stats->sum[axis] / (double)stats->count;
  organ->volume_ml = stats->volume_ml;
  organ->is_cut_off = stats->is_cut_off;
  organ->centre = oz_vec3_of_coordinates(grid, centre);
  const OzAxes axes = oz_grid_patient_axes(grid);
  const int up = axes.grid_axis[2];
  const double share = (centre[up] - stats->box.first[up] + 0.5) / oz_box_size(&stats->box, up);
  organ->height_of_centre = axes.stride[2] > 0 ? share : 1 - share;
}

static GArray *list_organs(const OzMask *mask, int frame) {
  g_autoptr(GArray) all = oz_label_stats_measure(mask, mask, frame);
  GArray *organs = g_array_new(FALSE, FALSE, sizeof(Organ));
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    const OzTerm *term = oz_structure_term(structure);
    Organ organ = {.facts = oz_organ_facts_of_term(term), .term = term, .label = structure->number};
    const OzLabelStats *stats = oz_label_stats_find(all, structure->number);
    if (stats != NULL)
      place_organ(&organ, stats, &mask->grid);
    if (organ.facts != NULL)
      g_array_append_val(organs, organ);
  }
  return organs;
}

/* The body */

static gboolean is_of_heart(const Organ *organ) {
  return organ->facts->part == OZ_BODY_HEART;
}

/* A speck says nothing of where the body lies. */
static gboolean is_landmark(const Organ *organ, gboolean of_heart) {
  return oz_organ_facts_have_place(organ->facts) && is_of_heart(organ) == of_heart &&
         organ->volume_ml > 0.05 * organ->facts->usual_ml;
}

static double take_median(GArray *values) {
  return oz_quantile((double *)values->data, values->len, 0.5);
}

/* A child's organs are all small, which is no fault of any. */
static double find_scale(const Frame *frame, gboolean of_heart) {
  g_autoptr(GArray) scales = g_array_new(FALSE, FALSE, sizeof(double));
  for (const Organ *organ = frame->organs; organ < frame->organs + frame->n_organs; organ++)
    if (is_landmark(organ, of_heart) && !organ->is_cut_off)
      g_array_append_vals(scales, &(double){cbrt(organ->volume_ml / organ->facts->usual_ml)}, 1);
  if (scales->len < LEAST_ORGANS)
    return 1;
  const double scale = take_median(scales);
  return CLAMP(scale, SMALLEST_SCALE, 1.2);
}

static Body find_body(const Frame *frame, gboolean of_heart) {
  Body body = {.scale = find_scale(frame, of_heart)};
  double origin[3] = {0};
  for (int axis = 0; axis < 3; axis++) {
    g_autoptr(GArray) origins = g_array_new(FALSE, FALSE, sizeof(double));
    for (const Organ *organ = frame->organs; organ < frame->organs + frame->n_organs; organ++) {
      const OzVec3 own = oz_vec3_add(organ->centre, -body.scale, organ->facts->centre);
      if (is_landmark(organ, of_heart))
        g_array_append_vals(origins, &(double){oz_vec3_get(own, axis)}, 1);
    }
    body.n_organs = (int)origins->len;
    origin[axis] = origins->len > 0 ? take_median(origins) : 0;
  }
  body.origin = (OzVec3){origin[0], origin[1], origin[2]};
  return body;
}

static gboolean is_reversed(const Frame *frame, int axis) {
  double n = 0, sum_a = 0, sum_b = 0, sum_aa = 0, sum_bb = 0, sum_ab = 0;
  for (const Organ *organ = frame->organs; organ < frame->organs + frame->n_organs; organ++) {
    if (!is_landmark(organ, FALSE))
      continue;
    const double a = oz_vec3_get(organ->facts->centre, axis);
    const double b = oz_vec3_get(organ->centre, axis);
    n++;
    sum_a += a;
    sum_b += b;
    sum_aa += a * a;
    sum_bb += b * b;
    sum_ab += a * b;
  }
  if (n <= LEAST_ORGANS)
    return FALSE;
  const double usual = sqrt(fmax(n * sum_aa - sum_a * sum_a, 0)) / n;
  const double own = sqrt(fmax(n * sum_bb - sum_b * sum_b, 0)) / n;
  return usual > LEAST_SPREAD_MM && own > LEAST_SPREAD_MM / 2 &&
         (n * sum_ab - sum_a * sum_b) / (n * n) < REVERSED * usual * own;
}

/* For a model of one or two organs, whose order says nothing. */
static gboolean has_organ_on_its_head(const Frame *frame) {
  for (const Organ *organ = frame->organs; organ < frame->organs + frame->n_organs; organ++)
    if (organ->facts->is_widest_above && !organ->is_cut_off &&
        organ->volume_ml > organ->facts->least_ml && organ->height_of_centre < LOW_CENTRE)
      return TRUE;
  return FALSE;
}

static OzFlagReason find_reversal(const Frame *frame, const Body *body) {
  if (is_reversed(frame, 0))
    return OZ_REASON_MIRRORED;
  if (body->n_organs > LEAST_ORGANS ? is_reversed(frame, 2) : has_organ_on_its_head(frame))
    return OZ_REASON_UPSIDE_DOWN;
  return is_reversed(frame, 1) ? OZ_REASON_BACK_TO_FRONT : OZ_REASON_NONE;
}

/* Each organ */

/* Whether the model saw this point, and was free to label it. */
static gboolean is_in_view(const OzMask *mask, OzVec3 point) {
  for (guint i = 0; i < oz_caveats_count_limits(&mask->caveats); i++) {
    const OzLimit *limit = oz_caveats_get_limit(&mask->caveats, i);
    const OzLocator locator = oz_locator_for(&limit->grid);
    gboolean is_inside = TRUE;
    for (int axis = 0; axis < 3; axis++) {
      const double at = oz_locate(&locator, axis, point);
      is_inside &= at >= -0.5 && at <= limit->grid.size[axis] - 0.5;
    }
    if (is_inside == (limit->kind == OZ_LIMIT_GAP))
      return FALSE;
  }
  return TRUE;
}

/* Some of it must then be in view, wherever it lies within its usual spread. */
static gboolean should_be_in_view(const Frame *frame, const Organ *organ, const Body *body) {
  const OzOrganFacts *facts = organ->facts;
  const OzVec3 centre = oz_vec3_add(body->origin, body->scale, facts->centre);
  const OzVec3 reach = oz_vec3_add(facts->spread, 0.2, facts->size);
  const OzVec3 steps[3] = {{reach.x, 0, 0}, {0, reach.y, 0}, {0, 0, reach.z}};
  gboolean is_seen = is_in_view(frame->mask, centre);
  for (int axis = 0; axis < 3; axis++)
    is_seen = is_seen && is_in_view(frame->mask, oz_vec3_add(centre, body->scale, steps[axis])) &&
              is_in_view(frame->mask, oz_vec3_add(centre, -body->scale, steps[axis]));
  return is_seen;
}

static gboolean is_beyond_its_pair(const Frame *frame, const Organ *organ) {
  const OzTerm *term = organ->term;
  for (const Organ *other = frame->organs; other < frame->organs + frame->n_organs; other++)
    if (term->laterality != OZ_LATERALITY_NONE && other->term->laterality != term->laterality &&
        other->volume_ml > 0 && g_strcmp0(other->term->broader, term->broader) == 0)
      return (organ->centre.x > other->centre.x) != (term->laterality == OZ_LATERALITY_RIGHT);
  return FALSE;
}

static OzFlagReason judge_place(const Frame *frame, const Organ *organ, const Body *body) {
  const OzOrganFacts *facts = organ->facts;
  if (body->n_organs < LEAST_ORGANS || is_of_heart(organ))
    return is_beyond_its_pair(frame, organ) ? OZ_REASON_WRONG_SIDE : OZ_REASON_NONE;
  const OzVec3 place = oz_vec3_scale(1 / body->scale, oz_vec3_add(organ->centre, -1, body->origin));
  if (fabs(facts->centre.x) > SIDE_MM && place.x * copysign(1, facts->centre.x) < -SIDE_MM)
    return OZ_REASON_WRONG_SIDE;
  for (int axis = 0; axis < 3; axis++) {
    /* The centre of a part, or of a swollen organ, is not where the usual one's is. */
    const double growth = fmax(cbrt(organ->volume_ml / facts->usual_ml) / body->scale - 1, 0);
    const double allowed = DEVIATIONS * oz_vec3_get(facts->spread, axis) + SLACK_MM +
                           (organ->is_cut_off + growth) * oz_vec3_get(facts->size, axis) / 2;
    if (fabs(oz_vec3_get(place, axis) - oz_vec3_get(facts->centre, axis)) > allowed)
      return OZ_REASON_WRONG_PLACE;
  }
  return OZ_REASON_NONE;
}

static void judge_organ(const Frame *frame, const Organ *organ, const Body *body) {
  const OzOrganFacts *facts = organ->facts;
  const gboolean has_place = oz_organ_facts_have_place(facts);
  if (organ->volume_ml == 0) {
    if (has_place && body->n_organs >= 2 && should_be_in_view(frame, organ, body))
      flag_organ(frame, organ, OZ_REASON_NOT_FOUND);
    return;
  }
  const double scale = body->n_organs >= LEAST_ORGANS ? fmin(body->scale, 1) : CHILD_SCALE;
  if (!organ->is_cut_off && organ->volume_ml < facts->least_ml * pow(scale, 3))
    flag_organ(frame, organ, OZ_REASON_TOO_SMALL);
  if (facts->most_ml > 0 && organ->volume_ml > facts->most_ml)
    flag_organ(frame, organ, OZ_REASON_TOO_LARGE);
  const OzFlagReason misplaced = has_place ? judge_place(frame, organ, body) : OZ_REASON_NONE;
  if (misplaced != OZ_REASON_NONE)
    flag_organ(frame, organ, misplaced);
}

/* The heart's beat */

static const Organ *find_organ(const GArray *organs, const char *key) {
  for (guint i = 0; i < organs->len; i++)
    if (g_str_equal(g_array_index(organs, Organ, i).facts->key, key))
      return &g_array_index(organs, Organ, i);
  return NULL;
}

/* `frames` has the organs of each. The phases are those that the heart's figures are taken from. */
static void judge_beat(OzAssessment *assessment, const GPtrArray *frames) {
  const char *const keys[2] = {"left_ventricle", "right_ventricle"};
  if (find_organ(frames->pdata[0], keys[0]) == NULL ||
      find_organ(frames->pdata[0], keys[1]) == NULL)
    return;
  guint diastole = 0, systole = 0;
  for (guint i = 1; i < frames->len; i++) {
    const double volume_ml = find_organ(frames->pdata[i], keys[0])->volume_ml;
    if (volume_ml > find_organ(frames->pdata[diastole], keys[0])->volume_ml)
      diastole = i;
    if (volume_ml < find_organ(frames->pdata[systole], keys[0])->volume_ml)
      systole = i;
  }
  double stroke_ml[2];
  for (int side = 0; side < 2; side++)
    stroke_ml[side] = find_organ(frames->pdata[diastole], keys[side])->volume_ml -
                      find_organ(frames->pdata[systole], keys[side])->volume_ml;
  for (int side = 0; side < 2 && oz_stroke_volumes_differ(stroke_ml[0], stroke_ml[1]); side++) {
    const guint16 label = find_organ(frames->pdata[0], keys[side])->label;
    flag(assessment, (int)diastole, label, OZ_REASON_STROKE_VOLUMES);
    flag(assessment, (int)systole, label, OZ_REASON_STROKE_VOLUMES);
  }
}

void oz_plausibility_flag(OzAssessment *assessment, const OzMask *mask) {
  g_autoptr(GPtrArray) frames = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (int index = 0; index < mask->n_frames; index++) {
    GArray *organs = list_organs(mask, index);
    g_ptr_array_add(frames, organs);
    const Frame frame = {assessment, mask, index, (Organ *)organs->data, organs->len};
    if (organs->len == 0)
      continue;
    const Body body = find_body(&frame, FALSE), heart = find_body(&frame, TRUE);
    const OzFlagReason reversal = index == 0 ? find_reversal(&frame, &body) : OZ_REASON_NONE;
    if (reversal != OZ_REASON_NONE) {
      oz_plausibility_flag_all(assessment, mask, reversal);
      return;
    }
    for (const Organ *organ = frame.organs; organ < frame.organs + frame.n_organs; organ++)
      judge_organ(&frame, organ, is_of_heart(organ) ? &heart : &body);
  }
  judge_beat(assessment, frames);
}

void oz_plausibility_flag_all(OzAssessment *assessment, const OzMask *mask, OzFlagReason reason) {
  for (int frame = 0; frame < mask->n_frames; frame++) {
    g_autofree guint64 *counts = oz_mask_count_labels(mask, frame);
    for (int label = 1; label <= G_MAXUINT16; label++)
      if (counts[label] > 0)
        flag(assessment, frame, label, reason);
  }
}

double oz_plausibility_rate_volumes(const OzMask *mask) {
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  double sum = 0, weights = 0;
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    const OzOrganFacts *facts = oz_organ_facts_of_structure(structure);
    if (facts == NULL || facts->centre.x == 0)
      continue;
    const double share =
        (double)counts[structure->number] * oz_grid_voxel_ml(&mask->grid) / facts->usual_ml;
    sum += sqrt(facts->usual_ml) * (share > 1 ? 1 / share : share);
    weights += sqrt(facts->usual_ml);
  }
  return weights > 0 ? sum / weights : NAN;
}
