/* Lesions over time, on masks of boxes in voxels of 1 mm. */
#include "engine/measure/oz-follow-up.h"
#include "tests/support/oz-test.h"

enum { LIVER = 1, KIDNEY, NODE, LUNG };

/* Three slices thick. */
typedef struct {
  guint16 label;
  int x, y, z, width, height;
} Box;

typedef struct {
  OzImage *image;
  OzMask *mask;
  OzFindings *findings;
  OzLesionList *list;
} Scan;

static Scan scans[OZ_N_VISITS];
static OzAlignment alignment;
static OzFollowUp *follow_up;

/* The prior lies 200 mm higher in its file, and can be shorter. The boxes end with a label of 0. */
static void make_scan(OzVisit visit, int n_slices, const Box *boxes) {
  OzGrid grid = oz_test_grid(120, 120, n_slices, 1, 1, 1);
  grid.affine[2][3] = visit == OZ_VISIT_PRIOR ? 200 : 0;
  Scan *scan = &scans[visit];
  scan->image = oz_image_new(&grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(&grid)));
  scan->mask = oz_mask_new_for_image(scan->image);
  scan->findings = oz_findings_new();
  const char *names[] = {"Liver tumor", "Kidney tumor", "Lymph node", "Lung nodule"};
  for (int label = LIVER; label <= (visit == OZ_VISIT_PRIOR ? NODE : LUNG); label++) {
    OzStructure *structure = oz_structure_new(label);
    oz_structure_set_name(structure, names[label - 1]);
    oz_mask_set_structure(scan->mask, structure);
  }
  guint16 *labels = oz_mask_ensure_frame(scan->mask, 0, NULL);
  for (const Box *box = boxes; box->label != 0; box++)
    for (int i = 0; i < 3 * box->width * box->height; i++)
      labels[oz_grid_index(&grid,
                           (int[]){box->x + i % box->width, box->y + i / box->width % box->height,
                                   box->z + i / box->width / box->height})] = box->label;
  alignment = oz_alignment_by_position();
  oz_alignment_shift(&alignment, (OzVec3){0, 0, -200});
}

static void forget(void) {
  g_clear_pointer(&follow_up, oz_follow_up_free);
  for (Scan *scan = scans; scan < scans + OZ_N_VISITS; scan++)
    g_clear_pointer(&scan->list, oz_lesion_list_free);
}

static void compare(void) {
  forget();
  for (Scan *scan = scans; scan < scans + OZ_N_VISITS && scan->image != NULL; scan++) {
    OzMask *mask = scan->mask;
    g_autoptr(GArray) figures = oz_measure(
        &(OzMeasureInput){scan->image, mask, mask, 0, mask->structures, NULL}, NULL, NULL);
    g_autoptr(OzFindings) findings = oz_findings_copy(scan->findings);
    scan->list = oz_lesion_list_new(scan->image, 0, mask->structures, 0, figures, findings);
  }
  follow_up = oz_follow_up_new(scans[0].list, scans[1].list, &alignment);
}

static void finish(void) {
  forget();
  for (Scan *scan = scans; scan < scans + OZ_N_VISITS; scan++) {
    g_clear_pointer(&scan->image, oz_image_unref);
    g_clear_pointer(&scan->mask, oz_mask_unref);
    g_clear_pointer(&scan->findings, oz_findings_unref);
  }
}

static int lesion_at(OzVisit visit, int x, int y, int z) {
  const int index = oz_lesion_list_find_at(
      scans[visit].list, oz_vec3_of_voxel(&scans[visit].image->grid, (int[]){x, y, z}));
  g_assert_cmpint(index, >=, 0);
  return index;
}

static const OzLesionChange *change_at(OzVisit visit, int x, int y, int z) {
  return oz_follow_up_get(follow_up, follow_up->change_of[visit][lesion_at(visit, x, y, z)]);
}

static gboolean set_target(OzVisit visit, int x, int y, int z) {
  const gboolean is_allowed =
      oz_follow_up_set_target(follow_up, follow_up->change_of[visit][lesion_at(visit, x, y, z)],
                              TRUE, scans[0].findings, NULL);
  compare();
  return is_allowed;
}

