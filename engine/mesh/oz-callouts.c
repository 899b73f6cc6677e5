/* Each name in turn takes the cheapest of the places on a lattice, given those of the others.
 * Costs are lengths of leader. */
#include "engine/mesh/oz-callouts.h"

#include <math.h>

#define PLACES_ACROSS 64

/* In heights of a name. */
#define GAP 0.1 /* round a name */
#define SHORTEST_LEADER 0.6
#define CROSSING_COST 6  /* of two leaders */
#define STRIKING_COST 20 /* of a leader through a name */

/* Of a name on an actor, in widths plus heights of the area: more than any leader can cost. */
#define COVERING_COST 100

typedef struct {
  const OzCalloutArea *area;
  OzCallout *callouts;
  guint count;
  guint32 *sums; /* of the occupied cells above and to the left of each corner */
} Placing;

static guint32 *sum_cells(const OzCaptionMap *map) {
  const size_t stride = map->size[0] + 1;
  guint32 *sums = g_new0(guint32, stride * (map->size[1] + 1));
  for (int y = 0; y < map->size[1]; y++) {
    guint32 in_row = 0;
    for (int x = 0; x < map->size[0]; x++) {
      in_row += map->cells[(size_t)y * map->size[0] + x] != 0;
      sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + in_row;
    }
  }
  return sums;
}

/* The share of a box, with the cells round it, that lies on actors. */
static double find_covered(const Placing *placing, const cairo_rectangle_t *box) {
  const OzCaptionMap *map = placing->area->actors;
  const double cells = 1 / (map->step * placing->area->scale);
  const size_t stride = map->size[0] + 1;
  const int left = MIN((int)(MAX(box->x, 0) * cells), map->size[0]);
  const int top = MIN((int)(MAX(box->y, 0) * cells), map->size[1]);
  const int right = MIN((int)((box->x + box->width) * cells) + 2, map->size[0]);
  const int bottom = MIN((int)((box->y + box->height) * cells) + 2, map->size[1]);
  const guint32 *above = placing->sums + top * stride, *below = placing->sums + bottom * stride;
  return (double)(below[right] - below[left] - above[right] + above[left]) /
         MAX((right - left) * (bottom - top), 1);
}

static gboolean overlap(const cairo_rectangle_t *a, const cairo_rectangle_t *b) {
  return a->x < b->x + b->width && b->x < a->x + a->width && a->y < b->y + b->height &&
         b->y < a->y + a->height;
}

gboolean oz_callouts_is_free(const cairo_rectangle_t *box, const cairo_rectangle_t *others,
                             guint count) {
  for (guint i = 0; i < count; i++)
    if (overlap(box, &others[i]))
      return FALSE;
  return TRUE;
}

/* The sign says on which side of the callout's leader a point lies. */
static double side_of(const OzCallout *callout, double x, double y) {
  const double *from = callout->start, *to = callout->target;
  return (to[0] - from[0]) * (y - from[1]) - (to[1] - from[1]) * (x - from[0]);
}

static gboolean straddles(const OzCallout *a, const OzCallout *b) {
  return side_of(a, b->start[0], b->start[1]) * side_of(a, b->target[0], b->target[1]) < 0;
}

static gboolean strikes(const OzCallout *callout, const cairo_rectangle_t *box) {
  const double *from = callout->start, *to = callout->target;
  const cairo_rectangle_t bounds = {MIN(from[0], to[0]), MIN(from[1], to[1]), fabs(to[0] - from[0]),
                                    fabs(to[1] - from[1])};
  if (!overlap(&bounds, box))
    return FALSE;
  int n_left = 0;
  for (int corner = 0; corner < 4; corner++)
    n_left += side_of(callout, box->x + (corner & 1) * box->width,
                      box->y + (corner >> 1) * box->height) < 0;
  return n_left % 4 != 0;
}

/* With the gap round it. */
static cairo_rectangle_t find_room(const OzCallout *callout) {
  const cairo_rectangle_t *box = &callout->box;
  const double gap = GAP * box->height;
  return (cairo_rectangle_t){box->x - gap, box->y - gap, box->width + 2 * gap,
                             box->height + 2 * gap};
}

/* In heights of a name, and infinite when the two overlap. */
static double cost_of_pair(const OzCallout *a, const OzCallout *b) {
  const cairo_rectangle_t first = find_room(a), second = find_room(b);
  if (overlap(&first, &second))
    return INFINITY;
  return STRIKING_COST * (strikes(a, &second) + strikes(b, &first)) +
         CROSSING_COST * (straddles(a, b) && straddles(b, a));
}

