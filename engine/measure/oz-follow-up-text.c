/* A follow-up in words, for the window and the report alike. */
#include "engine/measure/oz-follow-up.h"

#include <glib/gi18n-lib.h>

#include "engine/dicom/oz-study.h"
#include "engine/measure/oz-lesion-matching.h"

/* What RECIST 1.1 calls measurable at the baseline, in millimetres. */
#define SMALLEST_TARGET 10
#define SMALLEST_NODE 15

char *oz_follow_up_format_mm(double mm) {
  return isnan(mm) ? g_strdup("–") : g_strdup_printf("%.1f", mm);
}

static const char *sign_of(double change) {
  return change >= 0.05 ? "+" : change <= -0.05 ? "−" : "";
}

char *oz_follow_up_format_percent(const double sizes[OZ_N_VISITS]) {
  const double percent = 100 * (sizes[OZ_VISIT_CURRENT] / sizes[OZ_VISIT_PRIOR] - 1);
  if (!isfinite(percent))
    return g_strdup("–");
  return g_strdup_printf(_("%s%.1f %%"), sign_of(percent), fabs(percent));
}

static void add_phrase(GString *text, gboolean holds, const char *phrase) {
  if (holds)
    g_string_append_printf(text, "%s%s", text->len > 0 ? " · " : "", phrase);
}

char *oz_lesion_change_describe(const OzLesionChange *change) {
  const guint now = change->lesions[OZ_VISIT_CURRENT]->len;
  const guint then = change->lesions[OZ_VISIT_PRIOR]->len;
  g_autofree char *merged = g_strdup_printf(_("Merged from %u"), then);
  g_autofree char *split = g_strdup_printf(_("Split into %u"), now);
  GString *text = g_string_new(NULL);
  add_phrase(text, change->kind == OZ_CHANGE_NEW, _("New"));
  add_phrase(text, change->kind == OZ_CHANGE_VANISHED, _("Vanished"));
  add_phrase(text, change->kind == OZ_CHANGE_NOT_ASSESSED,
             now > 0 ? _("Not assessed on the prior") : _("Not assessed now"));
  add_phrase(text, change->is_target, _("Target"));
  add_phrase(text, change->is_node, _("Short axis"));
  add_phrase(text, then > 1, merged);
  add_phrase(text, now > 1, split);
  add_phrase(text, change->is_cut_off, _("Cut off"));
  add_phrase(text, change->is_by_hand, _("Set by hand"));
  return g_string_free(text, FALSE);
}

char *oz_follow_up_describe_sum(const OzFollowUp *self) {
  const double now = self->sum_mm[OZ_VISIT_CURRENT], then = self->sum_mm[OZ_VISIT_PRIOR];
  if (self->n_targets == 0)
    return NULL;
  g_autofree char *subject = g_strdup_printf(
      ngettext("RECIST 1.1 sum of %u target", "RECIST 1.1 sum of %u targets", self->n_targets),
      self->n_targets);
  if (isnan(now))
    return g_strdup_printf(_("%s: none, as one is not assessed now"), subject);
  if (isnan(then))
    return g_strdup_printf(_("%s: %.1f mm"), subject, now);
  g_autofree char *percent = oz_follow_up_format_percent(self->sum_mm);
  /* Translators: "RECIST 1.1 sum of 2 targets: 54.0 mm, from 41.0 mm (+13.0 mm, +31.7 %)". */
  return g_strdup_printf(_("%s: %.1f mm, from %.1f mm (%s%.1f mm, %s)"), subject, now, then,
                         sign_of(now - then), fabs(now - then), percent);
}

char *oz_follow_up_describe_counts(const OzFollowUp *self) {
  guint counts[OZ_CHANGE_NOT_ASSESSED + 1] = {0};
  for (guint i = 0; i < self->changes->len; i++)
    counts[oz_follow_up_get(self, i)->kind]++;
  GString *text = g_string_new(NULL);
  g_string_printf(text, _("Matched: %u · New: %u · Vanished: %u"), counts[OZ_CHANGE_MATCHED],
                  counts[OZ_CHANGE_NEW], counts[OZ_CHANGE_VANISHED]);
  g_autofree char *rest = g_strdup_printf(_("Not assessed: %u"), counts[OZ_CHANGE_NOT_ASSESSED]);
  add_phrase(text, counts[OZ_CHANGE_NOT_ASSESSED] > 0, rest);
  return g_string_free(text, FALSE);
}

