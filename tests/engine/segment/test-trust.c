#include "engine/case/oz-mask-layer-edit.h"
#include "engine/io/oz-mask-metadata.h"
#include "engine/segment/slices/oz-upright.h"
#include "engine/segment/trust/oz-agreement.h"
#include "engine/segment/trust/oz-calibration.h"
#include "engine/segment/trust/oz-lesion-check.h"
#include "engine/segment/trust/oz-organ-facts.h"
#include "engine/segment/trust/oz-plausibility.h"
#include "tests/support/oz-test.h"

static OzMask *new_mask(const OzGrid *grid, int n_frames, const char *keys) {
  OzMask *mask = oz_mask_new(grid, n_frames);
  oz_caveats_add_limit(&mask->caveats, OZ_LIMIT_SCAN, grid);
  g_auto(GStrv) words = g_strsplit(keys, " ", 0);
  for (int i = 0; words[i] != NULL; i++)
    oz_mask_set_structure(mask, oz_structure_new_for_term(i + 1, oz_term_find(words[i])));
  for (int frame = 0; frame < n_frames; frame++)
    oz_mask_ensure_frame(mask, frame, NULL);
  return mask;
}

static void fill(OzMask *mask, int frame, OzBox box, guint16 label) {
  const OzBox all = oz_box_of_grid(&mask->grid);
  box = oz_box_intersect(&box, &all);
  for (int z = box.first[2]; z <= box.last[2]; z++)
    for (int y = box.first[1]; y <= box.last[1]; y++)
      for (int x = box.first[0]; x <= box.last[0]; x++)
        mask->labels[frame][oz_grid_row_start(&mask->grid, y, z) + x] = label;
}

static OzAssessment *assess(OzMask *mask, OzMask *first, OzMask *second) {
  g_autoptr(GPtrArray) runs = g_ptr_array_new();
  g_ptr_array_add(runs, first);
  g_ptr_array_add(runs, second);
  OzAssessment *assessment = oz_agreement_measure(mask, runs, NULL);
  oz_calibration_apply(assessment, mask);
  oz_plausibility_flag(assessment, mask);
  return assessment;
}

static OzImage *new_image(const OzGrid *grid, float value) {
  float *values = g_new(float, oz_grid_count(grid));
  for (size_t i = 0; i < oz_grid_count(grid); i++)
    values[i] = value;
  OzImage *image = oz_image_new(grid, 1, OZ_FLOAT32, values);
  oz_image_finish(image);
  return image;
}

/* Agreement */

static const OzBox large_tumor = {{4, 4, 4}, {7, 7, 7}}, small_tumor = {{14, 14, 14}, {15, 15, 15}};

/* A liver of 8,000 voxels with tumors of 64 and of 8, and no spleen. */
static OzMask *new_liver(double slice_mm) {
  const OzGrid grid = oz_test_grid(24, 24, 24, 5, 5, slice_mm);
  OzMask *mask = new_mask(&grid, 1, "liver liver_tumor spleen");
  fill(mask, 0, (OzBox){{1, 1, 1}, {20, 20, 20}}, 1);
  fill(mask, 0, large_tumor, 2);
  fill(mask, 0, small_tumor, 2);
  return mask;
}

/* One run lacks the small tumor, and the other half of the large one too. */
static OzMask *new_assessed_liver(void) {
  OzMask *mask = new_liver(5);
  g_autoptr(OzMask) first = new_liver(5), second = new_liver(5);
  fill(first, 0, small_tumor, 1);
  fill(second, 0, small_tumor, 1);
  fill(second, 0, (OzBox){{4, 4, 4}, {7, 7, 5}}, 1);
  mask->assessment = assess(mask, first, second);
  return mask;
}

static double find_confidence(const OzMask *mask, double n_voxels, const OzBox *box) {
  return oz_assessment_find_confidence(mask->assessment, 0, 2, n_voxels * 0.125, &mask->grid, box);
}

