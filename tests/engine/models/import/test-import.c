/* Importing, against the masks that TotalSegmentator and nnU-Net made from the same folders. */
#include <glib/gstdio.h>
#include <zip.h>

#include "engine/base/oz-error.h"
#include "engine/base/oz-json.h"
#include "engine/io/oz-io.h"
#include "engine/models/import/oz-pickle.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-model-install.h"
#include "engine/segment/oz-segmenter.h"
#include "engine/segment/oz-structure-choice.h"
#include "tests/support/oz-run.h"

/* The share of voxels that may differ. It is met only by rounding as nnU-Net does, since that
 * decides the many near ties of random weights, above all along the edges of these small scans. */
#define TOLERANCE 0.0002
#define RESULTS "home/nnunet/results/"
#define RIBS RESULTS "Dataset295_TotalSegmentator_part5_ribs_1559subj"

static const OzZipLimits ample = {1000, 1 << 24, 1 << 28};

static const char *fixture(const char *name) {
  return g_test_get_filename(G_TEST_DIST, "engine/models/import/fixtures", name, NULL);
}

static void unpack(const char *name, const char *folder) {
  g_autoptr(OzZip) zip = oz_zip_open(fixture(name), ample, NULL);
  for (guint i = 0; i < oz_zip_count_entries(zip); i++) {
    g_autofree char *path = g_build_filename(oz_test_path(folder), oz_zip_get_name(zip, i), NULL);
    g_autofree char *above = g_path_get_dirname(path);
    g_autoptr(GBytes) bytes = oz_zip_read(zip, i, NULL, NULL);
    g_assert_cmpint(g_mkdir_with_parents(above, 0700), ==, 0);
    g_assert_true(g_file_set_contents_full(path, g_bytes_get_data(bytes, NULL),
                                           (gssize)g_bytes_get_size(bytes),
                                           G_FILE_SET_CONTENTS_NONE, 0600, NULL));
  }
}

static void copy_here(const char *from, const char *name) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(from, FALSE, NULL);
  oz_run_write(name, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

static char *list_ids(const char *path) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImport) import = oz_import_open(path, &error);
  g_assert_no_error(error);
  GString *ids = g_string_new(NULL);
  for (guint i = 0; i < import->models->len; i++)
    g_string_append_printf(ids, "%s%s", i > 0 ? " " : "",
                           ((OzImportable *)import->models->pdata[i])->id);
  return g_string_free(ids, FALSE);
}

static void assert_ids(const char *path, const char *expected) {
  g_autofree char *ids = list_ids(path);
  g_assert_cmpstr(ids, ==, expected);
  g_assert_cmpint(oz_model_install_recognise(path), ==, OZ_MODEL_FILE_KIND_CHECKPOINT);
}

static OzModel *import_model(const char *path, const char *id) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzImport) import = oz_import_open(path, &error);
  OzModel *model = NULL;
  for (guint i = 0; import != NULL && i < import->models->len; i++)
    if (g_str_equal(((OzImportable *)import->models->pdata[i])->id, id))
      model = oz_model_install_imported(import, import->models->pdata[i], &(OzImportOptions){0},
                                        &(OzAddOptions){.id = id}, NULL, &error);
  g_assert_no_error(error);
  g_assert_nonnull(model);
  return model;
}

static OzMask *segment(OzSegmentRequest request) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  request.options.force = TRUE;
  if (request.options.device == OZ_DEVICE_AUTO)
    request.options.device = OZ_DEVICE_CPU;
  OzMask *mask = oz_segmenter_run(segmenter, &request, NULL, NULL, &error);
  g_assert_no_error(error);
  return mask;
}

/* Among the voxels that either labels. `expected` is read as an image, as it can look like one. */
static double share_differing(const OzMask *mask, const char *expected) {
  g_autoptr(OzImage) image = oz_io_load_image(fixture(expected), NULL, NULL);
  g_assert_true(image->voxels.type == OZ_UINT8 && oz_grid_equal(&image->grid, &mask->grid));
  const guint8 *theirs = image->voxels.data;
  double differing = 0, labelled = 0;
  for (size_t i = 0; i < oz_grid_count(&mask->grid); i++) {
    differing += mask->labels[0][i] != theirs[i];
    labelled += mask->labels[0][i] != 0 || theirs[i] != 0;
  }
  g_test_message("%s: %g of %g differ", expected, differing, labelled);
  g_assert_cmpfloat(labelled, >, 100);
  return differing / labelled;
}

/* TotalSegmentator */

