#include "engine/volume/oz-assessment.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-json.h"
#include "engine/volume/oz-mask.h"

/* Bounds a description, which is one line of a file's header. The smallest lesions go without. */
#define MOST_STORED_LESIONS 500
/* Far above the rounding of a header, and below one voxel in ten thousand. */
#define SAME_VOLUME 2e-5

/* In the order of OzFlag's bits. */
static const char *const flag_keys[] = {"doubtful", "missing", "implausible"};

static const struct {
  const char *key, *sentence;
} reasons[OZ_N_REASONS] = {
    [OZ_REASON_NONE] = {"", NULL},
    [OZ_REASON_UNSTABLE] = {"unstable",
                            N_("The model draws it differently when the scan changes slightly.")},
    [OZ_REASON_NOT_FOUND] = {"not_found", N_("It should be in view, but the model did not find it. "
                                             "It may have been removed.")},
    [OZ_REASON_STROKE_VOLUMES] = {"stroke_volumes",
                                  N_("The stroke volumes of the two ventricles differ by a third "
                                     "or more, so one is drawn wrongly unless a valve leaks or "
                                     "there is a shunt.")},
    [OZ_REASON_TOO_SMALL] = {"too_small", N_("It is too small for this organ.")},
    [OZ_REASON_TOO_LARGE] = {"too_large", N_("It is too large for this organ.")},
    [OZ_REASON_WRONG_PLACE] = {"wrong_place", N_("It is not where this organ lies among the "
                                                 "others.")},
    [OZ_REASON_WRONG_SIDE] = {"wrong_side", N_("It is on the wrong side of the body.")},
    [OZ_REASON_MIRRORED] = {"mirrored", N_("The patient appears mirrored. The file probably has "
                                           "left and right swapped, unless this is situs "
                                           "inversus.")},
    [OZ_REASON_UPSIDE_DOWN] = {"upside_down", N_("The patient appears upside down. The file "
                                                 "probably has its slices in reverse order.")},
    [OZ_REASON_BACK_TO_FRONT] = {"back_to_front",
                                 N_("The patient appears back to front. The file probably has its "
                                    "rows in reverse order, or states the wrong position.")},
};

OzAssessment *oz_assessment_new(void) {
  OzAssessment *self = g_atomic_rc_box_new0(OzAssessment);
  self->estimates = g_array_new(FALSE, FALSE, sizeof(OzEstimate));
  self->lesions = g_array_new(FALSE, FALSE, sizeof(OzLesionEstimate));
  return self;
}

OzAssessment *oz_assessment_ref(OzAssessment *self) {
  return g_atomic_rc_box_acquire(self);
}

static void assessment_clear(gpointer data) {
  OzAssessment *self = data;
  g_array_unref(self->estimates);
  g_array_unref(self->lesions);
  g_clear_pointer(&self->unsure, oz_mask_unref);
}

void oz_assessment_unref(OzAssessment *self) {
  g_atomic_rc_box_release_full(self, assessment_clear);
}

/* Looking up */

static guint count_estimates(const OzAssessment *self) {
  return self != NULL ? self->estimates->len : 0;
}

static const OzEstimate *get_estimate(const OzAssessment *self, guint index) {
  return &g_array_index(self->estimates, OzEstimate, index);
}

static const OzEstimate *find(const OzAssessment *self, int frame, guint16 label,
                              gboolean is_union) {
  static const OzEstimate none = {.agreement = NAN, .expected_dice = NAN};
  for (guint i = 0; i < count_estimates(self); i++) {
    const OzEstimate *estimate = get_estimate(self, i);
    if (estimate->frame == frame && estimate->label == label && estimate->is_union == is_union)
      return estimate;
  }
  return &none;
}

const OzEstimate *oz_assessment_find(const OzAssessment *self, int frame, guint16 label) {
  return find(self, frame, label, FALSE);
}

const OzEstimate *oz_assessment_find_union(const OzAssessment *self, int frame,
                                           guint16 first_label) {
  return find(self, frame, first_label, TRUE);
}

double oz_assessment_find_confidence(const OzAssessment *self, int frame, guint16 label,
                                     double volume_ml, const OzGrid *grid, const OzBox *box) {
  for (guint i = 0; self != NULL && i < self->lesions->len; i++) {
    const OzLesionEstimate *lesion = &g_array_index(self->lesions, OzLesionEstimate, i);
    if (lesion->frame != frame || lesion->label != label ||
        fabs(lesion->volume_ml - volume_ml) > SAME_VOLUME * volume_ml)
      continue;
    int voxel[3];
    oz_vec3_find_voxel(grid, lesion->centre, voxel);
    if (oz_box_contains(box, voxel))
      return lesion->confidence;
  }
  return NAN;
}

double oz_assessment_get_mean(const OzAssessment *self) {
  double sum = 0;
  int count = 0;
  for (guint i = 0; i < count_estimates(self); i++) {
    const OzEstimate *estimate = get_estimate(self, i);
    if (!estimate->is_union && !isnan(estimate->expected_dice)) {
      sum += estimate->expected_dice;
      count++;
    }
  }
  return count > 0 ? sum / count : NAN;
}

