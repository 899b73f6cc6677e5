/* What an edit does to the structures around it, and what interpolation goes between. */
#include "tests/engine/edit/oz-test-editor.h"
#include "tests/support/oz-test.h"

enum { SIDE = 64, COUNT = SIDE * SIDE * SIDE };
enum { LIVER = 1, TUMOR, PANCREAS, VEIN };

/* The liver fills the voxels with 2 <= i < 50, apart from a margin. */
typedef struct {
  OzTestEditor *test;
  OzMask *mask; /* until it is laid */
  guint16 *before;
} Fixture;

static void put_box(Fixture *f, guint16 label, OzBox box) {
  for (int n = 0; n < COUNT; n++)
    if (oz_box_contains(&box, (int[]){n % SIDE, n / SIDE % SIDE, n / SIDE / SIDE}))
      f->mask->labels[0][n] = label;
}

static void put_ball(Fixture *f, guint16 label, int i, int j, int k, double radius) {
  for (int n = 0; n < COUNT; n++) {
    const int x = n % SIDE - i, y = n / SIDE % SIDE - j, z = n / SIDE / SIDE - k;
    if (x * x + y * y + z * z <= radius * radius)
      f->mask->labels[0][n] = label;
  }
}

static void set_up(Fixture *f, gconstpointer names) {
  const OzGrid grid = oz_test_grid(SIDE, SIDE, SIDE, 1, 1, 1);
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_INT16, g_new0(gint16, COUNT));
  g_auto(GStrv) each = g_strsplit(names, ",", 0);
  f->test = oz_test_editor_new_for_case("/", oz_case_new(image, NULL), NULL);
  f->mask = oz_mask_new_for_image(image);
  oz_mask_ensure_frame(f->mask, 0, NULL);
  for (int i = 0; each[i] != NULL; i++) {
    OzStructure *structure = oz_structure_new(i + 1);
    oz_structure_set_name(structure, *each[i] != '\0' ? each[i] : NULL);
    oz_mask_set_structure(f->mask, structure);
  }
  put_box(f, LIVER, (OzBox){{2, 2, 2}, {49, 61, 61}});
}

static void tear_down(Fixture *f, gconstpointer unused) {
  oz_test_editor_free(f->test);
  g_free(f->before);
}

static const guint16 *labels(Fixture *f) {
  return oz_test_editor_get_mask(f->test)->on_image->labels[0];
}

static void remember(Fixture *f) {
  g_free(f->before);
  f->before = g_memdup2(labels(f), COUNT * sizeof *f->before);
}

static void lay(Fixture *f, OzOrigin origin, const char *model) {
  g_autoptr(OzMask) mask = g_steal_pointer(&f->mask);
  mask->origin = origin;
  g_free(mask->model);
  mask->model = g_strdup(model);
  g_autoptr(OzMaskLayer) layer =
      oz_mask_layer_new(f->test->open_case->image, mask, OZ_ROLE_MASK, NULL);
  oz_editor_add_mask(f->test->editor, layer, FALSE);
  remember(f);
}

/* As saving and opening do, it forgets the history. */
static void reopen(Fixture *f) {
  const OzMask *old = oz_test_editor_get_mask(f->test)->mask;
  f->mask = oz_mask_new_like(old);
  memcpy(oz_mask_ensure_frame(f->mask, 0, NULL), labels(f), COUNT * sizeof(guint16));
  lay(f, OZ_ORIGIN_CORRECTED, old->model);
}

static int count_changes(Fixture *f, guint16 from, guint16 to) {
  int count = 0;
  for (int n = 0; n < COUNT; n++)
    count += f->before[n] == from && labels(f)[n] == to;
  return count;
}

static gboolean operate(Fixture *f, OzOperationKind kind, guint16 label) {
  return oz_test_editor_operate(f->test, &(OzOperation){.kind = kind, .label = label, .mm = 3},
                                NULL);
}

static void undo(Fixture *f) {
  g_assert_true(oz_editor_undo(f->test->editor, NULL));
  g_assert_cmpmem(labels(f), COUNT * sizeof(guint16), f->before, COUNT * sizeof(guint16));
}

