#include "engine/dicom/oz-contour-tracing.h"

/* Clockwise, where y points down. An edge has the label on its right. */
typedef enum { EAST, SOUTH, WEST, NORTH, N_DIRECTIONS } Direction;

#define LEADS(direction) (1 << (direction))
#define WALKED(direction) (1 << (N_DIRECTIONS + (direction)))
#define ALL_EDGES 0x0f

/* Corner (x, y) is the upper left one of pixel (x, y), counted from the box. */
typedef struct {
  const guint16 *labels; /* at the box */
  int stride, columns, rows;
  guint16 label;
  guint8 *corners; /* the edges that leave each */
} Tracer;

static gboolean is_inside(const Tracer *self, int x, int y) {
  return x >= 0 && y >= 0 && x < self->columns && y < self->rows &&
         self->labels[(size_t)y * self->stride + x] == self->label;
}

static guint8 *corner_at(const Tracer *self, int x, int y) {
  return &self->corners[(size_t)y * (self->columns + 1) + x];
}

static void find_edges(const Tracer *self) {
  for (int y = 0; y < self->rows; y++) {
    for (int x = 0; x < self->columns; x++) {
      if (!is_inside(self, x, y))
        continue;
      *corner_at(self, x, y) |= is_inside(self, x, y - 1) ? 0 : LEADS(EAST);
      *corner_at(self, x + 1, y) |= is_inside(self, x + 1, y) ? 0 : LEADS(SOUTH);
      *corner_at(self, x + 1, y + 1) |= is_inside(self, x, y + 1) ? 0 : LEADS(WEST);
      *corner_at(self, x, y + 1) |= is_inside(self, x - 1, y) ? 0 : LEADS(NORTH);
    }
  }
}

static gboolean starts_outline(const Tracer *self, int x, int y, Direction direction) {
  return (*corner_at(self, x, y) & (LEADS(direction) | WALKED(direction))) == LEADS(direction);
}

/* Turning right where it can keeps apart pixels that touch only at a corner. `turns` can be NULL.
 */
static void walk(const Tracer *self, int x, int y, Direction direction, GArray *turns) {
  static const int steps[N_DIRECTIONS][2] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  while ((*corner_at(self, x, y) & WALKED(direction)) == 0) {
    *corner_at(self, x, y) |= WALKED(direction);
    x += steps[direction][0];
    y += steps[direction][1];
    Direction next = (direction + 1) % N_DIRECTIONS;
    while ((*corner_at(self, x, y) & LEADS(next)) == 0)
      next = (next + N_DIRECTIONS - 1) % N_DIRECTIONS;
    if (next != direction && turns != NULL)
      g_array_append_vals(turns, &(OzPixelPoint){x - 0.5, y - 0.5}, 1);
    direction = next;
  }
}

/* Row by row, an outer outline is first met going east, and that of a hole going south. */
static GArray *find_holes(const Tracer *self) {
  GArray *holes = g_array_new(FALSE, FALSE, sizeof(int[2]));
  for (int y = 0; y < self->rows; y++) {
    for (int x = 0; x < self->columns; x++) {
      if (starts_outline(self, x, y, EAST)) {
        walk(self, x, y, EAST, NULL);
      } else if (starts_outline(self, x, y, SOUTH)) {
        g_array_append_vals(holes, (int[2]){x, y}, 1);
        walk(self, x, y, SOUTH, NULL);
      }
    }
  }
  for (size_t i = 0; i < (size_t)(self->columns + 1) * (self->rows + 1); i++)
    self->corners[i] &= ALL_EDGES;
  return holes;
}

/* From a hole's first corner straight up, to the next outline. */
static void cut_channel(const Tracer *self, int x, int y) {
  for (; is_inside(self, x - 1, y - 1) && is_inside(self, x, y - 1); y--) {
    *corner_at(self, x, y) |= LEADS(NORTH);
    *corner_at(self, x, y - 1) |= LEADS(SOUTH);
  }
}

GPtrArray *oz_contour_tracing_trace(const guint16 *labels, int width, guint16 label,
                                    const OzBox *box) {
  const int columns = oz_box_size(box, 0), rows = oz_box_size(box, 1);
  g_autofree guint8 *corners = g_malloc0_n(columns + 1, rows + 1);
  const Tracer tracer = {
      labels + (size_t)box->first[1] * width + box->first[0], width, columns, rows, label, corners};
  find_edges(&tracer);
  g_autoptr(GArray) holes = find_holes(&tracer);
  for (size_t i = 0; i < holes->len; i++)
    cut_channel(&tracer, g_array_index(holes, int, 2 * i), g_array_index(holes, int, 2 * i + 1));

  GPtrArray *outlines = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
  for (int y = 0; y < rows; y++) {
    for (int x = 0; x < columns; x++) {
      if (!starts_outline(&tracer, x, y, EAST))
        continue;
      GArray *outline = g_array_new(FALSE, FALSE, sizeof(OzPixelPoint));
      walk(&tracer, x, y, EAST, outline);
      for (guint i = 0; i < outline->len; i++) {
        g_array_index(outline, OzPixelPoint, i).x += box->first[0];
        g_array_index(outline, OzPixelPoint, i).y += box->first[1];
      }
      g_ptr_array_add(outlines, outline);
    }
  }
  return outlines;
}
