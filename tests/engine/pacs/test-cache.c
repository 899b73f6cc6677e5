/* What the cache keeps and evicts, and the stored settings. No server is needed. */
#include <glib/gstdio.h>

#include "engine/edit/oz-document.h"
#include "engine/pacs/oz-pacs-cache.h"
#include "engine/pacs/oz-pacs-settings.h"
#include "tests/support/oz-test.h"

#define STUDY_BYTES 1000
#define FILE_NAME "0123456789abcdef0123456789abcdef.dcm"

static void write_file(const char *folder, const char *name, const char *text) {
  g_autofree char *path = g_build_filename(folder, name, NULL);
  g_mkdir_with_parents(folder, 0700);
  g_assert_true(g_file_set_contents(path, text, -1, NULL));
}

static void set_last_use(const char *series, guint64 seconds) {
  g_autofree char *folder = g_path_get_dirname(series);
  g_autoptr(GFile) study = g_file_new_for_path(folder);
  g_assert_true(
      g_file_set_attribute_uint64(study, G_FILE_ATTRIBUTE_TIME_MODIFIED, seconds, 0, NULL, NULL));
}

/* Returns the folder of its one series. */
static char *add_study(const char *key) {
  g_autoptr(OzPacsHold) study = oz_pacs_cache_hold_study(key, NULL);
  g_autoptr(OzPacsHold) transfer = oz_pacs_cache_make_transfer_folder(NULL);
  g_autofree char *bytes = g_strnfill(STUDY_BYTES, 'x');
  write_file(oz_pacs_hold_get_folder(transfer), FILE_NAME, bytes);
  char *series = oz_pacs_cache_get_series_folder(study, "../../series");
  g_assert_true(oz_pacs_cache_install_series(transfer, series, NULL));
  return series;
}

static guint count_after_trim(guint64 limit) {
  OzPacsCacheUsage usage;
  g_assert_true(oz_pacs_cache_trim(limit, &usage, NULL));
  g_assert_cmpuint(usage.bytes, ==, (guint64)usage.n_studies * STUDY_BYTES);
  return usage.n_studies;
}

static void test_eviction(void) {
  g_autofree char *first = add_study("a"), *second = add_study("../b"), *third = add_study("/c");
  g_autofree char *root = oz_pacs_cache_get_folder();
  GStatBuf status;
  g_assert_cmpint(g_stat(root, &status), ==, 0);
  g_assert_cmpint(status.st_mode & 0777, ==, 0700);
  g_assert_true(g_regex_match_simple("^/study-\\w+/series-\\w+$", second + strlen(root), 0, 0));

  set_last_use(first, 100);
  set_last_use(second, 200);
  set_last_use(third, 300);
  oz_pacs_hold_release(oz_pacs_cache_hold(first));
  g_assert_cmpuint(count_after_trim(3000), ==, 3);
  g_assert_cmpuint(count_after_trim(2999), ==, 2);
  g_assert_false(g_file_test(second, G_FILE_TEST_EXISTS));
  g_assert_true(oz_pacs_cache_has_series(first, 1));
  g_assert_false(oz_pacs_cache_has_series(first, 2));
  write_file(first, FILE_NAME, "cut short");
  g_assert_false(oz_pacs_cache_has_series(first, 1));

  g_autofree char *left = g_build_filename(root, "transfer-0123456789abcdef", NULL);
  write_file(left, FILE_NAME, "by a crash");
  g_assert_cmpuint(count_after_trim(0), ==, 0);
  g_assert_false(g_file_test(left, G_FILE_TEST_EXISTS));
}

static void test_needed(void) {
  g_autofree char *series = add_study("a");
  OzPacsHold *hold = oz_pacs_cache_hold(series);
  g_assert_cmpuint(count_after_trim(0), ==, 1);
  oz_pacs_hold_release(hold);

  const char *review = oz_test_path("case.review");
  g_assert_true(g_file_set_contents(review, "", 0, NULL));
  g_assert_true(oz_pacs_cache_keep(series, review, NULL));
  g_assert_true(oz_pacs_cache_keep(review, review, NULL));
  g_assert_cmpuint(count_after_trim(0), ==, 1);
  g_unlink(review);

  /* A mask that the user saved there also outlasts retrieving the series again. */
  write_file(series, "mask.nii.gz", "work");
  g_free(add_study("a"));
  g_assert_true(oz_pacs_cache_has_series(series, 1));
  g_assert_cmpuint(count_after_trim(0), ==, 1);
  g_autofree char *mask = g_build_filename(series, "mask.nii.gz", NULL);
  g_assert_cmpint(g_unlink(mask), ==, 0);
  g_assert_cmpuint(count_after_trim(0), ==, 0);
}

