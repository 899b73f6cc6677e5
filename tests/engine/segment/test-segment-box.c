/* Runs that are limited to a box. */
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "engine/segment/oz-pipeline.h"
#include "engine/segment/patches/oz-sliding-window.h"
#include "tests/support/oz-run.h"
#include "tests/support/oz-test-segment.h"

static const OzSegmentOptions on_cpu = {.device = OZ_DEVICE_CPU};

static const char *fixture(const char *file) {
  return g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", file, NULL);
}

/* Stored scaled, and with the same rim in each slice, so that every slab has the same body. */
static OzImage *noise(OzGrid grid, int n_frames) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(1);
  const size_t count = oz_grid_count(&grid) * n_frames;
  gint16 *data = g_new(gint16, count);
  for (size_t i = 0; i < count; i++)
    data[i] = (gint16)(i % grid.size[0] == 0 || (i + 1) % grid.size[0] == 0
                           ? 0
                           : g_rand_int_range(rand, 450, 650));
  OzImage *image = oz_image_new(&grid, n_frames, OZ_INT16, data);
  image->voxels.slope = 2;
  image->voxels.intercept = -1000;
  oz_image_finish(image);
  return image;
}

static OzMask *segment(const OzImage *image, const OzModel *model, const OzBox *box) {
  g_autoptr(GError) error = NULL;
  OzMask *mask = oz_test_segment_request(
      &(OzSegmentRequest){model, {image}, box, .options = on_cpu}, NULL, NULL, &error);
  g_assert_no_error(error);
  return mask;
}

static gboolean holds(const OzBox *box, const OzGrid *grid, size_t index) {
  for (int axis = 0; axis < 3; index /= grid->size[axis++])
    if ((int)(index % grid->size[axis]) < box->first[axis] ||
        (int)(index % grid->size[axis]) > box->last[axis])
      return FALSE;
  return TRUE;
}

/* Of the voxels in the box that either labels, the share on which they agree. */
static double agreement(const OzMask *boxed, const OzMask *whole, const OzBox *box) {
  g_assert_true(oz_grid_equal(&boxed->grid, &whole->grid));
  g_assert_cmpint(boxed->n_frames, ==, whole->n_frames);
  size_t labelled = 0, same = 0;
  for (int frame = 0; frame < whole->n_frames; frame++) {
    for (size_t i = 0; i < oz_grid_count(&whole->grid); i++) {
      const guint16 ours = boxed->labels[frame][i], theirs = whole->labels[frame][i];
      if (ours == 0 && theirs == 0)
        continue;
      const gboolean is_inside = holds(box, &whole->grid, i);
      g_assert_true(is_inside || ours == 0);
      labelled += is_inside;
      same += is_inside && ours == theirs;
    }
  }
  g_assert_cmpuint(labelled, >, 50);
  return (double)same / (double)labelled;
}

static gboolean warns(const OzMask *mask, const char *words) {
  for (guint i = 0; i < mask->warnings->len; i++)
    if (strstr(mask->warnings->pdata[i], words) != NULL)
      return TRUE;
  return FALSE;
}

static OzBox box_on(const OzGrid *to, const OzGrid *from, const OzBox *box) {
  const OzGrid part = oz_box_to_grid(box, from);
  double low[3], high[3];
  OzBox turned;
  oz_grid_extent_in(&part, to, low, high);
  for (int axis = 0; axis < 3; axis++) {
    turned.first[axis] = (int)ceil(low[axis]);
    turned.last[axis] = (int)floor(high[axis]);
  }
  return turned;
}

typedef struct {
  double sine;     /* of the angle by which the slices lean */
  gboolean is_cut; /* whether a slab will do. A scan that leans far is resampled whole. */
} Lean;

