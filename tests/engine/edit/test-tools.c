/* Each tool against a plain voxel-by-voxel reference, on a sheared grid of unequal spacings. */
#include <math.h>

#include "engine/edit/oz-operation.h"
#include "tests/support/oz-test.h"

enum { NX = 70, NY = 17, NZ = 9, COUNT = NX * NY * NZ };

static const OzGrid grid = {{NX, NY, NZ}, {{-0.7, 0, 0, 5}, {0, 1.1, 0.6, 0}, {0, 0, 2.1, 0}}};

typedef struct {
  OzImage *image;
  OzMask *mask;
  guint16 *labels;
  gint16 *values;
  GRand *random;
} Fixture;

static void set_up(Fixture *f, gconstpointer on_grid) {
  f->values = g_new0(gint16, oz_grid_count(on_grid));
  f->image = oz_image_new(on_grid, 1, OZ_INT16, f->values);
  f->mask = oz_mask_new_for_image(f->image);
  f->labels = oz_mask_ensure_frame(f->mask, 0, NULL);
  f->random = g_rand_new_with_seed(6);
}

static void tear_down(Fixture *f, gconstpointer unused) {
  oz_image_unref(f->image);
  oz_mask_unref(f->mask);
  g_rand_free(f->random);
}

static void locate(const OzGrid *on_grid, int index, double point[3]) {
  const int row = index / on_grid->size[0], slice = row / on_grid->size[1];
  point[0] = index % on_grid->size[0];
  point[1] = row % on_grid->size[1];
  point[2] = slice;
}

/* In millimetres, from a voxel's centre to the nearest place between two points. */
static double distance_to_stroke(int index, const double start[3], const double end[3]) {
  double voxel[3], p[3], a[3], b[3], along = 0, length = 0, square = 0;
  locate(&grid, index, voxel);
  oz_grid_to_patient(&grid, voxel, p);
  oz_grid_to_patient(&grid, start, a);
  oz_grid_to_patient(&grid, end, b);
  for (int i = 0; i < 3; i++) {
    along += (p[i] - a[i]) * (b[i] - a[i]);
    length += (b[i] - a[i]) * (b[i] - a[i]);
  }
  const double t = length > 0 ? CLAMP(along / length, 0, 1) : 0;
  for (int i = 0; i < 3; i++)
    square += pow(p[i] - a[i] - t * (b[i] - a[i]), 2);
  return sqrt(square);
}

/* Takes the label edit. */
static void write_edit(GArray *edit, const OzGrid *on_grid, guint16 *labels) {
  g_assert_nonnull(edit);
  for (guint i = 0; i < edit->len; i++) {
    const OzRun *run = &g_array_index(edit, OzRun, i);
    g_assert_cmpuint(run->start % on_grid->size[0] + run->length, <=, on_grid->size[0]);
    for (size_t n = run->start; n < run->start + run->length; n++) {
      g_assert_cmpint(labels[n], !=, run->to);
      labels[n] = run->to;
    }
  }
  g_array_unref(edit);
}

static void operate(Fixture *f, OzOperation operation) {
  operation.box = oz_box_of_grid(&f->image->grid);
  write_edit(
      oz_operation_compute(&operation, f->image, f->mask, &(OzOperationContext){0}, NULL, NULL),
      &f->image->grid, f->labels);
}

static void pick_points(Fixture *f, int axis, int count, double (*points)[3]) {
  const int slice = g_rand_int_range(f->random, 0, grid.size[axis]);
  for (int i = 0; i < count; i++)
    for (int n = 0; n < 3; n++)
      points[i][n] = n == axis ? slice : g_rand_double_range(f->random, -3, grid.size[n] + 2);
}