static void test_unsaved_work(void) {
  g_autofree char *series = add_study("a"), *journals = oz_journal_get_folder();
  const OzGrid grid = oz_test_grid(4, 4, 4, 1, 1, 1);
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(&grid)));
  oz_image_finish(image);
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  oz_mask_ensure_frame(mask, 0, NULL)[0] = 1;
  oz_mask_set_structure(mask, oz_structure_new(1));
  g_autoptr(OzMaskLayer) layer = oz_mask_layer_new(image, mask, OZ_ROLE_MASK, NULL);
  OzDocument *document = oz_document_new(oz_case_new(image, series), oz_journal_file_new(journals));
  oz_document_add_layer(document, layer);
  g_autofree char *suggested = oz_case_suggest_mask_path(oz_document_get_case(document));
  g_assert_null(strstr(suggested, "/pacs/study-"));
  g_assert_cmpuint(count_after_trim(0), ==, 1);

  /* As after a crash. */
  oz_document_free(document);
  g_assert_cmpuint(count_after_trim(0), ==, 1);
  g_autoptr(GPtrArray) orphans = oz_journal_file_find_orphans(journals);
  oz_journal_file_remove(orphans->pdata[0]);
  g_assert_cmpuint(count_after_trim(0), ==, 0);
}

static const char settings_version_1[] = "[Organza]\nversion=1\ncache-limit=5000000000\n"
                                         "[Server 1]\nname=Röntgen [2]\nhost=pacs.invalid\n"
                                         "called-ae=THEIR AE\ncalling-ae=OURS\ntrust=/ca.pem\n"
                                         "certificate=/own.pem\nkey=/own.key\n"
                                         "move-host=node.invalid\nport=2762\ntimeout=45\n"
                                         "move-port=4006\nretrieve=move\ntls=true\n";

static void test_settings(void) {
  g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "organza", NULL);
  write_file(folder, "pacs.ini", settings_version_1);
  for (int pass = 0; pass < 2; pass++) {
    g_autoptr(OzPacsSettings) settings = oz_pacs_settings_load(NULL);
    g_assert_cmpuint(settings->cache_limit, ==, 5000000000);
    const OzPacsServer *server = oz_pacs_settings_find(settings, "Röntgen [2]");
    g_autofree char *all = g_strdup_printf(
        "%s|%s|%s|%s|%s|%s|%s|%d|%d|%d|%s|%d", server->host, server->called, server->calling,
        server->trusted, server->certificate, server->key, server->move_host, server->port,
        server->timeout, server->move_port, oz_pacs_methods[server->method], server->uses_tls);
    g_assert_cmpstr(
        all, ==,
        "pacs.invalid|THEIR AE|OURS|/ca.pem|/own.pem|/own.key|node.invalid|2762|45|4006|"
        "move|1");
    g_assert_false(oz_pacs_settings_put(settings, server, NULL, NULL));
    g_assert_true(oz_pacs_settings_save(settings, NULL));
  }
  const char *const changes[][2] = {{"version=1", "version=2"},
                                    {"tls=true", "tls=yes"},
                                    {"port=2762", "port=0"},
                                    {"OURS", "MORE THAN SIXTEEN"}};
  for (size_t i = 0; i < G_N_ELEMENTS(changes); i++) {
    g_autoptr(GString) text = g_string_new(settings_version_1);
    g_string_replace(text, changes[i][0], changes[i][1], 1);
    write_file(folder, "pacs.ini", text->str);
    g_autoptr(GError) error = NULL;
    g_assert_null(oz_pacs_settings_load(&error));
    g_assert_nonnull(strstr(error->message, "pacs.ini"));
  }
}

static void test_versions(void) {
  g_autofree char *root = oz_pacs_cache_get_folder();
  g_autofree char *series =
      g_build_filename(root, "study-ca978112ca1bbdca", "series-0123456789abcdef", NULL);
  write_file(series, FILE_NAME, "four");
  write_file(series, ".whole", "1 4\n");
  write_file(root, "version", "2\n");
  g_assert_false(oz_pacs_cache_trim(0, NULL, NULL));
  write_file(root, "version", "1\n");
  OzPacsHold *study = oz_pacs_cache_hold_study("a", NULL);
  g_assert_true(g_str_has_prefix(series, oz_pacs_hold_get_folder(study)));
  g_assert_true(oz_pacs_cache_has_series(series, 1));
  oz_pacs_hold_release(study);
  g_assert_cmpuint(count_after_trim(0), ==, 0);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/pacs/eviction", test_eviction);
  g_test_add_func("/pacs/needed", test_needed);
  g_test_add_func("/pacs/unsaved-work", test_unsaved_work);
  g_test_add_func("/pacs/settings", test_settings);
  g_test_add_func("/pacs/versions", test_versions);
  return g_test_run();
}