static void erase(Fixture *f, guint16 from, const double centre[3]) {
  g_autoptr(GArray) edit =
      oz_rasterize_stroke(&(OzBrush){.diameter = 24, .sphere = TRUE},
                          &f->test->open_case->image->grid, NULL, 2, centre, centre, from, 0);
  g_assert_true(oz_editor_apply(f->test->editor, "Eraser", 0, edit, NULL));
}

/* Neighbours */

static void test_neighbours_stay(Fixture *f, gconstpointer unused) {
  put_box(f, PANCREAS, (OzBox){{50, 10, 10}, {58, 20, 20}});
  put_box(f, VEIN, (OzBox){{52, 18, 5}, {55, 24, 30}});
  put_ball(f, PANCREAS, 20, 20, 20, 1); /* a stray component */
  lay(f, OZ_ORIGIN_MODEL, "model");
  for (OzOperationKind kind = OZ_OPERATION_KEEP_LARGEST; kind <= OZ_OPERATION_CLEAR; kind++) {
    const int n_steps = f->test->n_steps;
    operate(f, kind, PANCREAS);
    g_assert_cmpint(count_changes(f, VEIN, PANCREAS) + count_changes(f, LIVER, PANCREAS), ==, 0);
    g_assert_cmpint(count_changes(f, PANCREAS, LIVER), <=, 7);
    if (kind == OZ_OPERATION_GROW)
      g_assert_cmpint(count_changes(f, 0, PANCREAS), >, 0);
    if (kind == OZ_OPERATION_KEEP_LARGEST)
      g_assert_cmpint(count_changes(f, PANCREAS, LIVER), ==, 7);
    if (f->test->n_steps > n_steps)
      undo(f);
  }
  oz_test_editor_dab(f->test, PANCREAS, 2, (double[]){53, 17, 15}, 16);
  g_assert_cmpint(count_changes(f, VEIN, PANCREAS) + count_changes(f, LIVER, PANCREAS), ==, 0);
  undo(f);
  oz_editor_set_over(f->test->editor, OZ_PAINT_OVER_EVERYTHING, 0);
  g_assert_true(operate(f, OZ_OPERATION_GROW, PANCREAS));
  g_assert_cmpint(count_changes(f, VEIN, PANCREAS), >, 0);
}

/* One tumor lies deep, one bulges out of the liver, and one lies beside it. */
static void put_tumors(Fixture *f) {
  put_ball(f, TUMOR, 20, 20, 20, 8);
  put_ball(f, TUMOR, 47, 40, 40, 7);
  put_ball(f, TUMOR, 58, 8, 8, 3);
  lay(f, OZ_ORIGIN_LOADED, NULL);
}

static void assert_given_back(Fixture *f) {
  int count = 0;
  for (int n = 0; n < COUNT; n++) {
    if (labels(f)[n] == f->before[n] || labels(f)[n] == TUMOR)
      continue;
    g_assert_cmpint(f->before[n], ==, TUMOR);
    g_assert_cmpint(labels(f)[n], ==, n % SIDE < 50 ? LIVER : 0);
    count++;
  }
  g_assert_cmpint(count, >, 0);
  undo(f);
}

static void test_tumors_go_back(Fixture *f, gconstpointer unused) {
  static const OzOperationKind kinds[] = {OZ_OPERATION_KEEP_LARGEST, OZ_OPERATION_SMOOTH,
                                          OZ_OPERATION_SHRINK, OZ_OPERATION_CLEAR};
  put_tumors(f);
  for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
    g_assert_true(operate(f, kinds[i], TUMOR));
    assert_given_back(f);
  }
  for (int i = 0; i < 4; i++) {
    OzOperation operation = {.kind = i < 2 ? OZ_OPERATION_ISLAND : OZ_OPERATION_FILL,
                             .from = TUMOR,
                             .seed = {47, 40, 40},
                             .axis = i % 2 ? OZ_ALL_SLICES : 2};
    g_assert_true(oz_test_editor_operate(f->test, &operation, NULL));
    assert_given_back(f);
  }
  erase(f, TUMOR, (double[]){47, 48, 40});
  assert_given_back(f);
  g_assert_true(oz_editor_remove_structure(f->test->editor, TUMOR, 0, NULL));
  assert_given_back(f);

  g_assert_true(operate(f, OZ_OPERATION_GROW, TUMOR));
  g_assert_cmpint(count_changes(f, LIVER, TUMOR), >, 0);
  undo(f);
  oz_test_editor_dab(f->test, TUMOR, 2, (double[]){10, 50, 50}, 3);
  g_assert_cmpint(count_changes(f, LIVER, TUMOR), ==, 9);
}

