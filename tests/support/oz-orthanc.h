/* A PACS for tests: Debian's Orthanc on a free port of the loopback interface, without HTTP. */
#pragma once

#include "engine/pacs/oz-pacs.h"

typedef struct {
  OzPacsServer *server; /* by which to reach it; it knows us for C-MOVE */
  char *folder;         /* has its files in "storage" */
  GSubprocess *process;
  GDataInputStream *log;
} OzOrthanc;

/* Skips the test and returns NULL where Orthanc is not installed. It does not run yet. */
OzOrthanc *oz_orthanc_new(void);
void oz_orthanc_free(OzOrthanc *self);

/* Starts it, or starts it anew with the files that it had. `settings` are further members of its
 * configuration, each followed by a comma. It raises `signal`, unless that is 0, in the middle of
 * sending its first `signal_bytes`. */
void oz_orthanc_start(OzOrthanc *self, const char *settings, int signal, int signal_bytes);

typedef struct {
  const char *name, *id, *birth_date, *date, *accession, *modality, *description;
  const char *study_uid;
  int number, n_slices;
} OzOrthancSeries;

#define OZ_ORTHANC_SIDE 64

/* Writes an axial series with a bright ball in it to a new folder, stores it, and returns the
 * folder, which lasts as long as the program. */
const char *oz_orthanc_add_series(OzOrthanc *self, const OzOrthancSeries *series);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzOrthanc, oz_orthanc_free)
