#include "tests/engine/io/oz-fixture.h"

#include "engine/io/oz-export.h"
#include "engine/io/oz-label-table.h"

#define COLORED "1=Rate é#ff0033 300=rib 2#000a14"
#define NAMED "1=Rate é 300=rib 2"

static char *describe(const GPtrArray *table, gboolean with_colors) {
  GString *text = g_string_new(NULL);
  for (guint i = 0; i < table->len; i++) {
    const OzStructure *structure = table->pdata[i];
    g_string_append_printf(text, "%s%d=%s", i > 0 ? " " : "", structure->number, structure->name);
    if (with_colors)
      g_string_append_printf(text, "#%06x", structure->color);
  }
  return g_string_free(text, FALSE);
}

static void assert_reads(const char *bytes, size_t size, const char *expected) {
  g_autoptr(GError) error = NULL;
  g_autoptr(GPtrArray) table = oz_label_table_parse(bytes, size, &error);
  g_assert_no_error(error);
  g_autofree char *found = describe(table, strchr(expected, '#') != NULL);
  g_assert_cmpstr(found, ==, expected);
}

/* With each line end, and in each encoding that Windows saves. */
static void assert_reads_however_saved(const char *text, const char *expected) {
  const char *const ends[] = {"\n", "\r\n", "\r"};
  const char *const charsets[] = {"WINDOWS-1252", "UTF-8", "UTF-8", "UTF-16LE", "UTF-16BE"};
  for (size_t i = 0; i < G_N_ELEMENTS(ends) * G_N_ELEMENTS(charsets); i++) {
    const size_t charset = i / G_N_ELEMENTS(ends);
    g_autoptr(GString) saved = g_string_new(charset >= 2 ? "\xef\xbb\xbf" : "");
    g_string_replace(g_string_append(saved, text), "\n", ends[i % G_N_ELEMENTS(ends)], 0);
    gsize size;
    g_autofree char *bytes =
        g_convert(saved->str, -1, charsets[charset], "UTF-8", NULL, &size, NULL);
    assert_reads(bytes, size, expected);
  }
}

static void test_dialects(void) {
  const char *const cases[][2] = {
      {"# IDX -R- -G- -B- -A-- VIS MSH LABEL\n 0 0 0 0 0 0 0 \"Clear\"\n"
       " 300  0 10 20 1,00 1 1 \"rib 2\"\n 1 255 0 51 0.5 1 0 \"Rate é\"",
       COLORED},
      {"1\t255\t0\t51\t1\t1\t1\tRate é\n300\t0\t10\t20\t1\t1\t1\t\"rib 2\"\t\t\n", COLORED},
      {"\"1 255 0 51 1 1 1 \"\"Rate é\"\"\"\n\"300 0 10 20 1 1 1 \"\"rib 2\"\"\"\n", COLORED},
      {"# 2 values\n1 'Rate é' 255 0 51 255\n\n300 rib 2 0 10 20 255\n", COLORED},
      {"LabelValue,Name,Color_R,Color_G,Color_B,Color_A,Type_CodeMeaning\n"
       "1,Rate é,255,0,51,255,\"a, \"\"b\"\"\nc\"\n300,rib 2,0,10,20,255,\n",
       COLORED},
      {"sep=;\nMy labels;;\n;;\n\"Name\";color_b;Color G;COLOR_R;Label Value\n"
       "Rate é ;51;0;255;1,0\n;;;;\nrib 2;20;10;0;300\n",
       COLORED},
      {"id\tcolour\tlabel\n1\t#ff0033\tRate é\n300\t#000A14\trib 2\n", COLORED},
      {"colour,id,name\n#ff0033,1,Rate é\n# a comment\n##ffffff,2,gone\n#000a14,300,rib 2\n",
       COLORED},
      {"colour;name;id\n#f03;Rate é;1\n#000a14ff;rib 2;300\n", COLORED},
      {"colour id name\n#ff0033 1 a\n000a14 300 b\n", "1=a#ff0033 300=b#000a14"},
      {"# name,colour,id\nRate é,#ff0033,1\nrib 2,#000a14,300\n", COLORED},
      {"#,colour,name\n1,#ff0033,Rate é\n300,#000a14,rib 2\n", COLORED},
      {"#ff0033,1,Rate é\n#000a14,300,rib 2\n", COLORED},
      {"# colours first\n#ff0033 1 Rate é\n300 #000a14 rib 2\n", COLORED},
      {"# id, name, r, g, b\n1 Rate é 255 0 51\n#2 gone 1 1 1\n300 rib 2 0 10 20 255\n", COLORED},
      {"name,id,colour\n#1 rib,1,#ff0033\n# gone,2,#000000\n", "1=#1 rib#ff0033"},
      {"1,Rate é,255,0,51\n300,rib 2,0,10,20\n", COLORED},
      {"label,name\n1,Rate é\n300,rib 2\n70000,too high\n1,Rate é\n", NAMED},
      {"id,name\n1E+00,Rate é\n3.00E+02,rib 2\n", NAMED},
      {"index,label,name\n0,1,Rate é\n1,300,rib 2\n", NAMED},
      {"id,label,name\n1,RA,Rate é\n300,2,rib 2\n", NAMED},
      {"1 Rate é 255 0 51 255 # of 1 2 3\n300 rib 2 0 10 20 0 #left\n", COLORED},
      {"1 rib #2 255 0 51\n2 255 0 51 1 1 1 \"#3\"\n", "1=rib #2#ff0033 2=#3#ff0033"},
      {"1 Rate é\n300 rib 2\n", NAMED},
      {"{\"labels\": {\"background\": 0, \"rib 2\": \"300\", \"both\": [1, 300],\n\"Rate é\": "
       "[1]}}",
       NAMED},
      {" {\"labels\": {\"0\": \"background\", \"1\": \"Rate é\", \"300\": \"rib 2\"}}", NAMED},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_test_message("table %zu", i);
    assert_reads_however_saved(cases[i][0], cases[i][1]);
  }
}