static void test_agreement(void) {
  g_autoptr(OzMask) mask = new_assessed_liver();
  const OzEstimate *liver = oz_assessment_find(mask->assessment, 0, 1);
  const OzEstimate *tumor = oz_assessment_find(mask->assessment, 0, 2);
  g_assert_cmpfloat_with_epsilon(tumor->agreement, (128.0 / 136 + 64.0 / 104) / 2, 1e-9);
  g_assert_cmpfloat(tumor->expected_dice, <, tumor->agreement);
  g_assert_cmpint(tumor->flags, ==, OZ_FLAG_DOUBTFUL);
  g_assert_cmpfloat(liver->expected_dice, >, 0.9);
  g_assert_cmpint(liver->flags, ==, 0);
  g_assert_cmpfloat(oz_assessment_find_union(mask->assessment, 0, 1)->agreement, ==, 1);
  g_assert_true(isnan(oz_assessment_find(mask->assessment, 0, 3)->expected_dice));

  g_assert_cmpfloat(find_confidence(mask, 64, &large_tumor), >, 0.5);
  g_assert_cmpfloat(find_confidence(mask, 8, &small_tumor), <, 0.3);
  g_assert_true(isnan(find_confidence(mask, 63, &large_tumor)));
  g_assert_true(isnan(find_confidence(mask, 64, &small_tumor)));
  g_autofree guint64 *unsure = oz_mask_count_labels(mask->assessment->unsure, 0);
  g_assert_cmpuint(unsure[2], ==, 8 + 32);
  g_assert_cmpuint(unsure[1], ==, 0);
}

/* Edits */

static gboolean has_estimate(const OzMask *mask, guint16 label) {
  return !isnan(oz_assessment_find(mask->assessment, 0, label)->expected_dice);
}

static void relabel(OzMaskLayer *layer, const int voxel[3], guint16 from, guint16 to) {
  g_autoptr(GArray) runs = oz_runs_new();
  oz_runs_add(runs, oz_grid_index(&layer->image->grid, voxel), 1, from, to);
  g_assert_true(oz_mask_layer_make_writable(layer, NULL));
  oz_mask_layer_write(layer, 0, runs);
}

static void test_edits(gconstpointer comes_late) {
  g_autoptr(OzMask) mask = new_assessed_liver();
  g_autoptr(OzAssessment) late = comes_late != NULL ? g_steal_pointer(&mask->assessment) : NULL;
  g_autoptr(OzImage) image = new_image(&mask->grid, 0);
  g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(image, mask, OZ_ROLE_MASK, NULL);
  /* The volume stays the same. */
  relabel(layer, (int[]){1, 1, 1}, 1, 0);
  relabel(layer, (int[]){0, 1, 1}, 0, 1);
  if (late != NULL)
    g_assert_true(oz_mask_layer_set_assessment(layer, late, NULL));
  g_autoptr(OzSnapshot) snapshot = oz_mask_layer_snapshot(layer);
  const OzMask *edited = oz_snapshot_get_mask(snapshot, NULL);
  g_assert_false(has_estimate(edited, 1));
  g_assert_true(has_estimate(edited, 2));
  g_assert_true(isnan(oz_assessment_find_union(edited->assessment, 0, 1)->expected_dice));

  relabel(layer, (int[]){0, 1, 1}, 1, 0);
  relabel(layer, (int[]){1, 1, 1}, 0, 1);
  g_assert_true(has_estimate(layer->mask, 1));

  g_autoptr(OzMask) draft = oz_mask_new_like(layer->mask);
  oz_structure_set_name(draft->structures->pdata[1], "Cyst");
  OzDescription renamed = {.structures = g_ptr_array_ref(draft->structures)};
  oz_mask_layer_swap_description(layer, &renamed);
  oz_description_clear(&renamed);
  g_assert_true(has_estimate(layer->mask, 1));
  g_assert_false(has_estimate(layer->mask, 2));
}

