/* Where to point at each of the things that a picture shows. */
#pragma once

#include <glib.h>

/* What shows at every `step`th pixel of a picture: a number from 1, or 0 for nothing. */
typedef struct {
  int size[2]; /* in cells */
  int step;
  guint16 *cells;
} OzCaptionMap;

/* For a picture of this size. It starts empty. */
OzCaptionMap oz_caption_map_new(const int size[2], int step);
void oz_caption_map_clear(OzCaptionMap *map);

typedef struct {
  guint16 label;
  float x, y; /* well inside what shows of it, and near the middle of that */
  float area; /* in pixels */
} OzCaptionAnchor;

/* An OzCaptionAnchor for each number in the map, by rising number. Where it can, an anchor avoids
 * the cells in which `other`, which can be NULL, has something else. */
GArray *oz_caption_anchors_find(const OzCaptionMap *map, const OzCaptionMap *other);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzCaptionMap, oz_caption_map_clear)
