/* The series that lie with an open DICOM scan and belong to its patient: those in the folder that
 * it was opened from, and those of its study in the folders beside that. */
#pragma once

#include "engine/dicom/oz-dicom.h"

typedef struct {
  OzDicomSeries *series;
  char *path, *answers; /* that open it */
  OzImage *slice;       /* its middle one, or NULL where that cannot be read */

  /* These tell that slice from all others. */
  char *series_uid, *instance_uid;
  int frame_in_file;
} OzStudyMember;

/* OzStudyMember, without scouts and screenshots, for `scan` as it was opened from `path`. Those of
 * the latest study come first. A scan that is alone gives none. It blocks. */
GPtrArray *oz_study_list(const char *path, const OzImage *scan, GCancellable *cancellable,
                         GError **error);

gboolean oz_study_member_is(const OzStudyMember *member, const OzImage *image);

/* Whether both scans say whose they are, by ID, name or date of birth, and differ in that. */
gboolean oz_study_are_other_patients(const OzImage *a, const OzImage *b);

/* Whether the scanner has placed both in one patient space, on one day. */
gboolean oz_study_share_space(const OzImage *a, const OzImage *b);
