/* The table of formats, and what must agree with it. */
#include "engine/io/oz-export.h"
#include "tests/engine/io/oz-fixture.h"

static char *read_data_file(const char *name) {
  char *text = NULL;
  g_assert_true(g_file_get_contents(g_test_get_filename(G_TEST_DIST, "..", "data", name, NULL),
                                    &text, NULL, NULL));
  return text;
}

static GHashTable *set_new(void) {
  return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

static char *join_sorted(GHashTable *set) {
  g_autoptr(GList) items = g_list_sort(g_hash_table_get_keys(set), (GCompareFunc)strcmp);
  GString *text = g_string_new(NULL);
  for (const GList *item = items; item != NULL; item = item->next)
    g_string_append_printf(text, "%s;", (char *)item->data);
  return g_string_free(text, FALSE);
}

/* The table's MIME types, each with a pattern if asked. */
static char *list_mime_types(OzFormatKind kinds, gboolean with_patterns) {
  g_autoptr(GHashTable) set = set_new();
  size_t count;
  const OzFormat *formats = oz_formats_get(&count);
  for (const OzFormat *format = formats; format < formats + count; format++)
    for (const OzSuffix *suffix = format->suffixes; suffix->text != NULL; suffix++)
      if (suffix->mime_type != NULL && (format->kind & kinds) != 0)
        g_hash_table_add(
            set, g_strconcat(suffix->mime_type, with_patterns ? " *" : NULL, suffix->text, NULL));
  /* The window also opens its own files, which hold no voxels and so are not in the table. */
  g_hash_table_add(
      set, g_strconcat("application/x-organza-review", with_patterns ? " *.organza" : NULL, NULL));
  g_hash_table_add(set, g_strconcat("application/x-organza-playlist",
                                    with_patterns ? " *.organza-playlist" : NULL, NULL));
  return join_sorted(set);
}

static void test_desktop_file(void) {
  g_autofree char *text = read_data_file("org.organza.Organza.desktop.in");
  g_autoptr(GKeyFile) keys = g_key_file_new();
  g_assert_true(g_key_file_load_from_data(keys, text, -1, 0, NULL));
  g_auto(GStrv) types = g_key_file_get_string_list(keys, "Desktop Entry", "MimeType", NULL, NULL);
  g_autoptr(GHashTable) set = set_new();
  for (char **type = types; *type != NULL; type++)
    g_hash_table_add(set, g_strdup(*type));
  g_autofree char *claimed = join_sorted(set), *expected = list_mime_types(OZ_FORMAT_ANY, FALSE);
  g_assert_cmpstr(claimed, ==, expected);
}

static void test_mime_package(void) {
  g_autofree char *text = read_data_file("org.organza.Organza.xml.in"), *type = NULL;
  g_autoptr(GRegex) regex = g_regex_new("<(mime-type type|glob pattern)=\"([^\"]+)\"", 0, 0, NULL);
  g_autoptr(GMatchInfo) match = NULL;
  g_autoptr(GHashTable) set = set_new();
  for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
       g_match_info_next(match, NULL)) {
    g_autofree char *element = g_match_info_fetch(match, 1), *value = g_match_info_fetch(match, 2);
    if (g_str_has_prefix(element, "glob")) {
      g_hash_table_add(set, g_strconcat(type, " ", value, NULL));
    } else {
      g_free(type);
      type = g_steal_pointer(&value);
    }
  }
  /* The shared database has DICOM already. */
  g_autofree char *defined = join_sorted(set),
                  *expected = list_mime_types(OZ_FORMAT_ANY & ~OZ_FORMAT_DICOM, TRUE);
  g_assert_cmpstr(defined, ==, expected);
}

static void test_names(void) {
  g_assert_cmpstr(oz_format_for_name("A.NII.GZ", OZ_SUFFIX_WRITTEN)->name, ==, "NIfTI");
  g_assert_cmpint(oz_format_kind_for_output("a.mha"), ==, OZ_FORMAT_NONE);
  g_assert_cmpint(oz_format_kind_for_output("a.tsv"), ==, OZ_FORMAT_NONE);
  g_assert_true(oz_format_is_label_table("a.tsv"));
  g_assert_true(oz_format_is_only_for_masks("a.seg.nrrd"));
  g_assert_false(oz_format_is_only_for_masks("a.nrrd"));
  const char *const stems[][2] = {{"liver.nii.gz", "liver"},
                                  {"a.b.HDR.gz", "a.b"},
                                  {"a.seg.nrrd", "a.seg"},
                                  {"a.img", NULL},
                                  {"a.mgz", NULL},
                                  {".nii", NULL},
                                  {"gz", NULL}};
  for (size_t i = 0; i < G_N_ELEMENTS(stems); i++) {
    g_autofree char *stem = oz_format_get_stem_in_folder(stems[i][0]);
    g_assert_cmpstr(stem, ==, stems[i][1]);
  }
  g_autofree char *several = oz_formats_describe_suffixes(OZ_FORMAT_VOLUME, OZ_SUFFIX_FOR_MASK);
  g_assert_cmpstr(several, ==, ".nii.gz, .nii or .seg.nrrd");
  g_autofree char *one = oz_formats_describe_suffixes(OZ_FORMAT_SURFACE, OZ_SUFFIX_WRITTEN);
  g_assert_cmpstr(one, ==, ".stl");
}