OzFlag oz_assessment_get_flags(const OzAssessment *self) {
  OzFlag flags = 0;
  for (guint i = 0; i < count_estimates(self); i++)
    flags |= get_estimate(self, i)->flags;
  return flags;
}

const char *oz_assessment_find_warning(const OzAssessment *self, OzFlagReason least) {
  OzFlagReason gravest = OZ_REASON_NONE;
  for (guint i = 0; i < count_estimates(self); i++)
    gravest = MAX(gravest, get_estimate(self, i)->reason);
  return gravest >= least && gravest != OZ_REASON_NONE ? _(reasons[gravest].sentence) : NULL;
}

static gboolean has_frame(const GArray *frames, int frame) {
  for (guint i = 0; i < frames->len; i++)
    if (g_array_index(frames, int, i) == frame)
      return TRUE;
  return FALSE;
}

OzAssessment *oz_assessment_keep(OzAssessment *self, OzEstimateTest is_unchanged,
                                 gconstpointer data) {
  g_autoptr(OzAssessment) kept = oz_assessment_new();
  g_autoptr(GArray) changed_frames = g_array_new(FALSE, FALSE, sizeof(int));
  for (guint i = 0; i < self->estimates->len; i++) {
    const OzEstimate *estimate = get_estimate(self, i);
    if (estimate->is_union)
      continue;
    if (is_unchanged(estimate->frame, estimate->label, data))
      g_array_append_vals(kept->estimates, estimate, 1);
    else
      g_array_append_vals(changed_frames, &estimate->frame, 1);
  }
  if (changed_frames->len == 0)
    return oz_assessment_ref(self);
  for (guint i = 0; i < self->estimates->len; i++)
    if (get_estimate(self, i)->is_union && !has_frame(changed_frames, get_estimate(self, i)->frame))
      g_array_append_vals(kept->estimates, get_estimate(self, i), 1);
  /* A lesion is looked up by its volume and place, so an edit of one leaves the others theirs. */
  g_array_unref(kept->lesions);
  kept->lesions = g_array_ref(self->lesions);
  kept->unsure = self->unsure != NULL ? oz_mask_ref(self->unsure) : NULL;
  return g_steal_pointer(&kept);
}

/* Words */

GPtrArray *oz_flags_list_keys(OzFlag flags) {
  GPtrArray *keys = g_ptr_array_new();
  for (size_t bit = 0; bit < G_N_ELEMENTS(flag_keys); bit++)
    if (flags & 1U << bit)
      g_ptr_array_add(keys, (gpointer)flag_keys[bit]);
  return keys;
}

char *oz_flags_join_keys(OzFlag flags) {
  g_autoptr(GPtrArray) keys = oz_flags_list_keys(flags);
  g_ptr_array_add(keys, NULL);
  return g_strjoinv(" ", (char **)keys->pdata);
}

OzFlag oz_flags_parse_keys(const char *text) {
  g_auto(GStrv) keys = g_strsplit(text != NULL ? text : "", " ", 0);
  OzFlag flags = 0;
  for (size_t bit = 0; bit < G_N_ELEMENTS(flag_keys); bit++)
    if (g_strv_contains((const char *const *)keys, flag_keys[bit]))
      flags |= 1U << bit;
  return flags;
}

const char *oz_flags_describe(OzFlag flags) {
  if (flags & OZ_FLAG_IMPLAUSIBLE)
    return _("implausible");
  if (flags & OZ_FLAG_MISSING)
    return _("missing");
  return flags & OZ_FLAG_DOUBTFUL ? _("doubtful") : "";
}

const char *oz_flag_reason_get_key(OzFlagReason reason) {
  return reasons[reason].key;
}

OzFlagReason oz_flag_reason_parse_key(const char *key) {
  for (OzFlagReason reason = 0; reason < OZ_N_REASONS; reason++)
    if (g_strcmp0(key, reasons[reason].key) == 0)
      return reason;
  return OZ_REASON_NONE;
}

const char *oz_flag_reason_get_sentence(OzFlagReason reason) {
  return reasons[reason].sentence;
}

char *oz_estimate_describe(const OzEstimate *estimate) {
  const char *sentence = reasons[estimate->reason].sentence;
  if (isnan(estimate->expected_dice))
    return sentence != NULL ? g_strdup(_(sentence)) : NULL;
  g_autofree char *figure = g_strdup_printf(
      _("Its Dice is expected to be about %.2f. That is an estimate, and not measured."),
      estimate->expected_dice);
  return g_strjoin(" ", sentence != NULL ? _(sentence) : figure, sentence != NULL ? figure : NULL,
                   NULL);
}

const char *oz_assessment_explain_confidence(void) {
  return _("A lesion’s confidence is the model’s estimate of the chance that it is real.");
}