static void test_task(gconstpointer id) {
  g_autoptr(OzModel) model = import_model(fixture("totalsegmentator.zip"), id);
  g_autoptr(OzImage) image =
      oz_io_load_image(fixture(strstr(id, "mr") != NULL ? "mr.nii.gz" : "ct.nii.gz"), NULL, NULL);
  g_autoptr(OzMask) mask = segment((OzSegmentRequest){.model = model, .channels = {image}});
  g_autofree char *expected = g_strconcat(id, ".nii.gz", NULL);
  g_assert_cmpfloat(share_differing(mask, expected), <=, TOLERANCE);

  const int order = 29;
  g_autoptr(OzImage) turned = oz_test_reorder_image(image, order);
  g_autoptr(OzMask) again = segment((OzSegmentRequest){.model = model, .channels = {turned}});
  g_autoptr(OzMask) same = oz_test_reorder_mask(mask, order);
  const size_t size = oz_grid_count(&mask->grid) * sizeof(guint16);
  g_assert_cmpmem(again->labels[0], size, same->labels[0], size);
}

static void test_names(gconstpointer id) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(fixture("names.json"), FALSE, NULL);
  g_autoptr(JsonObject) all =
      oz_json_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), NULL);
  JsonArray *names = json_object_get_array_member(all, id);
  g_autoptr(OzModel) model = import_model(fixture("totalsegmentator.zip"), id);
  const GPtrArray *structures = oz_model_get_structures(model);
  g_assert_cmpuint(structures->len, ==, json_array_get_length(names));
  for (guint i = 0; i < structures->len; i++) {
    const OzStructure *structure = structures->pdata[i];
    const OzTerm *term = oz_term_find(json_array_get_string_element(names, i));
    g_assert_cmpuint(structure->number, ==, i + 1);
    g_assert_cmpstr(structure->key, ==, term->key);
    g_assert_cmpuint(structure->color, ==, term->color);
  }
}

static void test_choice(void) {
  g_autoptr(OzModel) model = import_model(fixture("totalsegmentator.zip"), "total");
  const struct {
    const char *text;
    guint count, first;
  } cases[] = {{"liver", 1, 5},        {" kidney_left, 7,Left kidney", 2, 3},
               {"kidney", 2, 2},       {"lung", 5, 10},
               {"ribs", 24, 92},       {"vertebrae", 26, 25},
               {"muscles", 10, 80},    {"rib_right_10", 1, 113},
               {"vertebrae_L1", 1, 31}};
  for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
    g_autoptr(GArray) labels = oz_structure_choice_parse(model, cases[i].text, NULL);
    g_assert_cmpuint(labels->len, ==, cases[i].count);
    g_assert_cmpuint(g_array_index(labels, guint16, 0), ==, cases[i].first);
  }
  for (const char **text = (const char *[]){"", "liver,", "118", "myocardium", NULL}; *text; text++)
    g_assert_null(oz_structure_choice_parse(model, *text, NULL));
}

static void test_chosen_structures(void) {
  g_autoptr(OzModel) model = import_model(fixture("totalsegmentator.zip"), "total");
  g_autoptr(OzImage) image = oz_io_load_image(fixture("ct.nii.gz"), NULL, NULL);
  g_autoptr(OzImage) expected = oz_io_load_image(fixture("chosen.nii.gz"), NULL, NULL);
  g_autoptr(GArray) labels = g_array_new(FALSE, FALSE, sizeof(guint16));
  g_array_append_vals(labels, &(guint16){(guint16)expected->max}, 1);
  g_autoptr(OzMask) mask =
      segment((OzSegmentRequest){.model = model, .channels = {image}, .labels = labels});
  g_assert_cmpuint(mask->structures->len, ==, 1);
  g_assert_cmpfloat(share_differing(mask, "chosen.nii.gz"), <=, TOLERANCE);
}

/* The CPU's back end stands in for a GPU's. */
static void test_task_in_the_helper(void) {
  g_setenv("ORGANZA_GPU_BACKEND",
           g_test_get_filename(G_TEST_BUILT, "engine/nn/cpu/liborganza-cpu.so", NULL), TRUE);
  g_autoptr(OzModel) model = import_model(fixture("totalsegmentator.zip"), "total_mr");
  g_autoptr(OzImage) image = oz_io_load_image(fixture("mr.nii.gz"), NULL, NULL);
  g_autoptr(OzMask) mask = segment(
      (OzSegmentRequest){.model = model, .channels = {image}, .options.device = OZ_DEVICE_CUDA});
  g_assert_cmpfloat(share_differing(mask, "total_mr.nii.gz"), <=, TOLERANCE);
}