static void test_host_stays_whole(Fixture *f, gconstpointer unused) {
  put_tumors(f);
  g_assert_true(operate(f, OZ_OPERATION_SHRINK, LIVER));
  g_assert_cmpint(labels(f)[(20 * SIDE + 20) * SIDE + 29], ==, LIVER);
  g_assert_cmpint(count_changes(f, TUMOR, 0), ==, 0);
  undo(f);

  oz_editor_set_over(f->test->editor, OZ_PAINT_OVER_EVERYTHING, 0);
  erase(f, 0, (double[]){20, 20, 30});
  g_assert_cmpint(count_changes(f, TUMOR, LIVER), ==, 0);
  undo(f);

  f->test->hidden = LIVER;
  g_assert_true(operate(f, OZ_OPERATION_CLEAR, TUMOR));
  assert_given_back(f);
  g_assert_true(oz_editor_lock_structure(f->test->editor, LIVER, TRUE, NULL));
  g_assert_true(operate(f, OZ_OPERATION_CLEAR, TUMOR));
  g_assert_cmpint(count_changes(f, TUMOR, LIVER), ==, 0);
}

static void test_ventricle_is_no_lesion(Fixture *f, gconstpointer unused) {
  put_box(f, 0, oz_box_of_grid(&f->mask->grid));
  put_ball(f, 2, 30, 30, 30, 16);
  put_ball(f, 3, 30, 30, 30, 10);
  lay(f, OZ_ORIGIN_MODEL, "model");
  g_assert_true(operate(f, OZ_OPERATION_GROW, 3));
  g_assert_cmpint(count_changes(f, 2, 3), ==, 0);
  g_assert_true(operate(f, OZ_OPERATION_CLEAR, 3));
  g_assert_cmpint(count_changes(f, 3, 2), ==, 0);
}

/* Interpolation */

/* Lesions above one another, two of them flat, as a model leaves them. */
static void put_model_lesions(Fixture *f) {
  put_ball(f, TUMOR, 12, 12, 8, 4);
  put_ball(f, TUMOR, 13, 12, 24, 5);
  put_box(f, TUMOR, (OzBox){{40, 8, 50}, {44, 12, 50}});
  put_box(f, TUMOR, (OzBox){{40, 8, 56}, {44, 12, 56}});
  lay(f, OZ_ORIGIN_MODEL, "model");
}

/* 21 voxels around (u, v). */
static void dab(Fixture *f, int axis, int slice, int u, int v) {
  double centre[3];
  centre[axis] = slice;
  centre[(axis + 1) % 3] = u;
  centre[(axis + 2) % 3] = v;
  oz_test_editor_dab(f->test, TUMOR, axis, centre, 5);
}

static void assert_fills(Fixture *f, int n_slices) {
  remember(f);
  g_assert_cmpint(operate(f, OZ_OPERATION_INTERPOLATE, TUMOR), ==, n_slices > 0);
  g_assert_cmpint(count_changes(f, LIVER, TUMOR), ==, n_slices * 21L);
}

static void test_only_what_was_drawn(Fixture *f, gconstpointer unused) {
  put_model_lesions(f);
  assert_fills(f, 0);
  for (int axis = 0; axis < 3; axis++) {
    dab(f, axis, 31, 34, 36);
    assert_fills(f, 0);
    dab(f, axis, 35, 34, 36);
    assert_fills(f, 3);
    assert_fills(f, 0);
    for (int i = 0; i < 2; i++)
      g_assert_true(oz_editor_undo(f->test->editor, NULL));
    assert_fills(f, 0);
    g_assert_true(oz_editor_redo(f->test->editor, NULL));
    assert_fills(f, 3);
    for (int i = 0; i < 3; i++)
      g_assert_true(oz_editor_undo(f->test->editor, NULL));
  }
}