static void test_description(void) {
  g_autoptr(OzMask) mask = new_assessed_liver();
  g_autofree guint64 *counts = oz_mask_count_labels(mask, 0);
  g_autofree char *text = oz_mask_metadata_write(mask, counts);
  /* Another program has painted on the liver, and passed the description on. */
  counts[1]++;
  g_autoptr(OzMask) read = oz_mask_new(&mask->grid, 1);
  g_assert_true(oz_mask_metadata_read(read, counts, text, NULL));
  g_assert_false(has_estimate(read, 1));
  const OzEstimate *tumor = oz_assessment_find(read->assessment, 0, 2);
  g_assert_cmpfloat(tumor->expected_dice, ==,
                    oz_assessment_find(mask->assessment, 0, 2)->expected_dice);
  g_assert_cmpint(tumor->flags, ==, OZ_FLAG_DOUBTFUL);
  g_assert_cmpint(tumor->reason, ==, OZ_REASON_UNSTABLE);
  g_assert_cmpfloat(find_confidence(read, 64, &large_tumor), ==,
                    find_confidence(mask, 64, &large_tumor));
}

/* Anatomy */

enum { LIVER = 1, SPLEEN, RIGHT_KIDNEY, LEFT_KIDNEY, STOMACH, ESOPHAGUS, GALLBLADDER };

static void put_cube(OzMask *mask, guint16 label, OzVec3 centre, double volume_ml) {
  OzBox box;
  oz_vec3_find_voxel(&mask->grid, centre, box.first);
  const int side = (int)lround(cbrt(volume_ml / oz_grid_voxel_ml(&mask->grid)));
  for (int axis = 0; axis < 3; axis++) {
    box.first[axis] -= side / 2;
    box.last[axis] = box.first[axis] + side - 1;
  }
  fill(mask, 0, box, label);
}

/* Cubes in the usual places, but for one. The grid begins 160 mm below the middle. */
static OzMask *new_abdomen(int n_slices, guint16 left_out) {
  const OzGrid grid = {{80, 60, n_slices}, {{5, 0, 0, -200}, {0, 5, 0, -150}, {0, 0, 5, -160}}};
  OzMask *mask =
      new_mask(&grid, 1, "liver spleen right_kidney left_kidney stomach esophagus gallbladder");
  for (int label = LIVER; label <= GALLBLADDER; label++) {
    const OzOrganFacts *facts = oz_organ_facts_of_structure(oz_mask_find_structure(mask, label));
    if (label != left_out)
      put_cube(mask, label, facts->centre, facts->usual_ml);
  }
  return mask;
}

/* Takes the mask. Label 0 stands for all, and the others must have no flag. */
static void assert_flagged(OzMask *mask, guint16 label, OzFlagReason reason) {
  g_autoptr(OzAssessment) assessment = assess(mask, mask, mask);
  for (int other = LIVER; other <= GALLBLADDER; other++) {
    const OzEstimate *estimate = oz_assessment_find(assessment, 0, other);
    const OzFlagReason wanted = label == 0 || label == other ? reason : OZ_REASON_NONE;
    g_assert_cmpint(estimate->reason, ==, wanted);
    g_assert_cmpint(estimate->flags, ==,
                    wanted == OZ_REASON_NONE        ? 0
                    : wanted == OZ_REASON_NOT_FOUND ? OZ_FLAG_MISSING
                                                    : OZ_FLAG_IMPLAUSIBLE);
  }
  oz_mask_unref(mask);
}

static OzMask *scale_axes(OzMask *mask, const double factors[3]) {
  for (int row = 0; row < 3; row++)
    for (int column = 0; column < 4; column++)
      mask->grid.affine[row][column] *= factors[row];
  oz_caveats_get_limit(&mask->caveats, 0)->grid = mask->grid;
  return mask;
}