static void test_task_on_gpu(gconstpointer module) {
  g_setenv("ORGANZA_GPU_BACKEND", g_test_get_filename(G_TEST_BUILT, module, NULL), TRUE);
  g_autoptr(OzSegmenter) segmenter = oz_segmenter_get();
  g_autoptr(GArray) devices = oz_segmenter_list_gpus(segmenter, NULL, NULL);
  if (devices == NULL) {
    oz_test_skip_without_gpu("This back end was not built, or has no GPU");
    return;
  }
  g_autoptr(OzModel) model = import_model(fixture("totalsegmentator.zip"), "total_mr");
  g_autoptr(OzImage) image = oz_io_load_image(fixture("mr.nii.gz"), NULL, NULL);
  g_autoptr(OzMask) mask = segment(
      (OzSegmentRequest){.model = model, .channels = {image}, .options.device = OZ_DEVICE_CUDA});
  g_assert_cmpfloat(share_differing(mask, "total_mr.nii.gz"), <=, 0.01);
}

static void test_home_folder(void) {
  unpack("totalsegmentator.zip", "home");
  const char *const all = "total total_fast total_mr";
  assert_ids(oz_test_path("home"), all);
  assert_ids(oz_test_path("home/nnunet"), all);
  assert_ids(oz_test_path(RESULTS), all);
  assert_ids(oz_test_path(RIBS), "total_ribs");
  g_autoptr(OzModel) ribs = import_model(oz_test_path(RIBS), "total_ribs");
  g_assert_cmpstr(((OzStructure *)ribs->structures->pdata[0])->key, ==, "left_rib_1");
  g_assert_cmpuint(((OzStructure *)ribs->structures->pdata[0])->number, ==, 92);

  for (int again = 0; again < 2; again++) {
    g_autoptr(JsonObject) json = oz_run_json("import home --json");
    g_assert_cmpuint(json_array_get_length(json_object_get_array_member(json, "models")), ==, 3);
  }
  g_assert_true(g_file_test(oz_test_path("organza/models/total.safetensors"), G_FILE_TEST_EXISTS));
  oz_run_assert_fails("import home --only total --half", 1, "--overwrite");
  oz_run_assert_fails("import home --only total --id abdomen-ct --overwrite", 1, "--id");
  oz_run_assert_fails("import home --only total --step 0.5", 1, "leave out --step");
  oz_run_assert_fails("import home -o all.safetensors", 1, "--only total_fast");

  g_assert_cmpint(g_rename(oz_test_path(RIBS), oz_test_path(RESULTS "Dataset117_lung")), ==, 0);
  g_autoptr(OzImport) import = oz_import_open(oz_test_path("home"), NULL);
  g_assert_cmpuint(import->models->len, ==, 2);
  g_assert_nonnull(strstr(import->warnings->pdata[0], "Dataset295"));
  g_assert_nonnull(strstr(import->warnings->pdata[1], "Dataset117_lung"));
}

/* nnU-Net */

static void copy_channels(void) {
  const char *folder = "engine/segment/patches/fixtures";
  copy_here(g_test_get_filename(G_TEST_DIST, folder, "two-channels.nii.gz", NULL), "t2.nii.gz");
  copy_here(g_test_get_filename(G_TEST_DIST, folder, "two-channels-second.nii.gz", NULL),
            "ct.nii.gz");
  copy_here(fixture("exported.zip"), "model.zip");
}

static void test_exported(void) {
  copy_channels();
  oz_run_assert_fails("import model.zip", 1, "--training-images");
  json_object_unref(oz_run_json("import model.zip --training-images t2.nii.gz --json"));
  g_autoptr(OzModel) model = oz_model_load_file(
      oz_test_path("organza/models/Dataset900_Synthetic-3d_fullres.safetensors"), NULL);
  g_assert_cmpstr(oz_model_get_channel_name(model, 1), ==, "CT");
  g_autoptr(OzImage) t2 = oz_io_load_image(oz_test_path("t2.nii.gz"), NULL, NULL);
  g_autoptr(OzImage) ct = oz_io_load_image(oz_test_path("ct.nii.gz"), NULL, NULL);
  g_autoptr(OzMask) mask = segment((OzSegmentRequest){.model = model, .channels = {t2, ct}});
  g_assert_cmpfloat(share_differing(mask, "exported.nii.gz"), <=, TOLERANCE);
}

static double segment_channels(const char *scans) {
  g_autofree char *command = g_strdup_printf("segment %s -m two -o mask.nii.gz --force", scans);
  g_autoptr(OzOutcome) run = oz_run(command);
  g_assert_cmpint(run->status, ==, 0);
  g_autoptr(OzMask) mask = oz_io_load_mask(oz_test_path("mask.nii.gz"), NULL, NULL);
  return share_differing(mask, "exported.nii.gz");
}

