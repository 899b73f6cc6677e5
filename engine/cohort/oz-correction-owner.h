/* Which scan a correction belongs to. Files are named after the case, and other scans can come
 * under the same name, so their corrections take turns in its places. A "scan ID" is what
 * oz_cohort_case_get_scan_id() gives. */
#pragma once

#include "engine/cohort/oz-case-outputs.h"

typedef enum {
  OZ_CORRECTION_PLACE_MASK, /* where the model's mask goes first, and other programs correct it */
  OZ_CORRECTION_PLACE_CORRECTED,
  OZ_N_CORRECTION_PLACES,
} OzCorrectionPlace;

/* Whether any place of this case has been given to a scan. */
gboolean oz_correction_owner_is_recorded(const char *folder, const char *id);

/* Notes whose file has just been written in a place. */
gboolean oz_correction_owner_record(const char *folder, const char *id, OzCorrectionPlace place,
                                    OzDigest scan_id, GError **error);

/* Sets other scans' corrections aside, and brings this one's back, after which `outputs` is out of
 * date. `has_others` tells whether any remain set aside. */
gboolean oz_correction_owner_settle(const OzCaseOutputs *outputs, const char *folder,
                                    const char *id, OzDigest scan_id, gboolean *has_others,
                                    GError **error);

/* Fails if the file is a correction in some folder of results, and another scan's. */
gboolean oz_correction_owner_check(const char *path, const char *id, OzDigest scan_id,
                                   GError **error);
