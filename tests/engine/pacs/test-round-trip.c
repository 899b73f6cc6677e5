/* A user's whole job on the command line, against Orthanc. */
#include "engine/dicom/oz-dicom-file.h"
#include "engine/io/oz-io.h"
#include "engine/volume/oz-resample.h"
#include "tests/support/oz-orthanc.h"
#include "tests/support/oz-run.h"

/* It must succeed. Returns what it printed. */
G_GNUC_PRINTF(1, 2) static char *run(const char *format, ...) {
  va_list values;
  va_start(values, format);
  g_autofree char *arguments = g_strdup_vprintf(format, values);
  va_end(values);
  g_autoptr(OzOutcome) outcome = oz_run(arguments);
  if (outcome->status != 0)
    g_error("%s: %s", arguments, outcome->err);
  return g_strchomp(g_steal_pointer(&outcome->out));
}

static guint count_listed(const char *arguments, const char *member) {
  g_autoptr(JsonObject) object = oz_run_json(arguments);
  return json_array_get_length(json_object_get_array_member(object, member));
}

static void assert_same_labels(const char *path, const OzMask *expected, const OzImage *image) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzMask) read = oz_io_open_mask(path, image, NULL, NULL, &error);
  g_assert_no_error(error);
  g_autoptr(OzMask) mask = oz_resample_mask(read, &image->grid, NULL);
  const size_t size = oz_grid_count(&image->grid) * sizeof(guint16);
  g_assert_cmpmem(mask->labels[0], size, expected->labels[0], size);
}

/* The sequences' lengths can be written anew, but no value may change. */
static void assert_same_object(const char *folder, const char *name) {
  g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
  g_assert_true(oz_dicom_find_files(folder, 0, G_MAXUINT, paths, NULL, NULL));
  g_assert_cmpuint(paths->len, ==, 1);
  g_ptr_array_add(paths, oz_test_scratch_file(name));
  const OzDicomOptions options = {0};
  g_autoptr(OzDecoderPool) decoders = oz_decoder_pool_new(&options, NULL, NULL);
  g_autoptr(GPtrArray) files = oz_dicom_read_files(decoders, paths, 1, NULL);
  const OzDicomFile *stored = files->pdata[0], *sent = files->pdata[1];
  static const OzDicomTag tags[] = {OZ_TAG_INSTANCE_UID, OZ_TAG_PATIENT_NAME, OZ_TAG_CONTENT,
                                    OZ_TAG_EVIDENCE, OZ_TAG_DOCUMENT_LENGTH};
  for (size_t i = 0; i < G_N_ELEMENTS(tags); i++) {
    const OzDataset ours = oz_dataset_items(sent->dataset, tags[i]);
    const OzDataset theirs = oz_dataset_items(stored->dataset, tags[i]);
    g_assert_cmpmem(theirs.data, theirs.size, ours.data, ours.size);
  }
}

static void test_round_trip(void) {
  g_autoptr(OzOrthanc) orthanc = oz_orthanc_new();
  if (orthanc == NULL)
    return;
  static const OzOrthancSeries series[] = {
      {"Doe^Jane", "P-1", "19700101", "20240331", "A77", "CT", "Portal", "2.25.11", 3, 6},
      {"Doe^Jane", "P-1", "19700101", "20230228", "A12", "CT", "Earlier", "2.25.12", 1, 1}};
  oz_orthanc_start(orthanc, "", 0, 0);
  for (size_t i = 0; i < G_N_ELEMENTS(series); i++)
    oz_orthanc_add_series(orthanc, &series[i]);
  oz_run_assert_fails("pacs search --name doe", 1, "No server is set up");
  oz_run_assert_fails("pacs add main --host 127.0.0.1:4 --called-ae A", 2, "without a port");
  g_free(
      run("pacs add main --host 127.0.0.1 --port %d --called-ae ARCHIVE", orthanc->server->port));
  g_free(run("pacs test"));
  g_assert_cmpuint(count_listed("pacs search --name doe --date 2024 --json", "studies"), ==, 1);
  g_assert_cmpuint(count_listed("pacs priors 2.25.11 --json", "studies"), ==, 1);

  g_autofree char *scan = run("pacs retrieve 2.25.11 --series 3");
  g_autofree char *model =
      g_test_build_filename(G_TEST_DIST, "engine/models/fixtures/compact.safetensors", NULL);
  g_free(run("segment %s -m %s -o mask.nii.gz", scan, model));
  g_free(run("convert mask.nii.gz seg.dcm --image %s", scan));
  g_free(run("convert mask.nii.gz rt.dcm --image %s --format rtstruct", scan));
  g_free(run("report %s --mask seg.dcm --format sr -o sr.dcm", scan));
  g_free(run("report %s --mask seg.dcm -o pdf.dcm", scan));

  oz_run_assert_fails("pacs send seg.dcm mask.nii.gz --yes", 1, "not DICOM");
  g_autoptr(OzOutcome) unasked = oz_run("pacs send seg.dcm");
  g_assert_cmpint(unasked->status, ==, 1);
  g_assert_true(g_pattern_match_simple("*ARCHIVE at 127.0.0.1*Doe, Jane*P-1*SEG*", unasked->out));
  g_assert_cmpuint(count_listed("pacs series 2.25.11 --json", "series"), ==, 1);
  g_free(run("pacs send seg.dcm rt.dcm sr.dcm pdf.dcm --yes"));
  g_assert_cmpuint(count_listed("pacs series 2.25.11 --json", "series"), ==, 5);

  g_autofree char *study = run("pacs retrieve 2.25.11");
  g_autoptr(OzImage) image = oz_io_load_image(study, NULL, NULL);
  g_autoptr(OzMask) mask = oz_io_load_mask(oz_test_path("mask.nii.gz"), NULL, NULL);
  g_assert_false(oz_mask_frame_is_empty(mask, 0));
  const char *const sent[] = {"seg.dcm", "rt.dcm", "sr.dcm", "pdf.dcm"};
  for (int i = 0; i < 4; i++) {
    g_autofree char *folder = run("pacs retrieve 2.25.11 --series %d", 900 + i);
    assert_same_object(folder, sent[i]);
    if (i < 2)
      assert_same_labels(folder, mask, image);
  }
  g_free(run("pacs cache --clear"));
  g_assert_false(g_file_test(study, G_FILE_TEST_EXISTS));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/pacs/round-trip", test_round_trip);
  return g_test_run();
}
