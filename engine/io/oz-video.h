/* Writing H.264 in MP4, as slide programs play it, through the FFmpeg that is installed. All of it
 * blocks, and belongs to one thread at a time. */
#pragma once

#include <gio/gio.h>

typedef struct _OzVideo OzVideo;

/* Whether there is an encoder. The error says how to get one. */
gboolean oz_video_check(GError **error);

/* Pictures of this size follow each other `rate` times a second. Larger ones than 1920 x 1080 are
 * shrunk to fit that. */
OzVideo *oz_video_new(int width, int height, double rate, GError **error);
/* `pixels` are 0xAARRGGBB, row after row without gaps. Their alpha does not count. */
gboolean oz_video_add(OzVideo *self, const guint32 *pixels, GCancellable *cancellable,
                      GError **error);
/* The file appears whole or not at all. */
gboolean oz_video_finish(OzVideo *self, const char *path, GCancellable *cancellable,
                         GError **error);
/* Ends the encoder, and leaves nothing of an unfinished video. */
void oz_video_free(OzVideo *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzVideo, oz_video_free)
