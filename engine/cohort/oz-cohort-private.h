/* What the files behind oz-cohort.h share. */
#pragma once

#include "engine/cohort/oz-worklist.h"
#include "engine/dicom/oz-decoder-pool.h"

/* oz-naming-conventions.c */

/* What the name of a file or folder says that it holds. */
typedef struct {
  gboolean is_said;
  OzFileKind kind;
  gboolean is_firm;     /* as "gt" is, whereas people call both masks and truths "seg" */
  gboolean is_modality; /* "ct" tells one scan from another, where "image" does not */
  gboolean is_subset;   /* "train_images" stands for "train/images" */
  char *rest;           /* the name without that word; of a folder, its split, such as "tr" */
} OzNamingConvention;

OzNamingConvention oz_naming_convention_of_file(const char *stem);
OzNamingConvention oz_naming_convention_of_folder(const char *name);

/* Whether a folder's name is such as "annotator1"; and such as "annotators", which has one for
 * each. */
gboolean oz_naming_convention_is_annotator(const char *name);
gboolean oz_naming_convention_is_team(const char *name);

/* The name without its suffix, or NULL when that is none of a volume's. */
char *oz_naming_convention_volume_stem(const char *name);

/* "la_003" for "la_003_0000", or NULL. */
char *oz_naming_convention_without_channel(const char *key);

/* oz-cohort-case.c */

OzCohortCase *oz_cohort_case_new(const OzCohort *cohort, const char *id);
void oz_cohort_case_free(OzCohortCase *self);

OzCohortCase *oz_cohort_case_ensure_annotator(OzCohortCase *self, const OzCohort *cohort,
                                              const char *annotator);

/* Copies `file`, unless the case has it already. */
void oz_cohort_case_add_file(OzCohortCase *self, OzFileKind kind, OzCohortCaseFile file);

/* Drops the rivals of the file with this name, if it has one. */
void oz_cohort_case_choose_file(OzCohortCase *self, OzFileKind kind, const char *name);

/* oz-cohort-numbering-start.c */

/* After its file, whose name can hold the patient's beside the structure's. */
void oz_cohort_case_name_structure(const OzCohortCase *cohort_case, OzStructure *structure,
                                   const char *name);

/* oz-review.c */

/* Sets the rest from its changes. */
void oz_review_conclude(OzReview *self);

/* oz-studies.c */

typedef struct {
  char *uid, *patient; /* either can be empty */
  OzPatient *identity;
  char *key;          /* a hash of those, in hexadecimal */
  GPtrArray *files;   /* paths, with those of the damaged files, which could be its own */
  const char *sample; /* one that is */
  int n_images;       /* counted up to 2 */
} OzStudy;

/* Without its files. NULL when the file is damaged. */
OzStudy *oz_study_read(OzDecoderPool *decoders, const char *path);
void oz_study_free(OzStudy *self);

/* Not so a report or a lone screenshot. */
static inline gboolean oz_study_has_volume(const OzStudy *self) {
  return self->n_images > 1;
}

/* An OzStudy for each that these DICOM files name. */
GPtrArray *oz_studies_gather(OzDecoderPool *decoders, const GPtrArray *paths,
                             GCancellable *cancellable);

/* As oz_dicom_is_mask(), and quick for a slice. */
gboolean oz_study_file_is_mask(const char *path);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzStudy, oz_study_free)

/* oz-discovery.c */

/* A file or DICOM folder that was found. Its keys are UTF-8: the folders above it that say no kind,
 * and then its name, joined by "_". */
typedef struct {
  OzFileKind kind;
  char *path, *name;
  char *key;
  char *bare_key;     /* without the word that says its kind */
  GStrv folder_keys;  /* of the folder that it is in, and then of those above; never "" */
  char *split;        /* such as "tr" for what is in imagesTr, or "" */
  char *own_key;      /* the bare key without its folders, or NULL */
  char *study;        /* the key of a DICOM file's OzStudy; NULL without a UID */
  OzPatient *patient; /* of a DICOM file, or NULL */
  char *annotator;    /* the name of the annotator's folder that it is in, or NULL */
  GPtrArray *slices;  /* as an OzCohortCaseFile's */
  gboolean is_dicom;
  gboolean names_anatomy; /* as the files in a folder of masks do */

  /* Only while searching. */
  gboolean could_be_scan;  /* nothing but a word such as "seg" says otherwise */
  gboolean is_prefixed;    /* that word starts its name */
  gboolean is_among_scans; /* in a folder that is meant for them alone */
  gboolean is_sorted;      /* in a folder whose name says truths or masks */
} OzFoundFile;

/* All that `source` leads to, as OzFoundFile. Adds to `strays` what could not be read. */
GPtrArray *oz_discovery_collect(const OzCohortSource *source, const char *skipped,
                                GPtrArray *strays, GCancellable *cancellable, GError **error);