static void test_brush(Fixture *f, gconstpointer unused) {
  for (int i = 0; i < COUNT; i++)
    f->values[i] = (gint16)g_rand_int_range(f->random, 0, 10);
  for (int round = 0; round < 120; round++) {
    const int axis = round % 3;
    const OzBrush brush = {g_rand_double_range(f->random, 3.2, 14), round % 2, round % 5 == 0, 2,
                           6};
    double ends[2][3];
    pick_points(f, axis, 2, ends);
    const double *end = ends[round % 7 != 0];
    if (round % 11 == 0)
      ends[1][axis == 1 ? 2 : 1] = ends[0][axis == 1 ? 2 : 1];
    memset(f->labels, 0, COUNT * sizeof *f->labels);
    write_edit(oz_rasterize_stroke(&brush, &grid, &f->image->voxels, axis, ends[0], end, 0, 1),
               &grid, f->labels);
    for (int i = 0; i < COUNT; i++) {
      double voxel[3];
      locate(&grid, i, voxel);
      const double beyond = distance_to_stroke(i, ends[0], end) - brush.diameter / 2;
      if (fabs(beyond) > 1e-3)
        g_assert_cmpint(f->labels[i], ==,
                        beyond < 0 && (brush.sphere || voxel[axis] == end[axis]) &&
                            (!brush.limited || (f->values[i] >= 2 && f->values[i] <= 6)));
    }
  }
}

static void test_thin_brush_leaves_no_gaps(Fixture *f, gconstpointer unused) {
  for (int round = 0; round < 90; round++) {
    double ends[2][3];
    pick_points(f, round % 3, 2, ends);
    memset(f->labels, 0, COUNT * sizeof *f->labels);
    write_edit(oz_rasterize_stroke(&(OzBrush){.diameter = 0.1, .sphere = round % 2}, &grid, NULL,
                                   round % 3, ends[0], ends[1], 0, 1),
               &grid, f->labels);
    for (int step = 0; step <= 1000; step++) {
      long voxel[3], inside = TRUE;
      for (int n = 0; n < 3; n++) {
        voxel[n] = lround(ends[0][n] + (ends[1][n] - ends[0][n]) * step / 1000);
        inside &= voxel[n] >= 0 && voxel[n] < grid.size[n];
      }
      g_assert_true(!inside || f->labels[(voxel[2] * NY + voxel[1]) * NX + voxel[0]] == 1);
    }
    for (int i = 0; i < COUNT; i++)
      g_assert_true(f->labels[i] == 0 || distance_to_stroke(i, ends[0], ends[1]) < 1.4);
  }
}

static void test_polygon(Fixture *f, gconstpointer unused) {
  for (int round = 0; round < 60; round++) {
    const int axis = round % 3, u = (axis + 1) % 3, v = (axis + 2) % 3, count = 3 + round % 7;
    double corners[10][3];
    pick_points(f, axis, count, corners);
    memset(f->labels, 0, COUNT * sizeof *f->labels);
    write_edit(oz_rasterize_polygon(&grid, axis, corners, count, 0, 1), &grid, f->labels);
    for (int i = 0; i < COUNT; i++) {
      double p[3], angle = 0;
      locate(&grid, i, p);
      for (int n = 0; p[axis] == corners[0][axis] && n < count; n++) {
        const double *a = corners[n], *b = corners[(n + 1) % count];
        angle +=
            remainder(atan2(b[v] - p[v], b[u] - p[u]) - atan2(a[v] - p[v], a[u] - p[u]), 2 * G_PI);
      }
      g_assert_cmpint(f->labels[i], ==, fabs(angle) > G_PI);
    }
  }
}

/* Moves the open voxels that are joined to `seed` into `component`, and returns their number. */
static int take_component(guint8 *open, int seed, int most_steps, guint8 *component) {
  g_autofree int *queue = g_new(int, COUNT);
  int count = open[seed];
  memset(component, 0, COUNT);
  component[seed] = open[seed];
  open[seed] = FALSE;
  queue[0] = seed;
  for (int next = 0; next < count; next++) {
    for (int neighbour = 0; neighbour < 27; neighbour++) {
      const int dx = neighbour % 3 - 1, dy = neighbour / 3 % 3 - 1, dz = neighbour / 9 - 1,
                at = queue[next];
      const int x = at % NX + dx, y = at / NX % NY + dy, z = at / NX / NY + dz;
      const int other = (z * NY + y) * NX + x;
      if (ABS(dx) + ABS(dy) + ABS(dz) <= most_steps && x >= 0 && x < NX && y >= 0 && y < NY &&
          z >= 0 && z < NZ && open[other]) {
        open[other] = FALSE;
        component[other] = TRUE;
        queue[count++] = other;
      }
    }
  }
  return count;
}

