/* The contents of a recovery journal: a case as of its last whole entry.
 * docs/development/stored-formats.md has the format, which oz-journal.c writes. */
#pragma once

#include <gio/gio.h>
#include <isa-l/crc.h>

#include "engine/case/oz-alignment.h"
#include "engine/case/oz-findings.h"
#include "engine/labels/oz-runs.h"
#include "engine/os/oz-file-stamp.h"

#define OZ_JOURNAL_MAGIC "ORGANZAJ"
#define OZ_JOURNAL_VERSION 2

/* By OzRole and by OzOrigin. */
extern const char *const oz_journal_roles[], *const oz_journal_origins[];

/* Enough to tell whether an image is still the same. */
typedef struct {
  OzFileStamp stamp; /* zero for a folder, which changes whenever something is put in it */
  guint32 sample;    /* the checksum of chunks from all over its voxels */
} OzImageSignature;

typedef struct {
  int id;
  OzRole role;
  gboolean current, unsaved, partial;
  char *path; /* or NULL */
  OzFileStamp stamp;
  OzMask *model;  /* all but its labels */
  GArray *frames; /* int: those with a label map */
  GArray *locked; /* guint16 */
  GArray *chunks; /* private */
} OzRecordedMask;

typedef struct {
  char *path; /* NULL where there is none */
  char *answers;
  OzImageSignature signature;
  OzAlignment alignment;
} OzRecordedFusion;

typedef struct {
  char *path;    /* of the image; NULL for the demo */
  char *answers; /* that opened it, or NULL */
  char *cohort;  /* a folder that opens it; "" for none, and NULL where the journal does not say */
  int n_frames;
  OzImageSignature signature;
  GPtrArray *masks; /* OzRecordedMask */
  OzFindings *findings;
  gboolean findings_are_saved;
  OzRecordedFusion fusion;
  char *beside;       /* the name of the journal of the other of two scans, or NULL */
  gboolean has_prior; /* that other scan is the prior */
  OzAlignment prior_alignment;
  gboolean is_torn; /* what follows the last whole entry is incomplete or damaged */
} OzJournalContents;

/* Takes any bytes, and allocates in proportion to their number. */
OzJournalContents *oz_journal_contents_parse(GBytes *bytes, GError **error);
void oz_journal_contents_free(OzJournalContents *self);

/* With its labels, and a structure for each. */
OzMask *oz_recorded_mask_expand(const OzRecordedMask *self, GError **error);

/* The frame, and a voxel of `grid`, amid what was last written to it. FALSE if nothing was. */
gboolean oz_recorded_mask_find_last_edit(const OzRecordedMask *self, const OzGrid *grid, int *frame,
                                         int voxel[3]);

/* `path` can be NULL. */
OzImageSignature oz_image_signature_take(const OzImage *image, const char *path);

static inline guint32 oz_journal_checksum(guint32 so_far, const void *data, size_t size) {
  return crc32_gzip_refl(so_far, data, size);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzJournalContents, oz_journal_contents_free)