static OzMask *move_organ(guint16 label, OzVec3 centre, double volume_ml) {
  OzMask *mask = new_abdomen(70, label);
  put_cube(mask, label, centre, volume_ml);
  return mask;
}

static void test_organs(void) {
  assert_flagged(new_abdomen(70, 0), 0, OZ_REASON_NONE);
  assert_flagged(new_abdomen(70, LEFT_KIDNEY), LEFT_KIDNEY, OZ_REASON_NOT_FOUND);
  /* The scan ends below it. */
  assert_flagged(new_abdomen(44, ESOPHAGUS), 0, OZ_REASON_NONE);
  assert_flagged(scale_axes(new_abdomen(70, 0), (double[]){0.5, 0.5, 0.5}), 0, OZ_REASON_NONE);
  assert_flagged(move_organ(SPLEEN, (OzVec3){-93, -34, 22}, 8), SPLEEN, OZ_REASON_TOO_SMALL);
  assert_flagged(move_organ(GALLBLADDER, (OzVec3){78, 70, -60}, 500), GALLBLADDER,
                 OZ_REASON_TOO_LARGE);
  assert_flagged(move_organ(GALLBLADDER, (OzVec3){-90, 90, -60}, 25), GALLBLADDER,
                 OZ_REASON_WRONG_SIDE);
  assert_flagged(move_organ(RIGHT_KIDNEY, (OzVec3){78, -29, 130}, 155), RIGHT_KIDNEY,
                 OZ_REASON_WRONG_PLACE);
}

static void test_turned(void) {
  assert_flagged(scale_axes(new_abdomen(70, 0), (double[]){-1, 1, 1}), 0, OZ_REASON_MIRRORED);
  assert_flagged(scale_axes(new_abdomen(70, 0), (double[]){1, -1, 1}), 0, OZ_REASON_BACK_TO_FRONT);
  assert_flagged(scale_axes(new_abdomen(70, 0), (double[]){1, 1, -1}), 0, OZ_REASON_UPSIDE_DOWN);
}

/* The left ventricle ejects 60 ml. */
static OzFlagReason judge_beat(int right_ml) {
  const OzGrid grid = oz_test_grid(4, 1, 200, 10, 10, 10);
  g_autoptr(OzMask) mask = new_mask(&grid, 3, "right_ventricle left_ventricle");
  for (int frame = 0; frame < 3; frame++) {
    fill(mask, frame, (OzBox){{1, 0, 1}, {1, 0, 140 - frame * right_ml / 2}}, 1);
    fill(mask, frame, (OzBox){{2, 0, 1}, {2, 0, 130 - frame * 30}}, 2);
  }
  g_autoptr(OzAssessment) assessment = assess(mask, mask, mask);
  g_assert_cmpint(oz_assessment_find(assessment, 1, 1)->flags, ==, 0);
  return oz_assessment_find(assessment, 2, 1)->reason;
}

static void test_stroke_volumes(void) {
  g_assert_cmpint(judge_beat(42), ==, OZ_REASON_NONE);
  g_assert_cmpint(judge_beat(88), ==, OZ_REASON_NONE);
  g_assert_cmpint(judge_beat(38), ==, OZ_REASON_STROKE_VOLUMES);
  g_assert_cmpint(judge_beat(92), ==, OZ_REASON_STROKE_VOLUMES);
}

/* Lesions */

static OzCaveat check_lesions(const OzModel *model, double slice_mm, float liver, float vessel) {
  g_autoptr(OzMask) mask = new_liver(slice_mm);
  g_autoptr(OzImage) image = new_image(&mask->grid, liver);
  for (size_t i = 0; i < oz_grid_count(&mask->grid); i++)
    if (i % 24 >= 10 && i % 24 <= 12)
      ((float *)image->voxels.data)[i] = vessel;
  return oz_lesion_check(mask, image, model);
}