/* Infinite where the callout cannot be. */
static double cost_of_others(const Placing *placing, const OzCallout *callout) {
  double cost = 0;
  for (guint i = 0; i < placing->area->n_reserved; i++) {
    if (overlap(&callout->box, &placing->area->reserved[i]))
      return INFINITY;
    cost += STRIKING_COST * strikes(callout, &placing->area->reserved[i]);
  }
  for (guint i = 0; i < placing->count && isfinite(cost); i++)
    if (placing->callouts[i].is_placed)
      cost += cost_of_pair(callout, &placing->callouts[i]);
  return cost * callout->box.height;
}

/* Sets the leader's start. Can return early with any cost from `to_beat` up. */
static double cost_of(const Placing *placing, OzCallout *callout, double to_beat) {
  const cairo_rectangle_t *box = &callout->box;
  const double *size = placing->area->size;
  callout->start[0] = CLAMP(callout->target[0], box->x, box->x + box->width);
  callout->start[1] = CLAMP(callout->target[1], box->y, box->y + box->height);
  const double dx = callout->target[0] - callout->start[0];
  const double dy = callout->target[1] - callout->start[1];
  const double length = sqrt(dx * dx + dy * dy);
  if (length < SHORTEST_LEADER * box->height || length >= to_beat)
    return INFINITY;
  const cairo_rectangle_t room = find_room(callout);
  const double covered = find_covered(placing, &room);
  /* Of the places with a leader of one length, the one that is centred on it is the clearest. */
  double cost = length + 0.1 * (fabs(box->x + box->width / 2 - callout->target[0]) +
                                fabs(box->y + box->height / 2 - callout->target[1]));
  if (covered > 0)
    cost += (COVERING_COST + covered) * (size[0] + size[1]);
  return cost < to_beat ? cost + cost_of_others(placing, callout) : cost;
}

static void place(const Placing *placing, OzCallout *callout) {
  const double *size = placing->area->size, step = MAX(size[0], size[1]) / PLACES_ACROSS;
  const double gap = GAP * callout->box.height;
  const double spare[2] = {size[0] - callout->box.width - 2 * gap,
                           size[1] - callout->box.height - 2 * gap};
  OzCallout trial = *callout;
  callout->is_placed = FALSE;
  if (spare[0] < 0 || spare[1] < 0)
    return;
  double least = trial.is_placed ? cost_of(placing, &trial, INFINITY) : INFINITY;
  const int n_columns = 1 + (int)(spare[0] / step), n_rows = 1 + (int)(spare[1] / step);
  for (int row = 0; row <= n_rows; row++) {
    for (int column = 0; column <= n_columns; column++) {
      trial.box.x = gap + spare[0] * column / n_columns;
      trial.box.y = gap + spare[1] * row / n_rows;
      const double cost = cost_of(placing, &trial, least);
      if (cost < least) {
        least = cost;
        *callout = trial;
        callout->is_placed = FALSE; /* or it would be in its own way */
      }
    }
  }
  callout->is_placed = isfinite(least);
}

static double total_cost(const Placing *placing) {
  double total = 0;
  for (guint i = 0; i < placing->count; i++) {
    OzCallout *callout = &placing->callouts[i];
    if (!callout->is_placed) {
      total += 2 * COVERING_COST * (placing->area->size[0] + placing->area->size[1]);
      continue;
    }
    callout->is_placed = FALSE;
    total += cost_of(placing, callout, INFINITY);
    callout->is_placed = TRUE;
  }
  return total;
}

/* Gives a name the place that it would take alone, and moves those in its way, if that is cheaper
 * for all together. */
static void try_precedence(const Placing *placing, OzCallout *callout) {
  g_autofree OzCallout *before = g_memdup2(placing->callouts, placing->count * sizeof *before);
  const double cost = total_cost(placing);
  const Placing alone = {placing->area, callout, 1, placing->sums};
  place(&alone, callout);
  for (guint i = 0; i < placing->count && callout->is_placed; i++) {
    OzCallout *other = &placing->callouts[i];
    if (other != callout && other->is_placed && cost_of_pair(other, callout) > 0)
      other->is_placed = FALSE;
  }
  for (guint i = 0; i < placing->count; i++)
    if (before[i].is_placed && !placing->callouts[i].is_placed)
      place(placing, &placing->callouts[i]);
  if (!(total_cost(placing) < cost))
    memcpy(placing->callouts, before, placing->count * sizeof *before);
}

void oz_callouts_place(OzCallout *callouts, guint count, const OzCalloutArea *area) {
  if (count == 0)
    return;
  g_autofree guint32 *sums = sum_cells(area->actors);
  const Placing placing = {area, callouts, count, sums};
  for (guint i = 0; i < count; i++)
    callouts[i].is_placed = FALSE;
  for (guint i = 0; i < count; i++)
    place(&placing, &callouts[i]);
  for (guint i = 0; i < count; i++)
    try_precedence(&placing, &callouts[i]);
  for (guint i = 0; i < count; i++)
    place(&placing, &callouts[i]);
}
