/* Searching a PACS, retrieving from it and sending to it. These are the only functions that open a
 * connection, and each closes it before it returns. They block, so the window calls them from a
 * worker. No error holds a patient's identity, except perhaps in a server's own words, which are
 * in quotation marks.
 *
 * All that a server says is plain UTF-8 text without control characters. It is never NULL, and can
 * be empty. */
#pragma once

#include "engine/base/oz-progress.h"
#include "engine/pacs/oz-pacs-settings.h"
#include "engine/volume/oz-image.h"

#define OZ_PACS_MOST_STUDIES 1000

gboolean oz_pacs_test(const OzPacsServer *server, GCancellable *cancellable, GError **error);

/* Searching */

typedef struct {
  char *uid;
  char *patient_name, *date, *birth_date; /* ready to show, as an image's */
  char *patient_id, *issuer, *accession, *time, *description;
  char *modalities; /* "CT, SEG" */
  int n_files;      /* 0 where the server does not say */
} OzPacsStudy;

typedef struct {
  char *uid, *number, *modality, *description;
  int n_files; /* as a study's */
} OzPacsSeries;

/* As the user typed them. Any can be NULL or empty, but not all. "*" and "?" are wildcards. */
typedef struct {
  const char *name; /* its start: "doe", or "doe, ja" */
  const char *patient_id, *accession, *modality, *study_uid;
  const char *date; /* "2024-03-31", "2024-03", "2024", "today", or a range: "2023..2024-06" */
} OzPacsQuery;

/* OzPacsStudy, newest first. `is_cut` is set where more match than were returned. */
GPtrArray *oz_pacs_find_studies(const OzPacsServer *server, const OzPacsQuery *query,
                                gboolean *is_cut, GCancellable *cancellable, GError **error);

/* The other studies of the same patient, newest first. That is the same ID and, where both give
 * them, the same issuer and date of birth. */
GPtrArray *oz_pacs_find_priors(const OzPacsServer *server, const OzPacsStudy *study,
                               gboolean *is_cut, GCancellable *cancellable, GError **error);

/* OzPacsSeries, by number. */
GPtrArray *oz_pacs_find_series(const OzPacsServer *server, const OzPacsStudy *study,
                               GCancellable *cancellable, GError **error);

/* NULL for a scan that is not from DICOM. */
OzPacsStudy *oz_pacs_study_of_image(const OzImage *image);
OzPacsStudy *oz_pacs_study_copy(const OzPacsStudy *study);
void oz_pacs_study_free(OzPacsStudy *study);

/* Whether it is a SEG or an RTSTRUCT, and whether it can be a scan. */
gboolean oz_pacs_series_is_mask(const OzPacsSeries *series);
gboolean oz_pacs_series_is_scan(const OzPacsSeries *series);

/* Retrieving */

/* Brings these OzPacsSeries of a study into the cache, unless they are there, and then makes room
 * as oz_pacs_cache_trim() does. Returns the folder of the one series, or else of the study. A
 * series is in the cache whole or not at all. */
char *oz_pacs_retrieve(const OzPacsServer *server, const OzPacsStudy *study,
                       const GPtrArray *series, guint64 cache_limit, OzProgress progress,
                       GCancellable *cancellable, GError **error);

/* Sending */

/* Files of one series and one patient, for the user to look over before they go. */
typedef struct {
  OzPacsStudy *study;
  char *modality, *description;
  GPtrArray *paths;
} OzPacsOutgoing;

/* OzPacsOutgoing for these DICOM files, and for those in these folders. It opens no connection. */
GPtrArray *oz_pacs_list_outgoing(const char *const *paths, GCancellable *cancellable,
                                 GError **error);

/* Stops at the first file that is refused. The error says how many were stored. */
gboolean oz_pacs_send(const OzPacsServer *server, const GPtrArray *outgoing, OzProgress progress,
                      GCancellable *cancellable, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPacsStudy, oz_pacs_study_free)
