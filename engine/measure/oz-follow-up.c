#include "engine/measure/oz-follow-up.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/measure/oz-lesion-matching.h"

static void change_clear(gpointer data) {
  OzLesionChange *change = data;
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++)
    g_array_unref(change->lesions[visit]);
  g_free(change->name);
}

static guint32 identify(const OzFollowUp *self, OzVisit visit) {
  return visit == OZ_VISIT_PRIOR ? oz_findings_identify_scan(self->lists[visit]->image)
                                 : OZ_OWN_SCAN;
}

static const OzListedLesion *get_member(const OzFollowUp *self, const OzLesionChange *change,
                                        OzVisit visit, guint index) {
  g_assert(self->lists[visit] != NULL);
  return oz_lesion_list_get(self->lists[visit],
                            g_array_index(change->lesions[visit], guint, index));
}

/* Gathering */

static OzLesionChange *add_change(OzFollowUp *self) {
  const OzLesionChange change = {.lesions = {g_array_new(FALSE, FALSE, sizeof(guint)),
                                             g_array_new(FALSE, FALSE, sizeof(guint))}};
  g_array_append_val(self->changes, change);
  return &g_array_index(self->changes, OzLesionChange, self->changes->len - 1);
}

/* What was said of the prior's targets in this reading goes before the prior's own findings. */
static gboolean *list_targets(const OzFollowUp *self, OzVisit visit) {
  const OzLesionList *list = self->lists[visit];
  const GArray *notes = self->lists[OZ_VISIT_CURRENT]->findings->lesion_notes;
  gboolean *targets = g_new0(gboolean, list->lesions->len + 1);
  for (guint i = 0; i < list->lesions->len; i++)
    targets[i] = oz_lesion_list_get(list, i)->note->is_target;
  for (guint i = notes->len; visit == OZ_VISIT_PRIOR && i-- > 0;) {
    const OzLesionNote *note = &g_array_index(notes, OzLesionNote, i);
    const int index =
        note->place.scan == identify(self, visit) ? oz_lesion_list_find(list, &note->place) : -1;
    if (index >= 0)
      targets[index] = note->is_target;
  }
  return targets;
}

/* `matched` is NULL without a prior. */
static void gather(OzFollowUp *self, OzVisit visit, const OzMatchedLesion *matched) {
  const OzLesionList *list = self->lists[visit];
  const guint n_current = self->lists[OZ_VISIT_CURRENT]->lesions->len;
  g_autofree gboolean *targets = list_targets(self, visit);
  self->change_of[visit] = g_new0(int, list->lesions->len + 1);
  for (guint i = 0; i < list->lesions->len; i++) {
    const guint place = visit == OZ_VISIT_PRIOR ? n_current + i : i;
    const guint group = matched != NULL ? matched[place].group : place;
    self->change_of[visit][i] = -1;
    if (oz_lesion_list_get(list, i)->note->decision == OZ_LESION_REJECTED)
      continue;
    /* A group of several has a current lesion, which comes first. */
    const int index =
        group == place ? (int)self->changes->len : self->change_of[OZ_VISIT_CURRENT][group];
    OzLesionChange *change =
        group == place ? add_change(self) : &g_array_index(self->changes, OzLesionChange, index);
    self->change_of[visit][i] = index;
    g_array_append_val(change->lesions[visit], i);
    change->is_target |= targets[i];
    change->is_by_hand |= matched != NULL && matched[place].is_by_hand;
  }
}

/* Describing */

static gboolean has_structure_for(const OzFollowUp *self, OzVisit visit,
                                  const OzListedLesion *lesion) {
  const GPtrArray *structures = self->lists[visit]->structures;
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *structure = structures->pdata[i];
    const OzTerm *term = oz_structure_term(structure);
    g_autofree char *name = oz_structure_display_name(structure);
    if (g_str_equal(name, lesion->structure->name) ||
        (term != NULL && lesion->structure->term != NULL &&
         oz_lesion_matching_allows(term, lesion->structure->term)))
      return TRUE;
  }
  return FALSE;
}