/* Label 1 with this chance, and now and then label 2. */
static void scatter(Fixture *f, double chance) {
  for (int i = 0; i < COUNT; i++) {
    const double lot = g_rand_double(f->random);
    f->labels[i] = lot < chance ? 1 : lot > 0.97 ? 2 : 0;
    f->values[i] = (gint16)g_rand_int_range(f->random, 0, 10);
  }
}

static void test_floods(Fixture *f, gconstpointer unused) {
  static guint8 open[COUNT], component[COUNT];
  static guint16 expected[COUNT];
  for (int round = 0; round < 60; round++) {
    const int seed = g_rand_int_range(f->random, 0, COUNT);
    OzOperation operation = {.kind = round % 3, .label = 7, .axis = round % 4 - 1, .mm = 12.3};
    double centre[3], voxel[3];
    locate(&grid, seed, centre);
    for (int n = 0; n < 3; n++)
      operation.seed[n] = (int)centre[n];
    operation.tolerance = 5;
    operation.rules.over = OZ_PAINT_OVER_EVERYTHING;
    oz_paint_rules_freeze(&operation.rules, 2);
    scatter(f, operation.kind == OZ_OPERATION_ISLAND ? 0.2 : 0.6);
    f->labels[seed] = 1;
    for (int i = 0; i < COUNT; i++) {
      locate(&grid, i, voxel);
      open[i] = operation.kind != OZ_OPERATION_REGION
                    ? f->labels[i] == 1
                    : f->labels[i] != 2 && ABS(f->values[i] - f->values[seed]) <= 5 &&
                          distance_to_stroke(i, centre, centre) <= 12.3;
      open[i] &= operation.axis < 0 || voxel[operation.axis] == centre[operation.axis];
    }
    take_component(open, seed, operation.kind == OZ_OPERATION_ISLAND ? 3 : 1, component);
    for (int i = 0; i < COUNT; i++)
      expected[i] = component[i] ? 7 : f->labels[i];
    operate(f, operation);
    g_assert_cmpmem(f->labels, sizeof expected, expected, sizeof expected);
  }
}

static void test_keep_largest(Fixture *f, gconstpointer unused) {
  static guint8 open[COUNT], component[COUNT];
  static guint16 expected[COUNT];
  scatter(f, 0.1);
  for (int i = 0; i < COUNT; i++)
    open[i] = f->labels[i] == 1;
  for (int seed = 0, largest = 0; seed < COUNT; seed++) {
    const int count = open[seed] ? take_component(open, seed, 3, component) : 0;
    for (int i = 0; count > largest && i < COUNT; i++)
      expected[i] = f->labels[i] == 1 ? component[i] : f->labels[i];
    largest = MAX(largest, count);
  }
  operate(f, (OzOperation){.kind = OZ_OPERATION_KEEP_LARGEST, .label = 1});
  g_assert_cmpmem(f->labels, sizeof expected, expected, sizeof expected);
}

static void test_fill_holes(Fixture *f, gconstpointer unused) {
  static guint8 open[COUNT], component[COUNT];
  static guint16 expected[COUNT];
  scatter(f, 0.7);
  for (int i = 0; i < COUNT; i++)
    open[i] = f->labels[i] != 1;
  for (int i = 0; i < COUNT; i++)
    if (open[i] &&
        (i % NX % (NX - 1) == 0 || i / NX % NY % (NY - 1) == 0 || i / NX / NY % (NZ - 1) == 0))
      take_component(open, i, 1, component);
  for (int i = 0; i < COUNT; i++)
    expected[i] = open[i] && f->labels[i] == 0 ? 1 : f->labels[i];
  g_assert_true(memcmp(f->labels, expected, sizeof expected) != 0);
  operate(f, (OzOperation){.kind = OZ_OPERATION_FILL_HOLES, .label = 1});
  g_assert_cmpmem(f->labels, sizeof expected, expected, sizeof expected);
}