#define NOW OZ_VISIT_CURRENT
#define THEN OZ_VISIT_PRIOR

/* Rows of one voxel have their length as the long axis, and 1 mm as the short. */
static void test_changes(void) {
  make_scan(NOW, 40,
            (Box[]){{LIVER, 10, 10, 5, 30, 1},
                    {LIVER, 90, 90, 5, 6, 1},
                    {LIVER, 60, 50, 5, 40, 1},
                    {KIDNEY, 10, 100, 5, 12, 1},
                    {LIVER, 50, 20, 34, 9, 1},
                    {LUNG, 100, 10, 5, 8, 1},
                    {0}});
  make_scan(THEN, 20,
            (Box[]){{LIVER, 12, 14, 5, 20, 1},
                    {LIVER, 10, 101, 5, 12, 1},
                    {LIVER, 60, 50, 5, 15, 1},
                    {LIVER, 85, 50, 5, 10, 1},
                    {0}});
  compare();
  g_autofree char *counts = oz_follow_up_describe_counts(follow_up);
  g_assert_cmpstr(counts, ==, "Matched: 2 · New: 2 · Vanished: 1 · Not assessed: 2");
  g_assert_cmpfloat(change_at(NOW, 10, 10, 5)->size_mm[THEN], ==, 20);
  g_assert_cmpfloat(change_at(NOW, 60, 50, 5)->size_mm[THEN], ==, 25);
  /* A kidney's tumor is not the liver's that was there before. */
  g_assert_cmpint(change_at(NOW, 10, 100, 5)->kind, ==, OZ_CHANGE_NEW);
  /* The prior does not reach one, and its mask could not have shown the other. */
  g_assert_cmpint(change_at(NOW, 50, 20, 34)->kind, ==, OZ_CHANGE_NOT_ASSESSED);
  g_assert_cmpint(change_at(NOW, 100, 10, 5)->kind, ==, OZ_CHANGE_NOT_ASSESSED);

  g_assert_false(set_target(NOW, 90, 90, 5));
  g_assert_true(set_target(NOW, 10, 10, 5) && set_target(THEN, 10, 101, 5));
  g_autofree char *sum = oz_follow_up_describe_sum(follow_up);
  g_assert_cmpstr(sum, ==, "RECIST 1.1 sum of 2 targets: 30.0 mm, from 32.0 mm (−2.0 mm, −6.2 %)");

  /* A target whose lesion is rejected has vanished, and keeps its part in the prior's sum. */
  oz_lesion_list_edit_note(scans[NOW].list, lesion_at(NOW, 10, 10, 5), OZ_OWN_SCAN,
                           scans[NOW].findings)
      ->decision = OZ_LESION_REJECTED;
  compare();
  g_assert_true(follow_up->sum_mm[NOW] == 0 && follow_up->sum_mm[THEN] == 32);
  g_assert_true(set_target(NOW, 100, 10, 5));
  g_assert_true(isnan(follow_up->sum_mm[THEN]));
  finish();
}

static void test_mending(void) {
  make_scan(NOW, 12, (Box[]){{LIVER, 10, 10, 5, 12, 1}, {LIVER, 80, 80, 5, 14, 1}, {0}});
  make_scan(THEN, 12, (Box[]){{LIVER, 10, 12, 5, 10, 1}, {0}});
  compare();
  oz_follow_up_set_match(follow_up, NOW, lesion_at(NOW, 80, 80, 5), 0, scans[NOW].findings);
  compare();
  g_assert_cmpint(change_at(NOW, 10, 10, 5)->kind, ==, OZ_CHANGE_NEW);
  g_assert_cmpfloat(change_at(THEN, 10, 12, 5)->size_mm[NOW], ==, 14);
  oz_follow_up_set_match(follow_up, NOW, lesion_at(NOW, 10, 10, 5), 0, scans[NOW].findings);
  compare();
  g_assert_cmpfloat(change_at(THEN, 10, 12, 5)->size_mm[NOW], ==, 26);
  oz_follow_up_set_match(follow_up, THEN, 0, OZ_MATCH_NONE, scans[NOW].findings);
  compare();
  g_assert_cmpint(change_at(THEN, 10, 12, 5)->kind, ==, OZ_CHANGE_VANISHED);

  /* What was said of one prior does not hold for another. */
  scans[THEN].image->grid.affine[0][3] = scans[THEN].mask->grid.affine[0][3] = 0.25;
  compare();
  g_assert_cmpfloat(change_at(THEN, 10, 12, 5)->size_mm[NOW], ==, 12);
  finish();
}