/* Whether the other visit's mask could have shown a lesion of this one. */
static gboolean could_show(const OzFollowUp *self, OzVisit other, const OzListedLesion *lesion) {
  const OzVec3 there = other == OZ_VISIT_PRIOR
                           ? oz_alignment_to_moving(&self->alignment, lesion->lesion->centre)
                           : oz_alignment_to_fixed(&self->alignment, lesion->lesion->centre);
  const OzGrid *grid = &self->lists[other]->image->grid;
  const OzLocator locator = oz_locator_for(grid);
  for (int axis = 0; axis < 3; axis++)
    if (!(fabs(oz_locate(&locator, axis, there) - (grid->size[axis] - 1) / 2.0) <=
          grid->size[axis] / 2.0))
      return FALSE;
  return has_structure_for(self, other, lesion);
}

static OzChangeKind classify(const OzFollowUp *self, const OzLesionChange *change) {
  const gboolean is_current = change->lesions[OZ_VISIT_CURRENT]->len > 0;
  if (self->lists[OZ_VISIT_PRIOR] == NULL)
    return OZ_CHANGE_UNCOMPARED;
  if (is_current && change->lesions[OZ_VISIT_PRIOR]->len > 0)
    return OZ_CHANGE_MATCHED;
  const OzListedLesion *only =
      get_member(self, change, is_current ? OZ_VISIT_CURRENT : OZ_VISIT_PRIOR, 0);
  if (!change->is_by_hand &&
      !could_show(self, is_current ? OZ_VISIT_PRIOR : OZ_VISIT_CURRENT, only))
    return OZ_CHANGE_NOT_ASSESSED;
  return is_current ? OZ_CHANGE_NEW : OZ_CHANGE_VANISHED;
}

/* What the reader has said of any of its lesions holds for all. */
static void name_change(const OzFollowUp *self, OzLesionChange *change) {
  const gboolean is_current = change->lesions[OZ_VISIT_CURRENT]->len > 0;
  const OzListedLesion *first =
      get_member(self, change, is_current ? OZ_VISIT_CURRENT : OZ_VISIT_PRIOR, 0);
  const char *name = NULL;
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++) {
    for (guint i = 0; i < change->lesions[visit]->len; i++) {
      const OzListedLesion *member = get_member(self, change, visit, i);
      name = name != NULL ? name : member->note->name;
      change->organ = change->organ != NULL ? change->organ : member->note->organ;
      change->is_node |= oz_listed_lesion_is_node(member);
      change->is_cut_off |= member->lesion->is_cut_off;
    }
  }
  g_autofree char *own = name != NULL ? g_strdup(name) : oz_listed_lesion_get_name(first);
  /* Translators: a lesion that only the prior scan has, under its name there. */
  change->name = is_current ? g_strdup(own) : g_strdup_printf(_("%s (prior)"), own);
  /* RECIST counts all nodes as one organ. */
  if (change->is_node)
    change->organ = _("Lymph nodes");
  else if (change->organ == NULL)
    change->organ =
        first->structure->organ != NULL ? _(first->structure->organ->name) : first->structure->name;
}

static void measure_change(const OzFollowUp *self, OzLesionChange *change) {
  const gboolean is_known = change->kind == OZ_CHANGE_NEW || change->kind == OZ_CHANGE_VANISHED;
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++) {
    change->size_mm[visit] = change->volume_ml[visit] =
        change->lesions[visit]->len > 0 || is_known ? 0 : NAN;
    for (guint i = 0; i < change->lesions[visit]->len; i++) {
      const OzLesion *lesion = get_member(self, change, visit, i)->lesion;
      change->size_mm[visit] += change->is_node ? lesion->short_axis_mm : lesion->diameter_mm;
      change->volume_ml[visit] += lesion->volume_ml;
    }
  }
}

OzFollowUp *oz_follow_up_new(const OzLesionList *current, const OzLesionList *prior,
                             const OzAlignment *alignment) {
  OzFollowUp *self = g_new0(OzFollowUp, 1);
  self->has_too_many =
      prior != NULL && MAX(current->lesions->len, prior->lesions->len) > OZ_MOST_MATCHED_LESIONS;
  self->lists[OZ_VISIT_CURRENT] = current;
  self->changes = g_array_new(FALSE, FALSE, sizeof(OzLesionChange));
  g_array_set_clear_func(self->changes, change_clear);
  if (prior != NULL && !self->has_too_many) {
    self->lists[OZ_VISIT_PRIOR] = prior;
    self->alignment = *alignment;
    g_autofree OzMatchedLesion *matched = oz_lesion_matching_run(self->lists, alignment);
    gather(self, OZ_VISIT_CURRENT, matched);
    gather(self, OZ_VISIT_PRIOR, matched);
  } else {
    gather(self, OZ_VISIT_CURRENT, NULL);
  }
  for (guint i = 0; i < self->changes->len; i++) {
    OzLesionChange *change = &g_array_index(self->changes, OzLesionChange, i);
    change->kind = classify(self, change);
    name_change(self, change);
    measure_change(self, change);
    /* A new lesion is judged by itself, and never enters the sum. */
    if (!change->is_target || change->kind == OZ_CHANGE_NEW)
      continue;
    self->n_targets++;
    for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++)
      self->sum_mm[visit] += change->size_mm[visit];
  }
  return self;
}

