/* Apart, because the journal's headers and the cohort's cannot be included together. */
#pragma once

#include "cohort/oz-membership.h"
#include "cohort/oz-visit.h"

struct _OzMembership {
  OzWorklist *worklist;
  OzCohort *cohort;
  const OzMember *member;
  OzVisit *visit; /* without a case */
};
