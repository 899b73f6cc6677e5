/* Which structures are scored against which. */
#include <math.h>

#include "base/oz-error.h"
#include "metrics/oz-compare.h"
#include "support/oz-test.h"

#define PLACES 16

/* A row of voxels from a list such as "1:Liver,0,2,2". Labels after a "|" are only listed. */
static OzMask *row_mask(const char *description) {
  OzGrid grid = oz_test_grid(PLACES, 1, 1, 1, 1, 1);
  OzMask *mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, NULL);
  g_auto(GStrv) items = g_strsplit(description, ",", -1);
  for (int i = 0; items[i] != NULL; i++) {
    char *end;
    gboolean drawn = items[i][0] != '|';
    guint16 label = strtol(items[i] + !drawn, &end, 10);
    labels[i] = drawn ? label : 0;
    if (label == 0 || oz_mask_find_structure(mask, label) != NULL)
      continue;
    OzStructure *structure = oz_structure_new(label);
    structure->name = *end == ':' ? g_strdup(end + 1) : NULL;
    oz_mask_set_structure(mask, structure);
  }
  return mask;
}

/* "MASK_LABEL>LABEL=DICE" for each score, with Dice in per cent, and a "!" for each warning. */
static char *describe(const OzComparison *comparison) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < comparison->scores->len; i++) {
    const OzScore *score = &g_array_index(comparison->scores, OzScore, i);
    g_string_append_printf(text, "%d>%d=%.0f ", score->mask_label, score->label, 100 * score->dice);
  }
  for (guint i = 0; i < comparison->warnings->len; i++)
    g_string_append_c(text, '!');
  return g_strchomp(g_string_free(text, FALSE));
}

typedef struct {
  const char *path, *mask, *truth;
  gboolean stops;
  const char *scores; /* under the proposal when it stops */
} Case;

static const Case cases[] = {
    {"/pairing/numbers", "1,2,0,4", "1,2,3", FALSE, "1>1=100 2>2=100 0>3=0 4>4=0"},
    {"/pairing/names/other-numbers", "6:Liver,5:Esophagus", "5:liver,15:oesophagus", FALSE,
     "6>5=100 5>15=100"},
    {"/pairing/names/wordings",
     "1:Right kidney,2:Left kidney,3:Left adrenal gland,4:Portal and splenic vein,"
     "5:Inferior vena cava,6:Gallbladder,7:Right adrenal gland,8:Печень",
     "8:kidney_right,7:Kidney_L,6:adrenal_gland_left,5:portal_vein_and_splenic_vein,4:IVC,"
     "3:GallBladder,2:RightAdrenal,1:печень",
     FALSE, "8>1=100 7>2=100 6>3=100 5>4=100 4>5=100 3>6=100 2>7=100 1>8=100"},
    {"/pairing/names/wrong-side-is-a-result", "2:Right kidney,3:Left kidney",
     "2:kidney_left,3:kidney_right", FALSE, "3>2=0 2>3=0"},
    {"/pairing/names/stale", "1:spleen,6:stomach,7:pancreas,8:adrenal_gland_right",
     "1:Spleen,6:Liver,7:Stomach,8:Aorta", FALSE, "1>1=100 6>6=100 7>7=100 8>8=100 !"},
    {"/pairing/names/known-and-different", "1:Spleen", "1:Liver", FALSE, "0>1=0 1>0=0"},
    {"/pairing/names/number-taken", "6:Liver,1:Spleen,2", "1:liver,0,0,|2:stomach,|7:spleen", FALSE,
     "6>1=100 2>2=0 1>7=0"},
    {"/pairing/names/listed-but-not-drawn", "1:Spleen,|6:Liver", "1:spleen,5:liver", FALSE,
     "1>1=100 6>5=0"},
    {"/pairing/names/unknown-elsewhere", "6:Liver,1:Spleen,0", "5:liver,0,1:duodenum", FALSE,
     "0>1=0 6>5=100 1>0=0 !"},
    {"/pairing/names/unknown-same-numbers", "6:Liver,1:Spleen,4:Gallbladder,0",
     "6:Leber,1:Milz,0,4:Gallenblase", FALSE, "1>1=100 4>4=0 6>6=100 !!!"},
    {"/pairing/names/unknown-other-number", "1:Spleen,8:Aorta,6:Liver", "1:spleen,3:aorta,2:Leber",
     TRUE, "1>1=100 6>2=100 8>3=100"},
    {"/pairing/names/placeholders", "1:Segment_2,2:Segment_1", "1:Segment 1,2:Segment 2", FALSE,
     "1>1=100 2>2=100"},
    {"/pairing/names/repeated", "1:Lesion,2:Lesion", "1:Lesion,2:Lesion", FALSE, "1>1=100 2>2=100"},
    {"/pairing/names/only-one-side", "1:Spleen,6:Liver", "1,6", FALSE, "1>1=100 6>6=100"},
    {"/pairing/renumbered/ventricles", "1,2,3", "3,2,1", TRUE, "3>1=100 2>2=100 1>3=100"},
    {"/pairing/renumbered/liver-alone", "6,6,1,2", "1,1,0,0,2", TRUE, "6>1=100 0>2=0 1>3=0 2>4=0"},
    {"/pairing/renumbered/both-kidneys", "2,3", "1,1", TRUE, "2>1=100"},
    {"/pairing/poor/confused-organs", "1,3,2,4,5,6", "1,2,3,4,5,6", FALSE,
     "1>1=100 2>2=0 3>3=0 4>4=100 5>5=100 6>6=100 !!"},
    {"/pairing/poor/fits-nothing", "1,0,0,0,2,2,2,2", "2,2,2,2,1", FALSE, "1>1=0 2>2=0"},
    {"/pairing/poor/spills-over", "1,1,1,1", "1,2,2,2", FALSE, "1>1=40 0>2=0"},
};