static void test_unfit_scans(void) {
  g_autoptr(OzModel) model = oz_model_load("liver-tumor-ct", NULL);
  g_assert_cmpint(check_lesions(model, 10, 105, 160), ==, 0);
  g_assert_cmpint(check_lesions(model, 5, 30, 140), ==, 0);
  g_assert_cmpint(check_lesions(model, 5, 58, 40), ==, OZ_CAVEAT_UNENHANCED);
  g_assert_cmpint(check_lesions(model, 12, 105, 160), ==, OZ_CAVEAT_THICK_SLICES);

  g_autoptr(OzMask) mask = new_liver(5);
  oz_mask_add_caveats(mask, &(OzCaveats){.kinds = OZ_CAVEAT_UNENHANCED});
  g_assert_false(oz_lesion_check_accept(mask, NULL));
  g_autoptr(OzMask) organs = oz_lesion_check_leave_out(mask, NULL);
  g_autofree guint64 *counts = oz_mask_count_labels(organs, 0);
  g_assert_cmpuint(counts[1], ==, 8000);
  g_assert_null(oz_mask_find_structure(organs, 2));
  g_assert_cmpuint(organs->warnings->len, ==, 0);
  g_assert_true(oz_lesion_check_accept(organs, NULL));
}

/* A grid that leans */

static double find_radius(const OzGrid *grid, size_t index) {
  int voxel[3];
  oz_grid_index_to_voxel(grid, index, voxel);
  return oz_vec3_distance(oz_vec3_of_voxel(grid, voxel), (OzVec3){40, 30, 60});
}

static void test_upright(void) {
  g_autoptr(OzModel) model = oz_model_load("abdomen-ct", NULL);
  OzGrid grid = {{40, 40, 28}, {{2, 0, 0, 0}, {0, 2, 0, 0}, {0, 0.2, 3, 0}}};
  g_assert_false(oz_upright_is_needed(&grid, model));
  grid.affine[1][1] = 2 * cos(0.6);
  grid.affine[2][1] = 2 * sin(0.6);
  g_assert_true(oz_upright_is_needed(&grid, model));
  g_autoptr(OzImage) image = new_image(&grid, 0);
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    ((float *)image->voxels.data)[i] = (float)find_radius(&grid, i);

  g_autoptr(OzImage) upright = oz_upright_resample(image, model, NULL);
  g_assert_false(oz_upright_is_needed(&upright->grid, model));
  g_autoptr(OzMask) ball = oz_mask_new_for_image(upright);
  oz_mask_ensure_frame(ball, 0, NULL);
  for (size_t i = 0; i < oz_grid_count(&upright->grid); i++) {
    const double radius = find_radius(&upright->grid, i);
    ball->labels[0][i] = radius < 20;
    if (radius > 10 && radius < 20)
      g_assert_cmpfloat_with_epsilon(((const float *)upright->voxels.data)[i], radius, 0.3);
  }
  g_autoptr(OzMask) mask = oz_upright_return_mask(ball, image, NULL);
  g_assert_true(oz_grid_equal(&oz_caveats_get_limit(&mask->caveats, 0)->grid, &grid));
  for (size_t i = 0; i < oz_grid_count(&grid); i++)
    if (fabs(find_radius(&grid, i) - 20) > 1.5)
      g_assert_cmpint(mask->labels[0][i], ==, find_radius(&grid, i) < 20);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/trust/agreement", test_agreement);
  g_test_add_data_func("/trust/edits", NULL, test_edits);
  g_test_add_data_func("/trust/edits-during-the-check", "", test_edits);
  g_test_add_func("/trust/description", test_description);
  g_test_add_func("/trust/organs", test_organs);
  g_test_add_func("/trust/turned", test_turned);
  g_test_add_func("/trust/stroke-volumes", test_stroke_volumes);
  g_test_add_func("/trust/unfit-scans", test_unfit_scans);
  g_test_add_func("/trust/upright", test_upright);
  return g_test_run();
}