static void count_ball(const guint16 *labels, int index, double mm, int *inside, int *all) {
  const int x = index % NX, y = index / NX % NY, z = index / NX / NY;
  *inside = *all = 0;
  for (int k = MAX(z - 2, 0); k <= MIN(z + 2, NZ - 1); k++) {
    for (int j = MAX(y - 4, 0); j <= MIN(y + 4, NY - 1); j++) {
      for (int i = MAX(x - 5, 0); i <= MIN(x + 5, NX - 1); i++) {
        const double a = 0.7 * (i - x), b = 1.1 * (j - y) + 0.6 * (k - z), c = 2.1 * (k - z);
        const gboolean near = a * a + b * b + c * c <= mm * mm + 1e-9;
        *all += near;
        *inside += near && labels[(k * NY + j) * NX + i] == 1;
      }
    }
  }
}

static void test_morphology(Fixture *f, gconstpointer unused) {
  static const double chances[] = {0.48, 0.01, 0.96}, radii[] = {0.7, 2.2, 3.3};
  static guint16 expected[COUNT];
  for (int round = 0; round < 9; round++) {
    OzOperation operation = {
        .kind = OZ_OPERATION_SMOOTH + round % 3, .label = 1, .mm = radii[round / 3]};
    operation.rules.over = OZ_PAINT_OVER_BACKGROUND;
    scatter(f, chances[round % 3]);
    for (int i = 0, inside, all; i < COUNT; i++) {
      count_ball(f->labels, i, operation.mm, &inside, &all);
      const int results[] = {2 * inside + f->labels[i] > all, inside > 0, inside == all};
      expected[i] = f->labels[i] == 2 ? 2 : results[round % 3];
    }
    operate(f, operation);
    g_assert_cmpmem(f->labels, sizeof expected, expected, sizeof expected);
  }
}

static void test_paint_over(Fixture *f, gconstpointer unused) {
  static const struct {
    OzPaintOver over;
    guint16 to, expected[4];
  } cases[] = {
      {OZ_PAINT_OVER_EVERYTHING, 1, {1, 1, 1, 3}},   {OZ_PAINT_OVER_BACKGROUND, 1, {1, 1, 2, 3}},
      {OZ_PAINT_OVER_ONE, 1, {0, 1, 1, 3}},          {OZ_PAINT_OVER_EVERYTHING, 3, {0, 1, 2, 3}},
      {OZ_PAINT_OVER_EVERYTHING, 0, {0, 0, 0, 3}},   {OZ_PAINT_OVER_BACKGROUND, 0, {0, 0, 2, 3}},
      {OZ_PAINT_OVER_ONE, 0, {0, 1, 0, 3}},          {OZ_PAINT_OVER_NO_NEIGHBOUR, 1, {1, 1, 2, 3}},
      {OZ_PAINT_OVER_NO_NEIGHBOUR, 0, {0, 0, 2, 3}},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    guint16 labels[4] = {0, 1, 2, 3};
    OzPaintRules rules = {.over = cases[i].over, .over_label = 2};
    oz_paint_rules_freeze(&rules, 3);
    g_autoptr(GArray) edit = oz_runs_new();
    oz_runs_add(edit, 0, 4, cases[i].to == 0 ? oz_paint_rules_erase_from(rules.over, 1) : 0,
                cases[i].to);
    write_edit(oz_paint_rules_filter(&rules, labels, edit), &grid, labels);
    g_assert_cmpmem(labels, sizeof labels, cases[i].expected, sizeof labels);
  }
}

/* Interpolation */