/* Cautions */

G_GNUC_PRINTF(2, 3) static void add_caution(GPtrArray *cautions, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  g_autofree char *caution = g_strdup_vprintf(format, arguments);
  va_end(arguments);
  if (!g_ptr_array_find_with_equal_func(cautions, caution, g_str_equal, NULL))
    g_ptr_array_add(cautions, g_steal_pointer(&caution));
}

static void check_prior(const OzFollowUp *self, GPtrArray *cautions) {
  const OzLesionList *prior = self->lists[OZ_VISIT_PRIOR];
  const char *today = self->lists[OZ_VISIT_CURRENT]->image->date;
  if (oz_study_are_other_patients(self->lists[OZ_VISIT_CURRENT]->image, prior->image))
    add_caution(cautions, _("Of the prior: %s"), _("Another patient"));
  if (today != NULL && g_strcmp0(prior->image->date, today) > 0)
    add_caution(cautions, _("The prior is the later of the two scans, so these changes run "
                            "backwards in time."));
  if (self->alignment.is_poor)
    add_caution(cautions, _("The scans are poorly registered. Check every match."));
  for (guint caveat = 1; caveat <= prior->caveats; caveat <<= 1)
    if (prior->caveats & caveat)
      add_caution(cautions, _("Of the prior: %s"), oz_caveat_describe(caveat));
}

static void check_target(const OzFollowUp *self, const OzLesionChange *change,
                         GPtrArray *cautions) {
  const OzVisit first =
      change->lesions[OZ_VISIT_PRIOR]->len > 0 ? OZ_VISIT_PRIOR : OZ_VISIT_CURRENT;
  const int smallest = change->is_node ? SMALLEST_NODE : SMALLEST_TARGET;
  if (change->kind == OZ_CHANGE_NEW) {
    add_caution(cautions, _("“%s” is new, and so is left out of the sum."), change->name);
    return;
  }
  if (change->kind == OZ_CHANGE_NOT_ASSESSED)
    add_caution(cautions,
                _("The target “%s” is assessed on only one scan, so the sum has no change."),
                change->name);
  if (change->is_cut_off)
    add_caution(cautions, _("The target “%s” is cut off, and may be larger."), change->name);
  if (change->size_mm[first] < smallest - 0.05)
    add_caution(cautions,
                _("The target “%s” starts below the %d mm that RECIST asks of a baseline."),
                change->name, smallest);
  if (oz_follow_up_count_targets_in(self, change->organ) > OZ_MOST_TARGETS_IN_ORGAN)
    add_caution(cautions, _("%s has more than the two targets that RECIST allows."), change->organ);
}

GStrv oz_follow_up_list_cautions(const OzFollowUp *self) {
  GPtrArray *cautions = g_ptr_array_new();
  if (self->has_too_many)
    add_caution(cautions, _("A mask with more than %d lesions is not compared with a prior."),
                OZ_MOST_MATCHED_LESIONS);
  if (self->lists[OZ_VISIT_PRIOR] != NULL)
    check_prior(self, cautions);
  if (self->n_targets > OZ_MOST_TARGETS)
    add_caution(cautions, _("There are more than the five targets that RECIST allows."));
  for (guint i = 0; i < self->changes->len; i++)
    if (oz_follow_up_get(self, i)->is_target)
      check_target(self, oz_follow_up_get(self, i), cautions);
  g_ptr_array_add(cautions, NULL);
  return (GStrv)g_ptr_array_free(cautions, FALSE);
}

const char *oz_follow_up_explain(const OzFollowUp *self) {
  if (self->lists[OZ_VISIT_PRIOR] == NULL)
    return _("Sizes are long axes, and short axes for lymph nodes.");
  return _("Sizes are long axes, and short axes for lymph nodes. This prior need not be the "
           "baseline or the nadir. The response is for the radiologist to decide.");
}
