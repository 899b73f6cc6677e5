/* Marching cubes. A cube joins the centres of eight cells; bit `axis` of a corner's number says
 * whether it is the further one along that axis. An edge is 3 * its nearer corner + its axis.
 *
 * The table of cases is derived, not typed: the outline on each face of a cube depends on that
 * face alone, so neighbouring cubes agree and the surface has no holes. */
#include "engine/mesh/oz-mesh-private.h"

#define N_EDGE_NUMBERS 24

/* A shorter loop cannot cross a face twice, so no side of a fan over it lies in a face. */
#define LONG_LOOP 6

/* The polygons in a cube, each a loop of edges. */
typedef struct {
  guint8 lengths[5]; /* ends with 0 */
  guint8 edges[12];
} Case;

static int edge_between(int a, int b) {
  return 3 * (a & b) + g_bit_nth_lsf(a ^ b, -1);
}

/* Walks round a face, anticlockwise from outside, and cuts off each stretch of outer corners. So
 * cells that meet at an edge stay joined, which keeps thin, slanting vessels whole. */
static void link_face(int inside, int axis, int side, int next[N_EDGE_NUMBERS]) {
  int u = 1 << (axis + (side ? 1 : 2)) % 3, v = 1 << (axis + (side ? 2 : 1)) % 3;
  const int base = side << axis, corners[4] = {base, base | u, base | u | v, base | v};
  for (int i = 0; i < 4; i++) {
    if (!(inside >> corners[i] & 1) || inside >> corners[(i + 1) % 4] & 1)
      continue;
    int last = i + 1;
    while (!(inside >> corners[(last + 1) % 4] & 1))
      last++;
    next[edge_between(corners[last % 4], corners[(last + 1) % 4])] =
        edge_between(corners[i], corners[(i + 1) % 4]);
  }
}

static Case derive_case(int inside) {
  int next[N_EDGE_NUMBERS];
  for (int edge = 0; edge < N_EDGE_NUMBERS; edge++)
    next[edge] = -1;
  for (int face = 0; face < 6; face++)
    link_face(inside, face / 2, face % 2, next);

  Case result = {0};
  for (int first = 0, n_loops = 0, n_edges = 0; first < N_EDGE_NUMBERS; first++) {
    if (next[first] < 0)
      continue;
    for (int edge = first, following; next[edge] >= 0; edge = following) {
      following = next[edge];
      next[edge] = -1;
      result.edges[n_edges++] = edge;
      result.lengths[n_loops]++;
    }
    n_loops++;
  }
  return result;
}

static const Case *get_cases(void) {
  static Case cases[256];
  static gsize derived;
  if (g_once_init_enter(&derived)) {
    for (int inside = 0; inside < 256; inside++)
      cases[inside] = derive_case(inside);
    g_once_init_leave(&derived, 1);
  }
  return cases;
}

typedef struct {
  const OzCells *cells;
  const OzCubeRow *row;
  GArray *points, *shares, *triangles;
  guint32 *edge_points; /* for the edges that start in two planes of cells, which take turns */
} March;

static guint32 add_point(March *march, OzVec point, float share) {
  g_array_append_val(march->points, point);
  g_array_append_val(march->shares, share);
  return march->points->len - 1;
}

static guint8 fullness(const March *march, const int cell[3]) {
  const OzCubeRow *row = march->row;
  return row->blocks[cell[1] - row->y + 2 * (cell[2] - row->z)][march->cells->block_of[0][cell[0]]];
}

/* Of the four cubes round an edge, the first to be visited has it on its far side. */
static guint32 point_on_edge(March *march, const int cube[3], int edge) {
  const int *size = march->cells->size, corner = edge / 3, axis = edge % 3;
  int cell[3] = {cube[0] + (corner & 1), cube[1] + (corner >> 1 & 1), cube[2] + (corner >> 2)};
  guint32 *known =
      &march->edge_points[(((size_t)(cell[2] % 2) * size[1] + cell[1]) * size[0] + cell[0]) * 3 +
                          axis];
  if ((corner | 1 << axis) != 7)
    return *known;

  OzVec point = {cell[0], cell[1], cell[2]};
  int near = fullness(march, cell);
  cell[axis]++;
  int far = fullness(march, cell);
  /* As if what the two cells hold had settled against the inner end. */
  float depth = CLAMP((float)(near + far) / OZ_CELL_FULL - 0.5F, 0.1F, 0.9F);
  point[axis] += near > far ? depth : 1 - depth;
  /* A row of cells holds the distances from where it goes in to where it comes out. */
  float share = axis != 0 ? 0 : near > far ? point[0] : -point[0];
  return *known = add_point(march, point, share);
}

static void add_polygon(March *march, const guint32 *loop, int length) {
  gboolean is_long = length >= LONG_LOOP;
  guint32 hub = loop[0];
  if (is_long) {
    OzVec sum = {0};
    for (int i = 0; i < length; i++)
      sum += g_array_index(march->points, OzVec, loop[i]);
    hub = add_point(march, sum / (float)length, 0);
  }
  for (int i = is_long ? 0 : 1; i < (is_long ? length : length - 1); i++) {
    OzTriangle triangle = {{hub, loop[i], loop[(i + 1) % length]}};
    g_array_append_val(march->triangles, triangle);
  }
}

static void add_cube(March *march, const int cube[3], const Case *polygons) {
  const guint8 *edge = polygons->edges;
  for (const guint8 *length = polygons->lengths; *length > 0; length++) {
    const int n_corners = *length;
    guint32 loop[12];
    for (int i = 0; i < n_corners; i++)
      loop[i] = point_on_edge(march, cube, *edge++);
    add_polygon(march, loop, n_corners);
  }
}

static void march_row_cb(const OzCubeRow *row, gpointer data) {
  March *march = data;
  const Case *cases = get_cases();
  const int *block_of = march->cells->block_of[0];
  const OzCubeRow own = *row; /* which the compiler can keep in registers */
  march->row = row;
  for (int x = own.first, inside = 0; x < own.last; x++) {
    inside = inside >> 1 & 0x55; /* the far corners become the near ones */
    for (int i = 0; i < 4; i++)
      inside |= (own.blocks[i][block_of[x + 1]] >= OZ_CELL_INSIDE) << (2 * i + 1);
    if (inside != 0 && inside != 0xff)
      add_cube(march, (int[]){x, own.y, own.z}, &cases[inside]);
  }
}

/* Without the room that the array kept for growing. */
static gpointer finish_array(GArray *array) {
  size_t size = (size_t)array->len * g_array_get_element_size(array);
  return g_realloc(g_array_free(array, FALSE), size);
}

float *oz_mesh_march(OzMesh *mesh, const OzCells *cells) {
  g_autofree guint32 *edge_points = g_new(guint32, (size_t)6 * cells->size[0] * cells->size[1]);
  March march = {cells,
                 NULL,
                 g_array_new(FALSE, FALSE, sizeof(OzVec)),
                 g_array_new(FALSE, FALSE, sizeof(float)),
                 g_array_new(FALSE, FALSE, sizeof(OzTriangle)),
                 edge_points};
  oz_cells_foreach_row(cells, march_row_cb, &march);

  mesh->n_points = march.points->len;
  mesh->n_triangles = march.triangles->len;
  mesh->points = finish_array(march.points);
  mesh->triangles = finish_array(march.triangles);
  return finish_array(march.shares);
}
