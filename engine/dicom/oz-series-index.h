/* The images in a set of files, and which of them is meant. */
#pragma once

#include "engine/dicom/oz-stack.h"

typedef struct {
  char *path;        /* as the user gave it */
  GPtrArray *files;  /* OzDicomFile; the one that the user named comes first */
  GArray *planes;    /* OzDicomPlane */
  GPtrArray *stacks; /* OzStack, in order of patient, study and series */
} OzSeriesIndex;

/* Of a folder and `depth` levels below it, or of a file and its neighbours. */
OzSeriesIndex *oz_series_index_read(OzDecoderPool *decoders, const char *path, int depth,
                                    GCancellable *cancellable, GError **error);
/* Of these files within the folder `path`. */
OzSeriesIndex *oz_series_index_read_files(OzDecoderPool *decoders, const char *path,
                                          const GPtrArray *paths, GError **error);
void oz_series_index_free(OzSeriesIndex *series_index);

/* An OzDicomSeries for each stack. One can be taken out, and leave NULL in its place. */
GPtrArray *oz_series_index_list(const OzSeriesIndex *series_index);

/* Whether it is more than a scout, a screenshot or a single slice. */
gboolean oz_series_index_is_scan(const OzStack *stack);

/* The stack that the options name, that holds the named file, or that is the only real scan. Adds
 * warnings on what was set aside. */
const OzStack *oz_series_index_choose(const OzSeriesIndex *series_index,
                                      const OzDicomOptions *options, GPtrArray *warnings,
                                      GError **error);

/* A date as DICOM writes it, as "2024-03-31". NULL when it is none. */
char *oz_dicom_format_date(const char *date);

/* "Doe^Jane^Q" as "Doe, Jane Q", from the first of its scripts that is filled in; or NULL. */
char *oz_dicom_format_name(const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzSeriesIndex, oz_series_index_free)
