/* What several people's changes to one case come to. */
#include "engine/cohort/oz-cohort-private.h"
#include "engine/cohort/oz-worklist.h"

const char *const oz_review_decision_keys[OZ_N_REVIEW_DECISIONS] = {"", "accepted", "corrected",
                                                                    "flagged"};

static const OzWorklistChange *change_at(const OzReview *self, guint i) {
  return self->changes->pdata[i];
}

static gboolean is_of_kind(const OzWorklistChange *change, OzReviewAction kind) {
  switch (kind) {
  case OZ_REVIEW_DECISION:
    return change->sets_decision;
  case OZ_REVIEW_COMMENT:
    return change->comment != NULL;
  default:
    return change->correction != 0;
  }
}

const OzWorklistChange *oz_review_find_last(const OzReview *self, OzReviewAction kind,
                                            const char *author) {
  for (guint i = oz_review_count_changes(self); i-- > 0;)
    if (is_of_kind(change_at(self, i), kind) && g_str_equal(change_at(self, i)->author, author))
      return change_at(self, i);
  return NULL;
}

gboolean oz_review_is_last(const OzReview *self, const OzWorklistChange *change,
                           OzReviewAction kind) {
  return is_of_kind(change, kind) && oz_review_find_last(self, kind, change->author) == change;
}

void oz_review_conclude(OzReview *self) {
  GString *comments = NULL;
  for (guint i = 0; i < self->changes->len; i++) {
    const OzWorklistChange *change = change_at(self, i);
    if (change->decision != OZ_CASE_UNREVIEWED &&
        oz_review_is_last(self, change, OZ_REVIEW_DECISION)) {
      self->decision = change->decision;
      self->mask = change->mask;
      self->mark = change;
    }
    if (!oz_review_is_last(self, change, OZ_REVIEW_COMMENT) || *change->comment == '\0')
      continue;
    comments = comments != NULL ? g_string_append(comments, "; ") : g_string_new(NULL);
    g_string_append_printf(comments, "%s%s%s", change->author, *change->author != '\0' ? ": " : "",
                           change->comment);
  }
  self->comment = comments != NULL ? g_string_free(comments, FALSE) : NULL;
}

OzReviewDecision oz_review_get_decision(const OzReview *self, OzDigest mask) {
  const gboolean has_lapsed =
      self->decision == OZ_CASE_ACCEPTED && self->mask != 0 && self->mask != mask;
  return has_lapsed ? OZ_CASE_UNREVIEWED : self->decision;
}

const char *oz_review_get_accepted_place(const OzReview *self) {
  if (self->decision != OZ_CASE_ACCEPTED || self->mask != 0)
    return NULL;
  return self->mark->place != NULL ? self->mark->place : OZ_RESULTS_CORRECTED;
}

gboolean oz_review_yields_to_correction(const OzReview *self, const char *place,
                                        const char *author) {
  if (self->decision != OZ_CASE_ACCEPTED)
    return self->decision != OZ_CASE_FLAGGED;
  return g_strcmp0(oz_review_get_accepted_place(self), place) != 0 ||
         !g_str_equal(self->mark->author, author);
}

char *oz_review_format_time(gint64 time) {
  g_autoptr(GDateTime) seconds = g_date_time_new_from_unix_utc(time / G_USEC_PER_SEC);
  g_autofree char *start =
      seconds != NULL && time > 0 ? g_date_time_format(seconds, "%Y-%m-%dT%H:%M:%S") : NULL;
  return start != NULL ? g_strdup_printf("%s.%06dZ", start, (int)(time % G_USEC_PER_SEC))
                       : g_strdup("");
}
