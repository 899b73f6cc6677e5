/* Which structures are scored against which. */
#include <math.h>

#include "engine/base/oz-error.h"
#include "engine/metrics/oz-compare.h"
#include "tests/engine/metrics/oz-row.h"
#include "tests/support/oz-test.h"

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
  const char *proposal; /* as text, and any numbering recognised; NULL when it does not stop */
  const char *scores;   /* under the proposal when it stops */
} Case;

static const Case cases[] = {
    {"/pairing/numbers", "1,2,0,4", "1,2,3", NULL, "1>1=100 2>2=100 0>3=0 4>4=0"},
    {"/pairing/names/other-numbers", "6:Liver,5:Esophagus", "5:liver,15:oesophagus", NULL,
     "6>5=100 5>15=100"},
    {"/pairing/names/wordings",
     "1:Right kidney,2:Left kidney,3:Left adrenal gland,4:Portal and splenic vein,"
     "5:Inferior vena cava,6:Gallbladder,7:Right adrenal gland,8:Печень",
     "8:kidney_right,7:Kidney_L,6:adrenal_gland_left,5:portal_vein_and_splenic_vein,4:IVC,"
     "3:GallBladder,2:RightAdrenal,1:печень",
     NULL, "8>1=100 7>2=100 6>3=100 5>4=100 4>5=100 3>6=100 2>7=100 1>8=100"},
    {"/pairing/names/wrong-side-is-a-result", "2:Right kidney,3:Left kidney",
     "2:kidney_left,3:kidney_right", NULL, "3>2=0 2>3=0 !!"},
    {"/pairing/names/stale", "1:spleen,6:stomach,7:pancreas,8:adrenal_gland_right",
     "1:Spleen,6:Liver,7:Stomach,8:Aorta", NULL, "1>1=100 6>6=100 7>7=100 8>8=100 !"},
    {"/pairing/names/known-and-different", "1:Spleen", "1:Liver", NULL, "0>1=0 1>0=0 !"},
    {"/pairing/names/number-taken", "6:Liver,1:Spleen,2", "1:liver,0,0,|2:stomach,|7:spleen", NULL,
     "6>1=100 2>2=0 1>7=0"},
    {"/pairing/names/listed-but-not-drawn", "1:Spleen,|6:Liver", "1:spleen,5:liver", NULL,
     "1>1=100 6>5=0"},
    {"/pairing/names/unknown-elsewhere", "6:Liver,1:Spleen,0", "5:liver,0,1:thymus", NULL,
     "0>1=0 6>5=100 1>0=0 !"},
    {"/pairing/names/unknown-same-numbers", "6:Liver,1:Spleen,4:Gallbladder,0",
     "6:Leber,1:Milz,0,4:Gallenblase", NULL, "1>1=100 4>4=0 6>6=100 !!!"},
    {"/pairing/names/unknown-other-number", "1:Spleen,8:Aorta,6:Liver", "1:spleen,3:aorta,2:Leber",
     "6=2,8=3", "1>1=100 6>2=100 8>3=100"},
    {"/pairing/names/placeholders", "1:Segment_2,2:Segment_1", "1:Segment 1,2:Segment 2", NULL,
     "1>1=100 2>2=100"},
    {"/pairing/names/repeated", "1:Lesion,2:Lesion", "1:Lesion,2:Lesion", NULL, "1>1=100 2>2=100"},
    {"/pairing/names/only-one-side", "1:Spleen,6:Liver", "1,6", NULL, "1>1=100 6>6=100"},
    {"/pairing/renumbered/ventricles", "1,2,3", "3,2,1", "1=3,3=1", "3>1=100 2>2=100 1>3=100"},
    {"/pairing/renumbered/liver-alone", "6,6,1,2", "1,1,0,0,2", "1=none,2=none,6=1",
     "6>1=100 0>2=0 1>0=0 2>0=0"},
    {"/pairing/renumbered/both-kidneys", "2,3", "1,1", "2=1,3=1", "2>1=100"},
    {"/pairing/renumbered/liver-with-tumors", "6:Liver,6,6,6,1:Spleen", "1,1,1,2",
     "1=none,6=1+2 lits", "6>1=100 1>0=0"},
    {"/pairing/renumbered/tumor-missed", "2:Liver,2,2,2,2,2,2,2,2,2,|1:Liver tumor",
     "1,1,1,1,1,1,1,1,1,2", "1=2,2=1 lits", "2>1=95 1>2=0"},
    {"/pairing/renumbered/tumors-into-liver", "1:Liver,1,1,2:Liver tumor", "6,6,6,6,1", "1=6,2=6",
     "0>1=0 1>6=100"},
    {"/pairing/renumbered/tumor-taken-for-an-organ", "6:Liver,6,6,4:Gallbladder", "1,1,1,2",
     "6=1 lits", "6>1=100 0>2=0 4>4=0"},
    {"/pairing/renumbered/mnms", "1:RV,2:Myocardium,3:LV", "3,2,1", "1=3,3=1 mnms",
     "3>1=100 2>2=100 1>3=100"},
    {"/pairing/renumbered/bare-mask", "3,2,1", "1:RV,2:Myocardium,3:LV", "1=3,3=1 mnms",
     "3>1=100 2>2=100 1>3=100"},
    {"/pairing/renumbered/one-faint", "1,1,0,0,0,2,3,3,3,3", "0,3,3,3,3,2,1,1,1,0", "1=3,3=1",
     "3>1=86 2>2=100 1>3=33"},
    {"/pairing/renumbered/last-three", "1,2,3,4,5,6,7,8,9,11,12,13", "1,2,3,4,5,6,7,8,9,10,11,12",
     "11=10,12=11,13=12",
     "1>1=100 2>2=100 3>3=100 4>4=100 5>5=100 6>6=100 7>7=100 8>8=100 9>9=100 11>10=100 12>11=100 "
     "13>12=100"},
    {"/pairing/renumbered/foreground", "6,6,6,6,6,6,6,6,6,6,6,6,6,6,1",
     "1,1,1,1,1,1,1,1,1,1,1,1,1,1,1", "6=1", "1>1=100"},
    {"/pairing/names/both-kidneys", "2:Right kidney,3:Left kidney", "1:Kidneys,1", NULL, "2>1=100"},
    {"/pairing/names/each-kidney", "1:Kidney,1", "2:kidney_right,3:kidney_left", NULL, "1>2=100"},
    {"/pairing/names/tumor", "1:Liver,2:Liver tumor", "2:liver,1:tumor", NULL, "2>1=100 1>2=100"},
    {"/pairing/names/numbered-tumors", "2:Liver tumor,2", "7:livertumor01,8:livertumor02", NULL,
     "2>7=100"},
    {"/pairing/poor/confused-organs", "1,3,2,4,5,6", "1,2,3,4,5,6", NULL,
     "1>1=100 2>2=0 3>3=0 4>4=100 5>5=100 6>6=100 !!"},
    {"/pairing/poor/fits-nothing", "1,0,0,0,2,2,2,2", "2,2,2,2,1", NULL, "1>1=0 2>2=0 !"},
    {"/pairing/poor/spills-over", "1,1,1,1", "1,2,2,2", NULL, "1>1=40 0>2=0"},
};