/* Nothing but its own file and its row knows of MGH. */
static void test_row_suffices(void) {
  /* Version 1, 2 × 1 × 1 voxels of bytes in one frame, and no position. */
  const guint8 bytes[286] = {[3] = 1, [7] = 2, [11] = 1, [15] = 1, [19] = 1, [284] = 5, [285] = 9};
  g_autoptr(GByteArray) zipped = oz_fixture_gzip(bytes, sizeof bytes);
  g_autofree char *path = oz_fixture_write_bytes("nameless", zipped->data, zipped->len);
  g_assert_cmpstr(oz_format_recognise(path, NULL)->name, ==, "MGH");
  g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
  g_assert_cmpfloat(oz_fixture_value(image, 1), ==, 9);
  g_autofree char *offered = oz_formats_list_suffixes(OZ_FORMAT_VOLUME, OZ_SUFFIX_READ);
  g_assert_nonnull(strstr(offered, "mgz mgh"));
  g_autofree char *damaged = oz_fixture_write_bytes("a.mgz", "nothing", strlen("nothing"));
  oz_fixture_assert_refused(damaged, "FreeSurfer");
}

/* Two frames, each with the labels 1 and 2 in other voxels. */
static OzMask *new_mask(void) {
  const OzGrid grid = oz_test_grid(4, 3, 2, 1, 1, 1);
  OzMask *mask = oz_mask_new(&grid, 2);
  for (guint16 label = 1; label <= 2; label++) {
    oz_mask_set_structure(mask, oz_structure_new(label));
    for (int frame = 0; frame < 2; frame++)
      oz_mask_ensure_frame(mask, frame, NULL)[4 * frame + label] = label;
  }
  return mask;
}

static void test_every_writer(void) {
  g_autoptr(OzMask) mask = new_mask();
  size_t count;
  const OzFormat *formats = oz_formats_get(&count);
  for (const OzFormat *format = formats; format < formats + count; format++) {
    for (const OzSuffix *suffix = format->suffixes; suffix->text != NULL; suffix++) {
      if ((suffix->uses & OZ_SUFFIX_WRITTEN) == 0 || format->kind == OZ_FORMAT_DICOM)
        continue;
      g_autofree char *name = g_strconcat("a", suffix->text, NULL),
                      *path = oz_test_scratch_file(name);
      g_assert_true(
          oz_export_masks(&(OzExport){.path = path, .answers = "frame=1"}, &mask, 1, NULL));
      g_assert_true(g_file_test(path, G_FILE_TEST_IS_REGULAR));
      g_assert_true(oz_format_recognise(path, NULL) ==
                    (format->kind == OZ_FORMAT_VOLUME ? format : NULL));
    }
  }
}

static void test_export_leaves_the_mask(void) {
  g_autoptr(OzMask) mask = new_mask(), original = new_mask();
  g_autofree char *path = oz_test_scratch_file("a.nii");
  const OzExport export = {.path = path, .label = 2, .answers = "frame=1"};
  g_assert_true(oz_export_masks(&export, &mask, 1, NULL));
  g_autoptr(OzMask) written = oz_io_load_mask(path, NULL, NULL);
  const guint16 expected[4 * 3 * 2] = {[6] = 2};
  g_assert_cmpint(written->n_frames, ==, 1);
  g_assert_cmpuint(written->structures->len, ==, 1);
  g_assert_cmpmem(written->labels[0], sizeof expected, expected, sizeof expected);
  g_assert_cmpint(mask->n_frames, ==, 2);
  g_assert_cmpuint(mask->structures->len, ==, 2);
  for (int frame = 0; frame < 2; frame++)
    g_assert_cmpmem(mask->labels[frame], sizeof expected, original->labels[frame], sizeof expected);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/formats/desktop-file", test_desktop_file);
  g_test_add_func("/formats/mime-package", test_mime_package);
  g_test_add_func("/formats/names", test_names);
  g_test_add_func("/formats/row-suffices", test_row_suffices);
  g_test_add_func("/formats/every-writer", test_every_writer);
  g_test_add_func("/formats/export-leaves-the-mask", test_export_leaves_the_mask);
  return g_test_run();
}