/* Oblique, 4D, in slices thin enough to be merged, and in several orders of storage. */
static void test_as_a_whole_run(gconstpointer data) {
  const Lean *lean = data;
  const double sine = lean->sine, cosine = sqrt(1 - sine * sine);
  g_autoptr(OzModel) model = oz_model_load(fixture("compact.safetensors"), NULL);
  const OzGrid grid = {
      {37, 30, 400},
      {{1.2, 0, 0, 5}, {0, 0.9 * cosine, -0.8 * sine, 6}, {0, 0.9 * sine, 0.8 * cosine, 7}}};
  g_autoptr(OzImage) image = noise(grid, 2);
  g_autoptr(OzMask) whole = segment(image, model, NULL);
  /* A slab can begin with either of two slices that are merged. */
  for (int start = 200; start < (lean->is_cut ? 202 : 201); start++) {
    const OzBox box = {{4, 3, start}, {30, 21, 215}};
    const OzBox context = oz_pipeline_for_model(model)->find_context(&grid, model, box);
    g_assert_cmpint(context.first[2] > 0, ==, lean->is_cut);
    g_assert_cmpint(context.last[2] < 399, ==, lean->is_cut);
    g_autoptr(OzMask) boxed = segment(image, model, &box);
    g_assert_cmpfloat(agreement(boxed, whole, &box), >, 0.99);
    g_assert_true(warns(boxed, "Cut by the box"));
    g_assert_cmpstr(boxed->model, ==, "compact");
    g_assert_cmpuint(boxed->structures->len, ==, whole->structures->len);
    for (int order = 4 + start % 2; order < OZ_TEST_AXIS_ORDERS; order += 19) {
      g_autoptr(OzImage) turned = oz_test_reorder_image(image, order);
      const OzBox turned_box = box_on(&turned->grid, &grid, &box);
      g_autoptr(OzMask) actual = segment(turned, model, &turned_box);
      g_autoptr(OzMask) expected = oz_test_reorder_mask(boxed, order);
      g_assert_cmpfloat(agreement(actual, expected, &turned_box), ==, 1);
    }
  }
}

/* The model finds its structures all over noise, which here is too wide for any field. */
static void test_field_of_view(void) {
  g_autoptr(OzModel) model = oz_model_load(fixture("compact.safetensors"), NULL);
  g_autoptr(OzImage) wide = noise(oz_test_grid(200, 200, 6, 4, 4, 5), 1);
  g_autoptr(OzImage) narrow = noise(oz_test_grid(20, 20, 6, 1, 1, 5), 1);
  g_autoptr(OzMask) cut = segment(wide, model, NULL), whole = segment(narrow, model, NULL);
  g_assert_cmpint(whole->caveats.kinds & OZ_CAVEAT_FIELD_OF_VIEW, ==, 0);
  g_assert_true(warns(cut, "field of view"));
  const OzLimit *field = oz_caveats_get_limit(&cut->caveats, 1);
  g_assert_cmpint(field->kind, ==, OZ_LIMIT_BOX);
  g_assert_cmpint(field->grid.size[0], <, 200);
}

static void test_a_model_that_searches(void) {
  g_autoptr(OzModel) model = oz_model_load(fixture("cine.safetensors"), NULL);
  g_autoptr(OzImage) image = noise(oz_test_grid(45, 30, 16, 1.4, 1.4, 9), 1);
  image->modality = g_strdup("MR");
  const OzBox box = {{5, 2, 0}, {40, 25, 2}};
  g_autoptr(OzMask) whole = segment(image, model, NULL), boxed = segment(image, model, &box);
  g_assert_cmpfloat(agreement(boxed, whole, &box), ==, 1);
}

static void test_patches(void) {
  static const char *const names[] = {"plain-3d", "residual-3d", "plain-2d", "old-plans"};
  for (size_t n = 0; n < G_N_ELEMENTS(names); n++) {
    const char *stem =
        g_test_get_filename(G_TEST_DIST, "engine/segment/patches/fixtures", names[n], NULL);
    g_autofree char *path = g_strconcat(stem, ".safetensors", NULL);
    g_autoptr(OzModel) model = oz_model_describe_file(path, NULL);
    const OzGrid grid = oz_test_grid(900, 900, 900, 1, 2, 3);
    double patch_mm[3];
    oz_sliding_window_patch_mm(&grid, model, patch_mm);
    const OzBox corner = {{0, 450, 899}, {1, 451, 899}};
    const OzBox context = oz_pipeline_for_model(model)->find_context(&grid, model, corner);
    for (int axis = 0; axis < 3; axis++) {
      const double mm =
          (context.last[axis] - context.first[axis] + 1) * oz_grid_spacing(&grid, axis);
      g_assert_true(context.first[axis] >= 0 && context.first[axis] <= corner.first[axis]);
      g_assert_true(context.last[axis] < 900 && context.last[axis] >= corner.last[axis]);
      g_assert_true(mm >= patch_mm[axis] &&
                    mm <= patch_mm[axis] + 4 * oz_grid_spacing(&grid, axis));
    }
  }
}

/* In two dimensions a slice's result depends on the others only through the z-score. This model
 * stacks them along the first axis. */