static void test_refusals(void) {
  const char *const cases[][2] = {
      {"Dear colleague,\n", "no label table"},
      {"0 background 0 0 0 0\n", "no label table"},
      {"1 a\n2 b\n1 c\n", "Label 1 is listed twice"},
      {"id,name\n1,a\nII,b\n", "Line 3 has “II”"},
      {"id;name\n1;a\n1.000;b\n", "Line 3 has “1.000”"},
      {"id,name\n#N/A,a\n2,b\n", "Line 2 has “#N/A”"},
      {"colour,id,name\n#ff0000,x,a\n", "Line 2 has “x”"},
      {"1 a 0.5 0.5 0.5 1\n", "Line 1 has a colour"},
      {"{\"labels\": {\"a\": true}}", "“a” has no number"},
      {"{\"name\": \"a\"}", "labels"},
      {"{\"labels\": ", "JSON"},
      {"1 \x81", "UTF-8"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = oz_fixture_write_bytes("a.txt", cases[i][0], strlen(cases[i][0]));
    GError *error = NULL;
    g_assert_null(oz_label_table_load(path, &error));
    oz_fixture_assert_error(error, path, cases[i][1]);
  }
}

static void test_saving(void) {
  const char given[] = "id,name,hex\n1,\"=a, \"\"é\"\"\",#ff0033\n300,rib 2,#000a14\n";
  const char *const cases[][3] = {
      {"a.label", "\n  300     0   10   20     1    1   1  \"rib 2\"\n",
       "1==a, 'é'#ff0033 300=rib 2#000a14"},
      {"a.CTBL", "\n300 rib_2 0 10 20 255\n", "1==a,_\"é\"#ff0033 300=rib_2#000a14"},
      {"a.csv", "\n1,\"'=a, \"\"é\"\"\",255,0,51,255\n", "1==a, \"é\"#ff0033 300=rib 2#000a14"},
      {"dataset.json", "\"background\" : 0,", "1==a, \"é\" 300=rib 2"},
  };
  g_autoptr(GPtrArray) table = oz_label_table_parse(given, strlen(given), NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autofree char *path = oz_test_scratch_file(cases[i][0]), *text = NULL;
    g_assert_true(oz_export_label_table(&(OzExport){.path = path}, table, NULL));
    g_assert_true(g_file_get_contents(path, &text, NULL, NULL));
    g_assert_nonnull(strstr(text, cases[i][1]));
    assert_reads(text, strlen(text), cases[i][2]);
  }
}

static void test_applying(void) {
  const char given[] = "2 kidney_left\n9 spleen\n";
  g_autoptr(GPtrArray) table = oz_label_table_parse(given, strlen(given), NULL);
  OzFixture fixture = oz_fixture_new(3, 1, 1);
  g_autoptr(OzMask) mask = oz_fixture_load_mask(&fixture);
  g_assert_cmpuint(oz_label_table_apply(table, mask), ==, 1);
  g_assert_cmpuint(mask->structures->len, ==, 2);
  g_assert_cmpstr(oz_mask_find_structure(mask, 2)->key, ==, "left_kidney");
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/label-tables/dialects", test_dialects);
  g_test_add_func("/label-tables/refusals", test_refusals);
  g_test_add_func("/label-tables/saving", test_saving);
  g_test_add_func("/label-tables/applying", test_applying);
  return g_test_run();
}
