/* Which scan a correction belongs to. Files are named after the case, and other scans can come
 * under the same name, so their corrections take turns in its places. A "subject" is what
 * oz_cohort_case_identify_subject() gives. */
#pragma once

#include "engine/cohort/oz-case-outputs.h"

typedef enum {
  OZ_CORRECTION_OWNER_MASK, /* where the model's mask goes first, and other programs correct it */
  OZ_CORRECTION_OWNER_CORRECTION,
  OZ_N_CUSTODIES,
} OzCorrectionOwner;

/* Whether any place of this case has been given to a subject. */
gboolean oz_correction_owner_is_recorded(const char *folder, const char *id);

/* Notes whose file has just been written in a place. */
gboolean oz_correction_owner_record(const char *folder, const char *id, OzCorrectionOwner place,
                                    OzDigest subject, GError **error);

/* Sets other subjects' corrections aside, and brings this one's back, after which `shelf` is out of
 * date. `has_others` tells whether any remain set aside. */
gboolean oz_correction_owner_settle(const OzCaseOutputs *shelf, const char *folder, const char *id,
                                    OzDigest subject, gboolean *has_others, GError **error);

/* Fails if the file is a correction in some folder of results, and another subject's. */
gboolean oz_correction_owner_check(const char *path, const char *id, OzDigest subject,
                                   GError **error);