static void test_a_z_score_is_the_whole_scans(void) {
  g_autoptr(OzModel) model =
      oz_model_describe_file(g_test_get_filename(G_TEST_DIST, "engine/segment/patches/fixtures",
                                                 "plain-2d.safetensors", NULL),
                             NULL);
  g_autoptr(OzImage) image = noise(oz_test_grid(12, 40, 36, 5, 1.5, 1.5), 1);
  image->modality = g_strdup("MR");
  for (int i = 0; i < 12 * 40 * 36; i++)
    ((gint16 *)image->voxels.data)[i] += i % 12 < 4 ? 500 : 0;
  const OzBox box = {{8, 0, 0}, {9, 39, 35}};
  g_autoptr(OzMask) whole = segment(image, model, NULL), boxed = segment(image, model, &box);
  g_assert_cmpint(oz_pipeline_for_model(model)->find_context(&image->grid, model, box).first[0], >,
                  4);
  g_assert_cmpfloat(agreement(boxed, whole, &box), >, 0.999);
}

/* The box's slab has neither fat nor air. */
static void test_the_whole_scan_is_checked(void) {
  g_autoptr(OzModel) model = oz_model_load(fixture("compact.safetensors"), NULL);
  const OzGrid grid = oz_test_grid(20, 20, 60, 2, 2, 10);
  gint16 *data = g_new(gint16, oz_grid_count(&grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    data[i] = i < oz_grid_count(&grid) / 4 ? -1000 : 50;
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_INT16, data);
  oz_image_finish(image);
  const OzBox box = {{0, 0, 50}, {19, 19, 52}};
  g_autoptr(OzMask) fitting = segment(image, model, &box);
  g_assert_false(warns(fitting, "not of the kind"));

  image->modality = g_strdup("MR");
  g_autoptr(GError) error = NULL;
  OzSegmentRequest request = {model, {image}, &box, .options = on_cpu};
  g_assert_null(oz_test_segment_request(&request, NULL, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_MISMATCH);
  request.options.force = TRUE;
  g_autoptr(OzMask) forced = oz_test_segment_request(&request, NULL, NULL, NULL);
  g_assert_true(warns(forced, "not of the kind"));
}

static void test_command_line(void) {
  g_autoptr(OzModel) model = oz_model_load(fixture("compact.safetensors"), NULL);
  g_autoptr(OzImage) image = noise(oz_test_grid(37, 30, 10, 1.2, 0.9, 3), 1);
  g_autofree char *scan = oz_test_scratch_file("scan.nii"), *out = oz_test_scratch_file("m.nii");
  g_autofree char *copy = oz_test_scratch_file("t.safetensors");
  g_assert_cmpint(symlink(oz_model_get_card(model)->path, copy), ==, 0);
  g_assert_true(oz_io_save_image(image, scan, NULL, NULL));
#define SEGMENT "segment scan.nii -m t.safetensors -o m.nii --device cpu --box "
  oz_run_assert_fails(SEGMENT "1:2,3:4", 2, "--box");
  oz_run_assert_fails(SEGMENT "9:2,:,:", 2, "--box");
  oz_run_assert_fails(SEGMENT "-1:2,:,:", 2, "--box");
  oz_run_assert_fails(SEGMENT ":,:,:10", 1, "0:36,0:29,0:9");
  oz_run_assert_fails(SEGMENT ":,30:,:", 1, "0:36,0:29,0:9");
  oz_run_assert_files("scan.nii t.safetensors");
  g_autoptr(OzOutcome) run = oz_run(SEGMENT "4:30,:21,3:");
  g_assert_cmpint(run->status, ==, 0);
  g_autoptr(OzMask) boxed = oz_io_load_mask(out, NULL, NULL), whole = segment(image, model, NULL);
  g_assert_cmpfloat(agreement(boxed, whole, &(OzBox){{4, 0, 3}, {30, 21, 9}}), ==, 1);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/segment-box/field-of-view", test_field_of_view);
  static const Lean slight = {0.12, TRUE}, steep = {0.28, FALSE};
  g_test_add_data_func("/segment-box/as-a-whole-run", &slight, test_as_a_whole_run);
  g_test_add_data_func("/segment-box/as-a-whole-run-when-resampled", &steep, test_as_a_whole_run);
  g_test_add_func("/segment-box/a-model-that-searches", test_a_model_that_searches);
  g_test_add_func("/segment-box/patches", test_patches);
  g_test_add_func("/segment-box/z-score", test_a_z_score_is_the_whole_scans);
  g_test_add_func("/segment-box/the-whole-scan-is-checked", test_the_whole_scan_is_checked);
  g_test_add_func("/segment-box/command-line", test_command_line);
  return g_test_run();
}