static void test_channels_on_the_command_line(void) {
  copy_channels();
  json_object_unref(oz_run_json("import model.zip --orientation RAS --id two --json"));
  g_assert_cmpfloat(segment_channels("t2.nii.gz ct.nii.gz"), <=, TOLERANCE);
  g_assert_cmpfloat(segment_channels("ct.nii.gz t2.nii.gz"), >, 0.1);
  oz_run_assert_fails("segment t2.nii.gz -m two -o a.nii", 1, "2 input channels (T2, CT)");
  oz_run_assert_fails("segment t2.nii.gz ct.nii.gz -m abdomen-ct -o a.nii", 1, "one scan");
  oz_run_assert_fails("segment t2.nii.gz ct.nii.gz -m two -o ct.nii.gz --overwrite", 1,
                      "ct.nii.gz");

  copy_here(oz_test_path("t2.nii.gz"), "case_0000.nii.gz");
  oz_run_assert_fails("segment case_0000.nii.gz -m two -o a.nii", 1, "case_0001.nii.gz");
  g_autoptr(OzImage) ct = oz_io_load_image(oz_test_path("ct.nii.gz"), NULL, NULL);
  g_autoptr(OzImage) turned = oz_test_reorder_image(ct, 17);
  g_assert_true(oz_io_save_image(turned, oz_test_path("case_0001.nii.gz"), NULL, NULL));
  g_assert_cmpfloat(segment_channels("case_0000.nii.gz"), <=, TOLERANCE);

  turned->grid.affine[0][3] += 500;
  g_assert_true(oz_io_save_image(turned, oz_test_path("case_0001.nii.gz"), NULL, NULL));
  oz_run_assert_fails("segment case_0000.nii.gz -m two -o a.nii", 1, "elsewhere in the patient");
}

static double evaluate_channels(void) {
  g_autoptr(OzOutcome) run = oz_run("evaluate --images imagesTs -m two -o results --force");
  g_assert_cmpint(run->status, ==, 0);
  g_autoptr(OzMask) mask = oz_io_load_mask(oz_test_path("results/case_7.nii.gz"), NULL, NULL);
  return share_differing(mask, "exported.nii.gz");
}

static void test_channels_in_a_cohort(void) {
  copy_channels();
  json_object_unref(oz_run_json("import model.zip --orientation RAS --id two --json"));
  g_assert_cmpint(g_mkdir(oz_test_path("imagesTs"), 0700), ==, 0);
  copy_here(oz_test_path("t2.nii.gz"), "imagesTs/case_7_0000.nii.gz");
  g_autoptr(OzOutcome) lacking = oz_run("evaluate --images imagesTs -m two -o results --force");
  g_assert_cmpint(lacking->status, ==, 1);
  g_assert_nonnull(strstr(lacking->err, "case_7_0001.nii.gz"));
  copy_here(oz_test_path("t2.nii.gz"), "imagesTs/case_7_0001.nii.gz");
  g_assert_cmpfloat(evaluate_channels(), >, 0.1);
  /* A mask is out of date when any of its channels has changed. */
  copy_here(oz_test_path("ct.nii.gz"), "imagesTs/case_7_0001.nii.gz");
  g_assert_cmpfloat(evaluate_channels(), <=, TOLERANCE);
}

static void test_ways_into_a_folder(void) {
  unpack("exported.zip", "results");
  const char *const ways[] = {"", "/plans.json", "/fold_1", "/fold_1/checkpoint_final.pth"};
  for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
    g_autofree char *path = g_strconcat(oz_test_path("results/Dataset900_Synthetic"),
                                        "/nnUNetTrainer__nnUNetPlans__3d_fullres", ways[i], NULL);
    assert_ids(path, "Dataset900_Synthetic-3d_fullres");
    g_autoptr(OzNnunetResults) results = oz_nnunet_results_open(path, NULL);
    const OzTrainedFolder *folder = oz_nnunet_results_get_folders(results)->pdata[0];
    g_assert_cmpuint(folder->checkpoints->len, ==, i < 2 ? 2 : 1);
  }
  g_assert_cmpint(g_rename(oz_test_path("results/Dataset900_Synthetic"),
                           oz_test_path("results/Dataset901_Other")),
                  ==, 0);
  unpack("exported.zip", "results");
  oz_run_assert_fails("import results --orientation RAS", 1, "--only Dataset901_Other-3d_fullres");
  json_object_unref(oz_run_json("import results --only Dataset901_Other --orientation ras --json"));
}