void oz_follow_up_free(OzFollowUp *self) {
  g_array_unref(self->changes);
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++)
    g_free(self->change_of[visit]);
  g_free(self);
}

/* The reader's choices */

guint oz_follow_up_count_targets_in(const OzFollowUp *self, const char *organ) {
  g_autofree char *wanted = g_utf8_casefold(organ, -1);
  guint count = 0;
  for (guint i = 0; i < self->changes->len; i++) {
    const OzLesionChange *change = oz_follow_up_get(self, i);
    if (!change->is_target || change->kind == OZ_CHANGE_NEW)
      continue;
    g_autofree char *own = g_utf8_casefold(change->organ, -1);
    count += g_str_equal(own, wanted);
  }
  return count;
}

static gboolean check_target(const OzFollowUp *self, const OzLesionChange *change, GError **error) {
  if (change->kind == OZ_CHANGE_NEW)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("A new lesion cannot be a target. If the prior has it, match the two first."));
  if (self->n_targets >= OZ_MOST_TARGETS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("RECIST 1.1 allows five targets at most"));
  if (oz_follow_up_count_targets_in(self, change->organ) >= OZ_MOST_TARGETS_IN_ORGAN)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED,
                   _("RECIST 1.1 allows two targets in an organ, and %s has them"), change->organ);
  return TRUE;
}

/* It marks the lesions of both scans, so that the target stays when either of them goes. */
gboolean oz_follow_up_set_target(const OzFollowUp *self, guint index, gboolean is_target,
                                 OzFindings *findings, GError **error) {
  const OzLesionChange *change = oz_follow_up_get(self, index);
  if (is_target && !change->is_target && !check_target(self, change, error))
    return FALSE;
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++)
    for (guint i = 0; i < change->lesions[visit]->len; i++)
      oz_lesion_list_edit_note(self->lists[visit], g_array_index(change->lesions[visit], guint, i),
                               identify(self, visit), findings)
          ->is_target = is_target;
  return TRUE;
}

static gboolean names_lesion(const OzFollowUp *self, const OzLesionPlace *place, OzVisit visit,
                             int lesion) {
  OzVisit found_visit;
  guint found;
  return oz_lesion_matching_find(self->lists, place, &found_visit, &found) &&
         found_visit == visit && (int)found == lesion;
}

void oz_follow_up_set_match(const OzFollowUp *self, OzVisit visit, guint lesion, int partner,
                            OzFindings *findings) {
  const OzVisit other = visit == OZ_VISIT_PRIOR ? OZ_VISIT_CURRENT : OZ_VISIT_PRIOR;
  const guint32 prior = identify(self, OZ_VISIT_PRIOR);
  for (guint i = findings->matches->len; i-- > 0;) {
    const OzLesionMatch *match = &g_array_index(findings->matches, OzLesionMatch, i);
    if (match->lesion.scan != prior && match->partner.scan != prior)
      continue;
    if (names_lesion(self, &match->lesion, visit, (int)lesion) ||
        (match->has_partner ? names_lesion(self, &match->partner, visit, (int)lesion)
                            : names_lesion(self, &match->lesion, other, partner)))
      g_array_remove_index(findings->matches, i);
  }
  if (partner == OZ_MATCH_AUTOMATIC)
    return;
  const OzLesionMatch match = {
      oz_lesion_list_get_place(self->lists[visit], lesion, identify(self, visit)),
      partner >= 0 ? oz_lesion_list_get_place(self->lists[other], partner, identify(self, other))
                   : (OzLesionPlace){.scan = identify(self, other)},
      partner >= 0};
  g_array_append_val(findings->matches, match);
}
