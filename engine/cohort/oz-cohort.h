/* The cases in a folder, and which files belong to each. docs/reference/cohorts.md has the rules. A
 * cohort never changes once found, so threads share it. */
#pragma once

#include <gio/gio.h>

#include "engine/cohort/oz-patient.h"
#include "engine/volume/oz-mask.h"

typedef enum {
  OZ_FILE_MASK = OZ_ROLE_MASK,
  OZ_FILE_TRUTH = OZ_ROLE_TRUTH,
  OZ_FILE_SCAN,
  OZ_N_FILE_KINDS,
} OzFileKind;

#define OZ_EVERY_FRAME (-1)

typedef struct {
  char *path;           /* a file, a DICOM folder or a folder of masks */
  char *name;           /* UTF-8: the path below the folder that was searched */
  int frame;            /* of the scan, from 0, or OZ_EVERY_FRAME */
  gboolean is_doubtful; /* it could as well be another case's */
  /* Its own files, where it shares a folder; else NULL. `path` is one of a study's, and the folder
   * of masks that lie beside their scan. */
  GPtrArray *slices;
} OzCohortCaseFile;

/* What the numbering of a cohort's masks, or of its truths, starts from. Both hold OzStructure. */
typedef struct {
  GPtrArray *declared; /* by a dataset.json or a label table */
  GPtrArray *listed;   /* by the names of files that each hold one */
} OzNumberingStart;

/* One case. Of each kind it has no file, one, one for each of some frames, or rivals. */
typedef struct _OzCohortCase {
  char *id; /* UTF-8, unique, and fit to be a file's name */
  char *
      original_id; /* from its files, where that names its patient and `id` is neutral; else NULL */
  GPtrArray *files[OZ_N_FILE_KINDS];
  GPtrArray *patients; /* OzPatient of its DICOM scan; without one, all of the cohort's */
  const OzNumberingStart *numbering_starts; /* the cohort's */
  /* For each annotator's folder that has the case, one more OzCohortCase with those files as its
   * truth, and with `annotator` set to the folder's name. */
  GPtrArray *annotators;
  char *annotator;
} OzCohortCase;

typedef struct {
  GPtrArray *cases;    /* OzCohortCase, in an order that is the same on every machine */
  GPtrArray *strays;   /* translated sentences on what belongs to no case, or could not be read */
  GPtrArray *patients; /* OzPatient of all its DICOM files */
  OzNumberingStart numbering_starts[OZ_N_ROLES]; /* once a worklist has found it */
} OzCohort;

typedef struct {
  /* Where each kind is. Masks and truths without a folder are known by their names among the scans.
   * Without scans, each truth is a case. */
  char *folders[OZ_N_FILE_KINDS];
  char *channel; /* which of nnU-Net's to take, such as "0000"; NULL when there must be just one */
} OzCohortSource;

/* Blocks, but reads only names and headers. `results` is their folder, which is not looked into, or
 * NULL. `choices`, which can be NULL, has the id of each case in the worklist, with the GStrv of
 * its files that beat their rivals, as oz_cohort_case_name_choice() gives them. */
OzCohort *oz_cohort_find(const OzCohortSource *source, const char *results, GHashTable *choices,
                         GCancellable *cancellable, GError **error);
OzCohort *oz_cohort_ref(OzCohort *self);
void oz_cohort_unref(OzCohort *self);

/* An OZ_ERROR_AMBIGUOUS that names the candidates, if the files of this kind are in doubt. */
gboolean oz_cohort_case_check(const OzCohortCase *self, OzFileKind kind, GError **error);

/* The names of its files of a kind, with their frames counted from `first_frame`. */
char *oz_cohort_case_describe(const OzCohortCase *self, OzFileKind kind, int first_frame);

/* How to store the choice of one of its files, whose name may be the patient's. */
char *oz_cohort_case_name_choice(const OzCohortCase *self, const OzCohortCaseFile *file);

/* That of the first file of a kind, or NULL. */
const char *oz_cohort_case_get_path(const OzCohortCase *self, OzFileKind kind);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzCohort, oz_cohort_unref)
