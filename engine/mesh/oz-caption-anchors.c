#include "engine/mesh/oz-caption-anchors.h"

#include <math.h>

/* In cells. Further in than this, an anchor is plainly on its actor. */
#define DEEP_ENOUGH 3

OzCaptionMap oz_caption_map_new(const int size[2], int step) {
  OzCaptionMap map = {{(size[0] + step - 1) / step, (size[1] + step - 1) / step}, step, NULL};
  map.cells = g_new0(guint16, (size_t)map.size[0] * map.size[1]);
  return map;
}

void oz_caption_map_clear(OzCaptionMap *map) {
  g_clear_pointer(&map->cells, g_free);
}

typedef struct {
  double count, sum[2];
  double best_score;
  int best[2];
} Tally;

static guint16 cell_at(const OzCaptionMap *map, int x, int y) {
  if (map == NULL || x < 0 || y < 0 || x >= map->size[0] || y >= map->size[1])
    return 0;
  return map->cells[(size_t)y * map->size[0] + x];
}

static gboolean shows(const OzCaptionMap *map, const OzCaptionMap *other, int x, int y,
                      guint16 number) {
  return cell_at(map, x, y) == number &&
         (cell_at(other, x, y) == 0 || cell_at(other, x, y) == number);
}

/* 0 where `other` has something else, 1 at the edge, and so on. */
static int find_depth(const OzCaptionMap *map, const OzCaptionMap *other, int x, int y) {
  const guint16 number = cell_at(map, x, y);
  for (int depth = 0; depth < DEEP_ENOUGH; depth++)
    if (!shows(map, other, x - depth, y, number) || !shows(map, other, x + depth, y, number) ||
        !shows(map, other, x, y - depth, number) || !shows(map, other, x, y + depth, number))
      return depth;
  return DEEP_ENOUGH;
}

static void try_cell(const OzCaptionMap *map, const OzCaptionMap *other, int x, int y,
                     Tally *tally) {
  const double dx = x - tally->sum[0] / tally->count, dy = y - tally->sum[1] / tally->count;
  const double nearness = 0.5 / (1 + dx * dx + dy * dy); /* settles ties in depth */
  if (2 * DEEP_ENOUGH + nearness <= tally->best_score)
    return;
  const double score = find_depth(map, NULL, x, y) + find_depth(map, other, x, y) + nearness;
  if (score > tally->best_score) {
    tally->best_score = score;
    tally->best[0] = x;
    tally->best[1] = y;
  }
}

GArray *oz_caption_anchors_find(const OzCaptionMap *map, const OzCaptionMap *other) {
  int highest = 0;
  for (size_t i = 0; i < (size_t)map->size[0] * map->size[1]; i++)
    highest = MAX(highest, map->cells[i]);
  g_autofree Tally *tallies = g_new0(Tally, highest + 1);
  for (int y = 0; y < map->size[1]; y++) {
    for (int x = 0; x < map->size[0]; x++) {
      Tally *tally = &tallies[cell_at(map, x, y)];
      tally->count++;
      tally->sum[0] += x;
      tally->sum[1] += y;
    }
  }
  for (int y = 0; y < map->size[1]; y++)
    for (int x = 0; x < map->size[0]; x++)
      if (cell_at(map, x, y) != 0)
        try_cell(map, other, x, y, &tallies[cell_at(map, x, y)]);

  GArray *anchors = g_array_new(FALSE, FALSE, sizeof(OzCaptionAnchor));
  for (int number = 1; number <= highest; number++) {
    const Tally *tally = &tallies[number];
    OzCaptionAnchor anchor = {number, tally->best[0] * map->step + 0.5F,
                              tally->best[1] * map->step + 0.5F,
                              tally->count * map->step * map->step};
    if (tally->count > 0)
      g_array_append_val(anchors, anchor);
  }
  return anchors;
}
