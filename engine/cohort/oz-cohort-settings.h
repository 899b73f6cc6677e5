/* Where a cohort's cases are, and how they are scored. */
#pragma once

#include "engine/cohort/oz-cohort.h"
#include "engine/cohort/oz-file-checksum.h"
#include "engine/metrics/oz-compare.h"

/* All that decides a case's scores, beside its files. */
typedef struct {
  OzCohortSource source;
  char *answers[OZ_N_ROLES]; /* the mask's are also the scan's */
  char *tables[OZ_N_ROLES];  /* paths of label tables, or NULL */
  OzCompareOptions compare;
  OzDigest model; /* of the file whose masks count; 0 for the masks that were found */
  char *model_id;
  int further_channels;       /* that the model takes after each case's _0000 */
  gboolean counts_corrected;  /* among the masks that were found */
  GPtrArray *patients;        /* OzPatient whom the stored paths must not name, or NULL */
  gboolean has_neutral_links; /* it was read with one in place of such a path */
} OzCohortSettings;

OzCohortSettings oz_cohort_settings_copy(const OzCohortSettings *self);
void oz_cohort_settings_clear(OzCohortSettings *self);

/* Makes a model's masks count, or with 0 and NULL those that were found. What was said of other
 * masks' labels no longer holds. */
void oz_cohort_settings_set_model(OzCohortSettings *self, OzDigest model, const char *id);

/* For a model that takes `count` input channels. Returns whether the cases must be found again. */
gboolean oz_cohort_settings_set_channels(OzCohortSettings *self, int count);

/* Pairs and leaves out as this comparison does. */
void oz_cohort_settings_pair_like(OzCohortSettings *self, const OzComparison *comparison);

/* The same on every machine that scores alike, wherever its folders are. */
OzDigest oz_cohort_settings_digest(const OzCohortSettings *self);

/* To and from the key file of the worklist in `folder`, to which paths are relative. */
void oz_cohort_settings_write(const OzCohortSettings *self, GKeyFile *keys, const char *folder);
gboolean oz_cohort_settings_read(OzCohortSettings *self, GKeyFile *keys, const char *folder,
                                 GError **error);
gboolean oz_cohort_settings_are_stored(GKeyFile *keys);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCohortSettings, oz_cohort_settings_clear)