static void test_case(gconstpointer data) {
  const Case *expected = data;
  g_autoptr(OzMask) mask = row_mask(expected->mask), truth = row_mask(expected->truth);
  g_autoptr(GArray) proposal = NULL;
  g_autoptr(GError) error = NULL;
  OzComparison *comparison = oz_compare(mask, truth, NULL, &proposal, NULL, &error);
  if (expected->stops) {
    g_assert_error(error, OZ_ERROR, OZ_ERROR_AMBIGUOUS);
    g_clear_error(&error);
    comparison = oz_compare(mask, truth, proposal, NULL, NULL, &error);
  }
  g_assert_no_error(error);
  g_autofree char *scores = describe(comparison);
  g_assert_cmpstr(scores, ==, expected->scores);
  oz_comparison_free(comparison);
}

/* Labels sent to one number have no surface between them, and those sent to 0 are background. */
static void test_mapping(void) {
  OzGrid grid = oz_test_grid(6, 5, 5, 1, 1, 1);
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1), truth = oz_mask_new(&grid, 1);
  for (size_t i = 0; i < oz_grid_count(&grid); i++) {
    oz_mask_ensure_frame(mask, 0, NULL)[i] = i % 6 == 5 ? 9 : 1 + i % 2;
    oz_mask_ensure_frame(truth, 0, NULL)[i] = i % 6 == 5 ? 0 : 1;
  }
  g_autoptr(GArray) mapping = g_array_new(FALSE, FALSE, sizeof(OzLabelPair));
  g_array_append_vals(mapping, (OzLabelPair[]){{2, 1}, {9, 0}}, 2);
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, mapping, NULL, NULL, NULL);
  g_autofree char *scores = describe(comparison);
  g_assert_cmpstr(scores, ==, "1>1=100");
  g_assert_cmpfloat(g_array_index(comparison->scores, OzScore, 0).hd_mm, ==, 0);
  g_assert_cmpfloat(comparison->pixel_accuracy, ==, 1);
}

static void test_display_names(void) {
  g_autoptr(OzMask) mask = row_mask("1:Liver,2:Spleen,3"), truth = row_mask("1:LIVER,2,3");
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, NULL, NULL, NULL, NULL);
  const char *const names[] = {"LIVER", "Spleen", "Label 3"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    g_assert_cmpstr(g_array_index(comparison->scores, OzScore, i).name, ==, names[i]);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].path, &cases[i], test_case);
  g_test_add_func("/pairing/mapping", test_mapping);
  g_test_add_func("/pairing/display-names", test_display_names);
  return g_test_run();
}