static void test_case(gconstpointer data) {
  const Case *expected = data;
  g_autoptr(OzMask) mask = oz_row_mask(expected->mask), truth = oz_row_mask(expected->truth);
  g_autoptr(OzPairing) proposal = NULL;
  g_autoptr(GError) error = NULL;
  OzComparison *comparison = oz_compare(mask, truth, NULL, &proposal, NULL, &error);
  if (expected->proposal != NULL) {
    g_assert_error(error, OZ_ERROR, OZ_ERROR_AMBIGUOUS);
    g_clear_error(&error);
    g_autofree char *text = oz_pairing_to_string(proposal);
    g_autoptr(GString) proposed = g_string_new(text);
    for (OzRole role = 0; role < OZ_N_ROLES; role++)
      if (proposal->numberings[role] != NULL)
        g_string_append_printf(proposed, " %s", proposal->numberings[role]->id);
    g_assert_cmpstr(proposed->str, ==, expected->proposal);
    g_autoptr(GArray) mapping = oz_mapping_parse(text, NULL);
    comparison =
        oz_compare(mask, truth, &(OzCompareOptions){.mapping = mapping}, NULL, NULL, &error);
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
  g_autoptr(GArray) mapping = oz_mapping_parse("2=1,9=0", NULL);
  g_autoptr(OzComparison) comparison =
      oz_compare(mask, truth, &(OzCompareOptions){.mapping = mapping}, NULL, NULL, NULL);
  g_autofree char *scores = describe(comparison);
  g_assert_cmpstr(scores, ==, "1>1=100");
  g_assert_cmpfloat(g_array_index(comparison->scores, OzScore, 0).hd_mm, ==, 0);
  g_assert_cmpfloat(comparison->pixel_accuracy, ==, 1);
}

static void test_display_names(void) {
  g_autoptr(OzMask) mask = oz_row_mask("1:Liver,2:Spleen,3"), truth = oz_row_mask("1:LIVER,2,3");
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, NULL, NULL, NULL, NULL);
  const char *const names[] = {"LIVER", "Spleen", "Label 3"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    g_assert_cmpstr(g_array_index(comparison->scores, OzScore, i).name, ==, names[i]);
}

static void test_mapping_text(void) {
  const char *const texts[][2] = {
      {"6=1", "6=1"},       {" 6 = 2 + 1 , 1=None,2=0", "1=none,2=0,6=1+2"},
      {"2+3=4", "2=4,3=4"}, {"", ""},
      {"6", NULL},          {"6=", NULL},
      {"=1", NULL},         {"0=1", NULL},
      {"6=1+", NULL},       {"6=1+none", NULL},
      {"6=1+0", NULL},      {"6=-1", NULL},
      {"6=65536", NULL},    {"6=1,6=2", NULL},
      {"6=1,", NULL},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
    g_autoptr(GError) error = NULL;
    g_autoptr(GArray) mapping = oz_mapping_parse(texts[i][0], &error);
    g_autofree char *text = mapping != NULL ? oz_mapping_to_string(mapping) : NULL;
    g_assert_cmpstr(text, ==, texts[i][1]);
    g_assert_true((error != NULL) == (mapping == NULL));
  }
}

/* Pairs that share a label chain into one structure, which names its parts. */
static void test_several_to_several(void) {
  g_autoptr(OzMask) mask = oz_row_mask("1:A,2:B,1,3:C"), truth = oz_row_mask("7,8,9,9");
  g_autoptr(GArray) mapping = oz_mapping_parse("1+2=9+7,3=8+9", NULL);
  g_autoptr(OzComparison) comparison =
      oz_compare(mask, truth, &(OzCompareOptions){.mapping = mapping}, NULL, NULL, NULL);
  g_autofree char *scores = describe(comparison);
  g_assert_cmpstr(scores, ==, "1>7=100");
  g_assert_cmpstr(g_array_index(comparison->scores, OzScore, 0).name, ==, "A + B + C");
}

static void test_numberings(void) {
  g_autoptr(OzMask) mask = oz_row_mask("8,4,3,2,6,11,1,7,5"),
                    truth = oz_row_mask("1,2,3,4,5,6,7,8");
  OzCompareOptions options = {
      .numberings = {oz_numbering_find("BTCV"), oz_numbering_find("TransUNet-Synapse")}};
  g_autoptr(OzComparison) comparison = oz_compare(mask, truth, &options, NULL, NULL, NULL);
  g_autofree char *scores = describe(comparison);
  g_assert_cmpstr(scores, ==,
                  "8>1=100 4>2=100 3>3=100 2>4=100 6>5=100 11>6=100 1>7=100 7>8=100 5>0=0");
  g_assert_cmpstr(g_array_index(comparison->scores, OzScore, 4).name, ==, "Liver");

  g_autoptr(GError) error = NULL;
  options.numberings[OZ_ROLE_TRUTH] = oz_numbering_find("m&ms");
  g_assert_null(oz_compare(mask, truth, &options, NULL, NULL, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_MISMATCH);
  g_assert_null(oz_numbering_find("btc"));
}

static void test_carrying_over(void) {
  g_autoptr(OzMask) mask = oz_row_mask("1:A,2:B,3"), truth = oz_row_mask("4,5,6");
  g_autoptr(GArray) mapping = oz_mapping_parse("1=4,2=5+6,3=none", NULL);
  g_autoptr(OzComparison) comparison =
      oz_compare(mask, truth, &(OzCompareOptions){.mapping = mapping}, NULL, NULL, NULL);
  const char *const edits[][2] = {
      {"1:A,2:B,3", "1=4,2=5+6,3=none"},
      {"1:A,2:B,3,4:New", "1=4,2=5+6,3=none,4=none"},
      {"1:A,2:Renamed,3", "1=4,2=5+6,3=none"},
      {"1:A,9:B,3", "1=4,3=none,9=5+6"},
      {"1:A,9:Other,3", "1=4,3=none,9=none"},
      {"2:B,3", "2=5+6,3=none"},
      {"1:B,2:A,3", NULL},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(edits); i++) {
    g_autoptr(OzMask) edited = oz_row_mask(edits[i][0]);
    const OzNumbering *numbering = NULL;
    g_autoptr(GArray) carried =
        oz_pairing_carry_over(comparison->pairing, edited->structures, &numbering);
    g_autofree char *text = carried != NULL ? oz_mapping_to_string(carried) : NULL;
    g_assert_cmpstr(text, ==, edits[i][1]);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++)
    g_test_add_data_func(cases[i].path, &cases[i], test_case);
  g_test_add_func("/pairing/mapping", test_mapping);
  g_test_add_func("/pairing/display-names", test_display_names);
  g_test_add_func("/pairing/mapping-text", test_mapping_text);
  g_test_add_func("/pairing/several-to-several", test_several_to_several);
  g_test_add_func("/pairing/numberings", test_numberings);
  g_test_add_func("/pairing/carrying-over", test_carrying_over);
  return g_test_run();
}