static void test_component_by_component(Fixture *f, gconstpointer unused) {
  put_model_lesions(f);
  dab(f, 2, 10, 30, 30);
  dab(f, 2, 14, 30, 30);
  dab(f, 2, 12, 10, 50); /* another, in the same slices */
  dab(f, 2, 18, 10, 50);
  dab(f, 2, 55, 30, 30); /* far above the first */
  dab(f, 2, 58, 30, 30);
  dab(f, 2, 20, 44, 56); /* alone */
  dab(f, 2, 12, 12, 12); /* additions to two of the model's */
  dab(f, 2, 19, 12, 12);
  assert_fills(f, 3 + 5 + 2);
  dab(f, 2, 17, 30, 30);
  assert_fills(f, 2);
}

/* The model has found specks of one lesion, and the user paints over two of them. */
static void test_over_specks(Fixture *f, gconstpointer unused) {
  put_ball(f, TUMOR, 34, 36, 31, 0);
  put_ball(f, TUMOR, 34, 36, 35, 0);
  put_model_lesions(f);
  dab(f, 2, 31, 34, 36);
  dab(f, 2, 35, 34, 36);
  assert_fills(f, 3);
}

static void test_renumbered(Fixture *f, gconstpointer unused) {
  put_model_lesions(f);
  dab(f, 2, 31, 34, 36);
  dab(f, 2, 35, 34, 36);
  remember(f);
  g_autoptr(OzStructure) wanted = oz_structure_new_for_term(9, oz_term_find("liver_tumor"));
  g_assert_true(oz_editor_change_structure(f->test->editor, TUMOR, wanted, NULL));
  g_assert_true(operate(f, OZ_OPERATION_INTERPOLATE, 9));
  g_assert_cmpint(count_changes(f, LIVER, 9), ==, 3 * 21L);
}

static void test_reopened(Fixture *f, gconstpointer unused) {
  put_ball(f, TUMOR, 12, 12, 8, 4);
  put_ball(f, TUMOR, 13, 12, 24, 5);
  lay(f, OZ_ORIGIN_MODEL, "model");
  dab(f, 1, 31, 34, 36);
  reopen(f);
  assert_fills(f, 0);
  dab(f, 1, 35, 34, 36);
  assert_fills(f, 3);
  undo(f);
  reopen(f);
  assert_fills(f, 3);
}

/* Flat components of a loaded mask: a speck above a lesion, and two lesions that barely overlap. */
static void test_flat_by_chance(Fixture *f, gconstpointer unused) {
  put_ball(f, TUMOR, 12, 12, 8, 4);
  put_box(f, TUMOR, (OzBox){{30, 8, 20}, {31, 9, 20}});
  put_box(f, TUMOR, (OzBox){{28, 6, 22}, {33, 11, 22}});
  put_box(f, TUMOR, (OzBox){{20, 30, 40}, {25, 35, 40}});
  put_box(f, TUMOR, (OzBox){{24, 34, 44}, {29, 39, 44}});
  lay(f, OZ_ORIGIN_LOADED, NULL);
  assert_fills(f, 0);
}

static void add(const char *name, const char *names, void (*test)(Fixture *, gconstpointer)) {
  g_autofree char *path = g_strconcat("/edit/neighbours/", name, NULL);
  g_test_add(path, Fixture, names, set_up, test, tear_down);
}

int main(int argc, char **argv) {
  static const char abdomen[] = "Liver,Tumor,Pancreas,Portal vein", liver[] = "Liver,Liver tumor";
  oz_test_init(&argc, &argv);
  add("neighbours-stay", abdomen, test_neighbours_stay);
  add("tumors-go-back", liver, test_tumors_go_back);
  add("tumors-go-back-among-organs", abdomen, test_tumors_go_back);
  add("tumors-go-back-without-names", ",", test_tumors_go_back);
  add("host-stays-whole", liver, test_host_stays_whole);
  add("ventricle", "Right ventricle,Myocardium,Left ventricle", test_ventricle_is_no_lesion);
  add("only-what-was-drawn", liver, test_only_what_was_drawn);
  add("component-by-component", liver, test_component_by_component);
  add("component-by-component-without-names", ",", test_component_by_component);
  add("over-specks", liver, test_over_specks);
  add("renumbered", liver, test_renumbered);
  add("flat-by-chance", liver, test_flat_by_chance);
  add("reopened", liver, test_reopened);
  return g_test_run();
}
