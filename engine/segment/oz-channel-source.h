/* Where the input channels of a model come from: scans that are open, or files that are still to be
 * read. */
#pragma once

#include "engine/segment/oz-segmenter.h"
#include "engine/volume/oz-transform.h"

/* It is counted, and does not change once it is shared. */
typedef struct {
  OzImage *image;        /* NULL until it is read from `path` */
  char *path, *answers;  /* the path is NULL for a scan that has no file */
  char *name, *modality; /* for the user to tell it by; the second can be NULL */
  gboolean is_moved;     /* whether `transform` applies */
  OzTransform transform; /* to the patient space of the scan that is worked on */
} OzChannelSource;

/* Takes a reference to the image. Either that or the path can be NULL. */
OzChannelSource *oz_channel_source_new(OzImage *image, const char *path, const char *answers);
OzChannelSource *oz_channel_source_ref(OzChannelSource *self);
void oz_channel_source_unref(gpointer self);

/* As nnU-Net names channels: "a_0002.nii.gz" for channel 2 of "a_0000.nii.gz", whether it exists or
 * not. NULL for a name without such a number. */
char *oz_channel_source_find_numbered(const char *path, int channel);

/* Sets a place among `sources` for each of the model's channels, where numbers, names or modalities
 * leave only one, and otherwise -1. */
void oz_channel_sources_suggest(const GPtrArray *sources, const OzModel *model, int *choices);

/* Reads one source for each of the model's channels, and returns an OzImage for each, all on the
 * grid of `reference`, or of the first channel if that is NULL. See oz_channel_fit(). */
GPtrArray *oz_channel_sources_open(const GPtrArray *sources, const OzModel *model,
                                   const OzImage *reference, GPtrArray *warnings,
                                   GCancellable *cancellable, GError **error);

/* The same for an open first channel, whose file ends in _0000, and the files that follow it. For a
 * model of one channel, any file will do. */
GPtrArray *oz_channel_sources_open_numbered(OzImage *first, const char *path, const OzModel *model,
                                            GPtrArray *warnings, GCancellable *cancellable,
                                            GError **error);

static inline void oz_segment_request_set_channels(OzSegmentRequest *request,
                                                   const GPtrArray *images) {
  for (guint i = 0; i < images->len; i++)
    request->channels[i] = images->pdata[i];
}