const char *oz_assessment_explain(void) {
  return _("An expected Dice is the model’s estimate from repeated runs on this scan. It is not "
           "measured against a truth, and a high one does not prove that the mask is right.");
}

/* JSON */

/* Rounding keeps it short, and free of the exponents that json-glib 1.6 spoils. */
static void write_share(JsonObject *object, const char *name, double value) {
  if (!isnan(value))
    json_object_set_double_member(object, name, round(value * 1e3) / 1e3);
}

static JsonObject *write_start(int frame, guint16 label, double agreement) {
  JsonObject *object = json_object_new();
  json_object_set_int_member(object, "frame", frame);
  json_object_set_int_member(object, "label", label);
  write_share(object, "agreement", agreement);
  return object;
}

static JsonObject *write_estimate(const OzEstimate *estimate) {
  JsonObject *object = write_start(estimate->frame, estimate->label, estimate->agreement);
  write_share(object, "expected_dice", estimate->expected_dice);
  if (estimate->is_union)
    json_object_set_boolean_member(object, "union", TRUE);
  if (estimate->flags != 0) {
    g_autofree char *flags = oz_flags_join_keys(estimate->flags);
    json_object_set_string_member(object, "flags", flags);
    json_object_set_string_member(object, "reason", reasons[estimate->reason].key);
  }
  return object;
}

static JsonObject *write_lesion(const OzLesionEstimate *lesion) {
  JsonObject *object = write_start(lesion->frame, lesion->label, lesion->agreement);
  JsonArray *centre = json_array_new();
  for (int axis = 0; axis < 3; axis++)
    json_array_add_double_element(centre, round(oz_vec3_get(lesion->centre, axis) * 1e3) / 1e3);
  json_object_set_array_member(object, "centre", centre);
  json_object_set_double_member(object, "volume_mm3", 1000 * lesion->volume_ml);
  write_share(object, "confidence", lesion->confidence);
  return object;
}

JsonObject *oz_assessment_to_json(const OzAssessment *self) {
  JsonArray *estimates = json_array_new(), *lesions = json_array_new();
  for (guint i = 0; i < self->estimates->len; i++)
    json_array_add_object_element(estimates, write_estimate(get_estimate(self, i)));
  for (guint i = 0; i < MIN(self->lesions->len, MOST_STORED_LESIONS); i++)
    json_array_add_object_element(lesions,
                                  write_lesion(&g_array_index(self->lesions, OzLesionEstimate, i)));
  JsonObject *object = json_object_new();
  json_object_set_array_member(object, "estimates", estimates);
  json_object_set_array_member(object, "lesions", lesions);
  return object;
}

static double read_share(JsonObject *object, const char *name) {
  double value;
  return oz_json_double(object, name, 0, 1, &value, NULL) ? value : NAN;
}

static gboolean read_start(JsonObject *object, int *frame, guint16 *label) {
  int number;
  if (!oz_json_int(object, "frame", 0, G_MAXINT, frame, NULL) ||
      !oz_json_int(object, "label", 1, G_MAXUINT16, &number, NULL))
    return FALSE;
  *label = number;
  return TRUE;
}

static void read_estimate(OzAssessment *self, JsonObject *object) {
  OzEstimate estimate = {.agreement = read_share(object, "agreement"),
                         .expected_dice = read_share(object, "expected_dice"),
                         .flags = oz_flags_parse_keys(oz_json_string(object, "flags", NULL)),
                         .reason =
                             oz_flag_reason_parse_key(oz_json_string(object, "reason", NULL))};
  if (read_start(object, &estimate.frame, &estimate.label) &&
      oz_json_flag(object, "union", &estimate.is_union, NULL))
    g_array_append_val(self->estimates, estimate);
}

static void read_lesion(OzAssessment *self, JsonObject *object) {
  OzLesionEstimate lesion = {.agreement = read_share(object, "agreement"),
                             .confidence = read_share(object, "confidence")};
  double centre[3], volume_mm3;
  if (!read_start(object, &lesion.frame, &lesion.label) ||
      oz_json_numbers(object, "centre", centre, 3, NULL) != 3 ||
      !oz_json_double(object, "volume_mm3", 0, 1e15, &volume_mm3, NULL))
    return;
  lesion.centre = (OzVec3){centre[0], centre[1], centre[2]};
  lesion.volume_ml = volume_mm3 / 1000;
  g_array_append_val(self->lesions, lesion);
}

OzAssessment *oz_assessment_from_json(JsonObject *object) {
  OzAssessment *self = oz_assessment_new();
  JsonArray *estimates = oz_json_objects(object, "estimates", NULL);
  for (guint i = 0; estimates != NULL && i < json_array_get_length(estimates); i++)
    read_estimate(self, json_array_get_object_element(estimates, i));
  JsonArray *lesions = oz_json_objects(object, "lesions", NULL);
  for (guint i = 0; lesions != NULL && i < MIN(json_array_get_length(lesions), MOST_STORED_LESIONS);
       i++)
    read_lesion(self, json_array_get_object_element(lesions, i));
  return self;
}
