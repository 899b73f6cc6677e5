/* What the files behind oz-cohort.h share. */
#pragma once

#include "cohort/oz-cohort.h"

/* oz-wording.c */

/* What the name of a file or folder says that it holds. */
typedef struct {
  gboolean is_said;
  OzFileKind kind;
  gboolean is_firm;     /* as "gt" is, whereas people call both masks and truths "seg" */
  gboolean is_modality; /* "ct" tells one scan from another, where "image" does not */
  char *rest;           /* the name without that word; of a folder, its split, such as "tr" */
} OzWording;

OzWording oz_wording_of_file(const char *stem);
OzWording oz_wording_of_folder(const char *name);

/* The name without its suffix, or NULL when that is none of a volume's. */
char *oz_wording_volume_stem(const char *name);

/* oz-finds.c */

/* A file or DICOM folder that was found. Its keys are UTF-8: the folders above it that say no kind,
 * and then its name, joined by "_". */
typedef struct {
  OzFileKind kind;
  char *path, *name;
  char *key;
  char *bare_key;    /* without the word that says its kind */
  GStrv folder_keys; /* of the folder that it is in, and then of those above; never "" */
  char *split;       /* such as "tr" for what is in imagesTr, or "" */
  char *study;       /* of a DICOM scan, else NULL */
  gboolean is_dicom;
  gboolean names_anatomy; /* as the files in a folder of masks do */
} OzFind;

/* All that `source` leads to, as OzFind. Adds to `strays` what could not be read. */
GPtrArray *oz_finds_collect(const OzCohortSource *source, const char *skipped, GPtrArray *strays,
                            GCancellable *cancellable, GError **error);