/* The breath has moved all four by 9 mm, which brings one nearer to its neighbour's place. */
static void test_breathing(void) {
  make_scan(NOW, 12,
            (Box[]){{LIVER, 10, 19, 5, 10, 1},
                    {LIVER, 10, 31, 5, 11, 1},
                    {LIVER, 60, 69, 5, 10, 1},
                    {LIVER, 90, 99, 5, 10, 1},
                    {0}});
  make_scan(THEN, 12,
            (Box[]){{LIVER, 10, 10, 5, 10, 1},
                    {LIVER, 10, 22, 5, 11, 1},
                    {LIVER, 60, 60, 5, 10, 1},
                    {LIVER, 90, 90, 5, 10, 1},
                    {0}});
  compare();
  g_assert_true(change_at(NOW, 10, 19, 5) == change_at(THEN, 10, 10, 5));
  g_assert_true(change_at(NOW, 10, 31, 5) == change_at(THEN, 10, 22, 5));
  finish();
}

static void test_another_patient(void) {
  for (OzVisit visit = 0; visit < OZ_N_VISITS; visit++) {
    make_scan(visit, 12, (Box[]){{LIVER, 5, 10, 5, 20, 1}, {0}});
    scans[visit].image->patient_id = g_strdup(visit == NOW ? "17" : "71");
  }
  compare();
  g_auto(GStrv) cautions = oz_follow_up_list_cautions(follow_up);
  g_assert_true(g_strv_contains((const char **)cautions, "Of the prior: Another patient"));
  finish();
}

static void test_limits_of_targets(void) {
  make_scan(NOW, 12,
            (Box[]){{LIVER, 5, 10, 5, 20, 1},
                    {LIVER, 5, 20, 5, 8, 1},
                    {LIVER, 5, 30, 5, 20, 1},
                    {NODE, 5, 40, 5, 30, 1},
                    {KIDNEY, 5, 50, 5, 20, 1},
                    {KIDNEY, 5, 60, 5, 20, 1},
                    {LUNG, 5, 70, 5, 20, 1},
                    {0}});
  compare();
  for (int y = 10; y <= 70; y += 10)
    g_assert_cmpint(set_target(NOW, 5, y, 5), ==, y != 30 && y != 70);
  g_assert_cmpfloat_with_epsilon(follow_up->sum_mm[NOW], 20 + 8 + 1 + 20 + 20, 1e-9);
  g_auto(GStrv) cautions = oz_follow_up_list_cautions(follow_up);
  g_assert_cmpint(g_strv_length(cautions), ==, 2);

  /* A note stays with its lesion through an edit, and passes to no neighbour. */
  for (int z = 5; z < 8; z++)
    for (int x = 0; x < 120; x++) {
      scans[NOW].mask->labels[0][oz_grid_index(&scans[NOW].image->grid, (int[]){x, 20, z})] = 0;
      scans[NOW].mask->labels[0][oz_grid_index(&scans[NOW].image->grid, (int[]){x, 10, z})] =
          x < 40 ? LIVER : 0;
    }
  compare();
  g_assert_cmpfloat_with_epsilon(follow_up->sum_mm[NOW], 40 + 1 + 20 + 20, 1e-9);
  finish();
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/follow-up/changes", test_changes);
  g_test_add_func("/follow-up/mending", test_mending);
  g_test_add_func("/follow-up/breathing", test_breathing);
  g_test_add_func("/follow-up/limits-of-targets", test_limits_of_targets);
  g_test_add_func("/follow-up/another-patient", test_another_patient);
  return g_test_run();
}