/* Copies the exported model under other names. */
static void repack(const char *name, const char *prefix) {
  g_autoptr(OzZip) source = oz_zip_open(fixture("exported.zip"), ample, NULL);
  g_autoptr(GPtrArray) held = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
  zip_t *zip = zip_open(oz_test_path(name), ZIP_CREATE, NULL);
  for (guint i = 0; i < oz_zip_count_entries(source); i++) {
    g_autofree char *entry = g_strconcat(prefix, strchr(oz_zip_get_name(source, i), '/'), NULL);
    GBytes *bytes = oz_zip_read(source, i, NULL, NULL);
    g_ptr_array_add(held, bytes);
    zip_file_add(zip, entry,
                 zip_source_buffer(zip, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), 0),
                 0);
  }
  g_assert_cmpint(zip_close(zip), ==, 0);
}

static void test_names_in_a_zip(void) {
  repack("odd.zip", "../../Dataset7 <é>\\Dataset..");
  assert_ids(oz_test_path("odd.zip"), "Dataset..-3d_fullres");
  repack("odder.zip", "/Dataset7 <é>*");
  assert_ids(oz_test_path("odder.zip"), "Dataset7__e__-3d_fullres");
}

static void test_zip_limits(void) {
  const OzZipLimits limits[] = {{2, 1 << 24, 1 << 28}, {1000, 100, 1 << 28}, {1000, 1 << 24, 9000}};
  for (size_t i = 0; i < G_N_ELEMENTS(limits); i++) {
    g_autoptr(GError) error = NULL;
    g_assert_null(oz_zip_open(fixture("exported.zip"), limits[i], &error));
    g_assert_error(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
  }
  copy_here(fixture("exported.zip"), "model.zip");
  g_autoptr(GBytes) bytes = oz_run_read("model.zip");
  oz_run_write("short.zip", g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes) / 2);
  oz_run_assert_fails("import short.zip", 1, "damaged or incomplete");
  oz_run_patch("model.zip", "spoilt.zip", 1000, "spoilt", 6);
  oz_run_assert_fails("import spoilt.zip --orientation RAS -o a.safetensors", 1, "damaged");
  oz_run_assert_files("model.zip short.zip spoilt.zip");
}

static void test_pickle_limit(void) {
  const size_t size = OZ_PICKLE_MAX_VALUES + 2;
  g_autoptr(GBytes) bytes = g_bytes_new_take(g_strnfill(size, '('), size);
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_pickle_parse(bytes, &error));
  g_assert_error(error, OZ_ERROR, OZ_ERROR_UNSUPPORTED);
}

/* nnInteractive */

static void test_interactive(void) {
  unpack("interactive.zip", "downloads");
  assert_ids(oz_test_path("downloads/nnInteractive_v1.0"), "nnInteractive");
  g_autoptr(OzModel) model = import_model(oz_test_path("downloads"), "nnInteractive");
  g_assert_cmpint(oz_model_count_channels(model), ==, 8);
  g_assert_nonnull(strstr(oz_model_get_card(model)->terms, "non-commercial"));
  g_assert_null(oz_model_load("nnInteractive", NULL));
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_data_func("/import/task/total", "total", test_task);
  g_test_add_data_func("/import/task/total-fast", "total_fast", test_task);
  g_test_add_data_func("/import/task/total-mr", "total_mr", test_task);
  g_test_add_data_func("/import/names/total", "total", test_names);
  g_test_add_data_func("/import/names/total-mr", "total_mr", test_names);
  g_test_add_func("/import/choice", test_choice);
  g_test_add_func("/import/chosen-structures", test_chosen_structures);
  g_test_add_func("/import/task-in-the-helper", test_task_in_the_helper);
  g_test_add_func("/import/home-folder", test_home_folder);
  g_test_add_func("/import/exported", test_exported);
  g_test_add_func("/import/channels-on-the-command-line", test_channels_on_the_command_line);
  g_test_add_func("/import/channels-in-a-cohort", test_channels_in_a_cohort);
  g_test_add_func("/import/ways-into-a-folder", test_ways_into_a_folder);
  g_test_add_func("/import/names-in-a-zip", test_names_in_a_zip);
  g_test_add_func("/import/zip-limits", test_zip_limits);
  g_test_add_func("/import/pickle-limit", test_pickle_limit);
  g_test_add_func("/import/interactive", test_interactive);
  g_test_add_data_func("/simulated/task", "tests/engine/nn/cuda/libsimulated.so", test_task_on_gpu);
  g_test_add_data_func("/cuda/task", "engine/nn/cuda/liborganza-cuda.so", test_task_on_gpu);
  return g_test_run();
}
