/* Apart, because the journal's headers and the cohort's cannot be included together. */
#pragma once

#include "engine/cohort/oz-membership.h"
#include "engine/cohort/oz-review-case.h"

struct _OzMembership {
  OzWorklist *worklist;
  OzCohort *cohort;
  const OzCohortCase *member;
  OzReviewCase *visit; /* without a case */
};