static const OzGrid cube = {{48, 48, 48}, {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

typedef struct {
  double u, v, outer, inner; /* negative for a disc */
} Ring;

/* Negative inside the ring at `t` between two, in voxels. */
static double from_ring(const Ring rings[2], double t, double u, double v) {
  const Ring *a = &rings[0], *b = &rings[1];
  const double radius = hypot(u - a->u - t * (b->u - a->u), v - a->v - t * (b->v - a->v));
  return MAX(radius - a->outer - t * (b->outer - a->outer),
             a->inner + t * (b->inner - a->inner) - radius);
}

static void test_interpolation(Fixture *f, gconstpointer unused) {
  static const Ring shapes[][2] = {
      {{24, 24, 6, -9}, {24, 24, 16, -9}}, /* a cone */
      {{9, 10, 6, -9}, {37, 35, 8, -9}},   /* discs that do not overlap */
      {{24, 24, 20, 17}, {22, 24, 10, 7}}, /* nor do these thin rings */
  };
  for (int round = 0; round < 9; round++) {
    const int axis = round % 3, count = (int)oz_grid_count(&cube);
    const Ring *rings = shapes[round / 3];
    double p[3];
    for (int i = 0; i < count; i++) {
      locate(&cube, i, p);
      f->labels[i] = (p[axis] == 10 || p[axis] == 18) &&
                     from_ring(rings, (p[axis] - 10) / 8, p[(axis + 1) % 3], p[(axis + 2) % 3]) < 0;
    }
    operate(f, (OzOperation){.kind = OZ_OPERATION_INTERPOLATE, .label = 1});
    for (int i = 0; i < count; i++) {
      locate(&cube, i, p);
      const double t = (p[axis] - 10) / 8;
      const double outside =
          t < 0 || t > 1 ? 9 : from_ring(rings, t, p[(axis + 1) % 3], p[(axis + 2) % 3]);
      if (fabs(outside) > 0.75)
        g_assert_cmpint(f->labels[i], ==, outside < 0);
    }
  }
  OzOperation again = {.kind = OZ_OPERATION_INTERPOLATE, .label = 1, .box = oz_box_of_grid(&cube)};
  g_assert_null(
      oz_operation_compute(&again, f->image, f->mask, &(OzOperationContext){0}, NULL, NULL));
}

/* A component of an organ that only one slice has tapers, and does not pull the other aside. */
static void test_interpolation_of_a_branch(Fixture *f, gconstpointer unused) {
  int in_branch[48] = {0};
  double p[3];
  oz_mask_set_structure(f->mask, oz_structure_new_for_term(1, oz_term_find("liver")));
  for (int i = 0; i < (int)oz_grid_count(&cube); i++) {
    locate(&cube, i, p);
    f->labels[i] = ((p[2] == 2 || p[2] == 8) && hypot(p[0] - 10, p[1] - 10) < 5) ||
                   (p[2] == 8 && hypot(p[0] - 34, p[1] - 34) < 9);
  }
  operate(f, (OzOperation){.kind = OZ_OPERATION_INTERPOLATE, .label = 1});
  for (int i = 0; i < (int)oz_grid_count(&cube); i++) {
    locate(&cube, i, p);
    if (p[0] > 20)
      in_branch[(int)p[2]] += f->labels[i];
    else
      g_assert_cmpint(f->labels[i], ==, p[2] >= 2 && p[2] <= 8 && hypot(p[0] - 10, p[1] - 10) < 5);
  }
  for (int slice = 3; slice <= 8; slice++)
    g_assert_cmpint(in_branch[slice], >, in_branch[slice - 1]);
}

static void add(const char *name, const OzGrid *on_grid, void (*test)(Fixture *, gconstpointer)) {
  g_autofree char *path = g_strconcat("/edit/tools/", name, NULL);
  g_test_add(path, Fixture, on_grid, set_up, test, tear_down);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  add("brush", &grid, test_brush);
  add("thin-brush-leaves-no-gaps", &grid, test_thin_brush_leaves_no_gaps);
  add("polygon", &grid, test_polygon);
  add("floods", &grid, test_floods);
  add("keep-largest", &grid, test_keep_largest);
  add("fill-holes", &grid, test_fill_holes);
  add("morphology", &grid, test_morphology);
  add("paint-over", &grid, test_paint_over);
  add("interpolation", &cube, test_interpolation);
  add("interpolation-of-a-branch", &cube, test_interpolation_of_a_branch);
  return g_test_run();
}
