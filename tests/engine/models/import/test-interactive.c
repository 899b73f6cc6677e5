/* nnInteractive's models, against the masks that it made from the same folder and prompts. */
#include <zip.h>

#include "engine/base/oz-json.h"
#include "engine/io/oz-io.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/prompt/oz-prompter.h"
#include "tests/support/oz-run.h"

#define LEAST_DICE 0.995
#define FOLDER "nnInteractive_v1.0/"

/* In the first of the scan's bright shapes. */
static const double centre[3] = {16, 14, 20};

static const char *fixture(const char *name) {
  return g_test_get_filename(G_TEST_DIST, "engine/models/import/fixtures", name, NULL);
}

static void copy_here(const char *from, const char *name) {
  g_autoptr(GMappedFile) file = g_mapped_file_new(fixture(from), FALSE, NULL);
  oz_run_write(name, g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
}

/* The text, unless it is NULL, becomes the file of that name in the model's folder. */
static void write_folder(const char *name, const char *text) {
  copy_here("interactive.zip", "folder.zip");
  if (text == NULL)
    return;
  zip_t *zip = zip_open(oz_test_path("folder.zip"), 0, NULL);
  zip_file_add(zip, name, zip_source_buffer(zip, text, strlen(text), 0), ZIP_FL_OVERWRITE);
  g_assert_cmpint(zip_close(zip), ==, 0);
}

static OzModel *import_with(const char *name, const char *text) {
  write_folder(name, text);
  json_object_unref(oz_run_json("import folder.zip -o model.safetensors --overwrite --json"));
  g_autoptr(GError) error = NULL;
  OzModel *model = oz_model_load_promptable(oz_test_path("model.safetensors"), &error);
  g_assert_no_error(error);
  return model;
}

static double compare(const char *mask, const char *truth) {
  g_autofree char *arguments = g_strdup_printf("compare %s %s --json", mask, truth);
  g_autoptr(JsonObject) scores = oz_run_json(arguments);
  return json_object_get_double_member(scores, "mean_dice");
}

static void test_like_theirs(gconstpointer name) {
  write_folder(NULL, NULL);
  json_object_unref(oz_run_json("import folder.zip --json"));
  g_autofree char *expected = g_strdup_printf("interactive/%s.nii.gz", (const char *)name);
  copy_here(expected, "theirs.nii.gz");
  copy_here("interactive/shapes.nii.gz", "shapes.nii.gz");
  copy_here("interactive/mask.nii.gz", "mask.nii.gz");
  g_autoptr(GMappedFile) file = g_mapped_file_new(fixture("interactive/prompts.json"), FALSE, NULL);
  g_autoptr(JsonObject) prompts =
      oz_json_parse(g_mapped_file_get_contents(file), g_mapped_file_get_length(file), NULL);
  g_autofree char *arguments =
      g_strconcat("prompt shapes.nii.gz -m nnInteractive -o ours.nii --json ",
                  oz_json_string(prompts, name, NULL), NULL);
  json_object_unref(oz_run_json(arguments));
  g_test_message("Dice %.5f", compare("ours.nii", "theirs.nii.gz"));
  g_assert_cmpfloat(compare("ours.nii", "theirs.nii.gz"), >=, LEAST_DICE);
}

static GPtrArray *click_at(const OzImage *image, const double place[3]) {
  GPtrArray *prompts = g_ptr_array_new_with_free_func((GDestroyNotify)oz_prompt_unref);
  g_ptr_array_add(prompts,
                  oz_prompt_new(OZ_PROMPT_INSIDE, &image->grid, (const double(*)[3])place, 1));
  return prompts;
}

static size_t count_contradicted(const OzPrompt *prompt, const GArray *runs) {
  g_autoptr(GArray) obeying = oz_prompt_enforce(prompt, runs);
  return (size_t)ABS((gssize)oz_row_runs_count(obeying) - (gssize)oz_row_runs_count(runs));
}

/* A network that labels nothing, or everything, contradicts each kind of prompt. */
static void test_obeys_prompts(void) {
  g_autoptr(OzModel) model = import_with(NULL, NULL);
  const OzGrid grid = oz_test_grid(12, 12, 12, 1, 1, 1);
  g_autoptr(OzImage) image = oz_image_new(&grid, 1, OZ_UINT8, g_malloc0(oz_grid_count(&grid)));
  oz_image_finish(image);
  const double corners[][3] = {{2, 2, 5}, {8, 2, 5}, {8, 8, 5}};
  for (OzPromptKind kind = OZ_PROMPT_INSIDE; kind <= OZ_PROMPT_ENCLOSURE; kind++) {
    model->ensemble->bias[1] = kind == OZ_PROMPT_INSIDE ? -1e4f : 1e4f;
    g_autoptr(OzPrompter) prompter = oz_prompter_new(model, image, 0, NULL, NULL);
    g_autoptr(GPtrArray) prompts = g_ptr_array_new_with_free_func((GDestroyNotify)oz_prompt_unref);
    g_ptr_array_add(prompts, oz_prompt_new(kind, &grid, corners, G_N_ELEMENTS(corners)));
    g_autoptr(GArray) runs = oz_prompter_run(prompter, prompts, OZ_EDGE_FINE, NULL, NULL);
    g_assert_cmpuint(runs->len, >, 0);
    g_assert_cmpuint(count_contradicted(prompts->pdata[0], runs), ==, 0);
  }
}

/* The second frame is the first with its values doubled, which the normalisation undoes. */
static OzImage *load_two_frames(void) {
  g_autoptr(OzImage) scan = oz_io_load_image(fixture("interactive/shapes.nii.gz"), NULL, NULL);
  const size_t count = oz_grid_count(&scan->grid);
  float *values = g_new(float, 2 * count);
  oz_voxels_read(&scan->voxels, 0, 1, (int)count, values);
  for (size_t i = 0; i < count; i++)
    values[count + i] = 2 * values[i];
  OzImage *image = oz_image_new(&scan->grid, 2, OZ_FLOAT32, values);
  oz_image_finish(image);
  return image;
}

static void test_cancelling_and_carrying(void) {
  g_autoptr(OzModel) model = import_with(NULL, NULL);
  g_autoptr(OzImage) image = load_two_frames();
  g_autoptr(OzPrompter) prompter = oz_prompter_new(model, image, 0, NULL, NULL);
  g_autoptr(GPtrArray) prompts = click_at(image, centre);
  g_autoptr(GCancellable) cancelled = g_cancellable_new();
  g_cancellable_cancel(cancelled);
  g_autoptr(GError) error = NULL;
  g_assert_null(oz_prompter_run(prompter, prompts, OZ_EDGE_FINE, cancelled, &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

  g_autoptr(GArray) runs = oz_prompter_run(prompter, prompts, OZ_EDGE_FINE, NULL, NULL);
  g_autoptr(GPtrArray) frames = oz_prompter_carry(prompter, runs, (OzProgress){0}, NULL, NULL);
  g_autoptr(GArray) either = oz_row_runs_unite(runs, frames->pdata[1]);
  const size_t fewer = MIN(oz_row_runs_count(runs), oz_row_runs_count(frames->pdata[1]));
  g_assert_cmpfloat((double)fewer, >, 0.7 * (double)oz_row_runs_count(either));
}

static void test_settings(void) {
  g_autoptr(OzModel) earliest =
      import_with(FOLDER "inference_session_class.json", "\"nnInteractiveInferenceSession\"");
  g_assert_cmpfloat(earliest->prompt_encoding->decay, ==, 0.9);

  g_autoptr(OzModel) model = import_with(
      FOLDER "inference_info.json",
      "{\"point_radius\": 2, \"preferred_scribble_thickness\": [1, 2, 3],"
      " \"supports_initial_label\": false, \"supported_interactions\": {\"points\": false},"
      " \"channel_mapping\": {\"prev_seg\": -1, \"scribble\": [0, -2], \"lasso\": [3, 4]}}");
  const OzPromptEncoding expected = {7, {0, 0}, {1, 6}, 2, 4, FALSE, 2, {1, 2, 3}, 0.98};
  g_assert_cmpmem(model->prompt_encoding, sizeof expected, &expected, sizeof expected);
  copy_here("interactive/shapes.nii.gz", "shapes.nii.gz");
  copy_here("interactive/mask.nii.gz", "mask.nii.gz");
  oz_run_assert_fails("prompt shapes.nii.gz -m model.safetensors -o a.nii --inside 1,1,1", 1,
                      "kind of prompt");
  oz_run_assert_fails("prompt shapes.nii.gz -m model.safetensors -o a.nii --start mask.nii.gz", 1,
                      "cannot start from a mask");

  static const char *const refused[][2] = {
      {"{\"pad_mode_image\": \"reflect\"}", "reflect"},
      {"{\"inference_class\": \"LaterSession\"}", "LaterSession"},
      {"{\"point_radius\": 100}", "point_radius"},
      {"{\"channel_mapping\": {\"points\": [3, 7]}}", "points"},
  };
  for (size_t i = 0; i < G_N_ELEMENTS(refused); i++) {
    write_folder(FOLDER "inference_info.json", refused[i][0]);
    oz_run_assert_fails("import folder.zip", 1, refused[i][1]);
  }
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  static const char *const checks[] = {"clicks", "scribbles", "box",     "lasso",
                                       "start",  "zoom",      "long-box"};
  for (size_t i = 0; i < G_N_ELEMENTS(checks); i++) {
    g_autofree char *path = g_strconcat("/interactive/like-theirs/", checks[i], NULL);
    g_test_add_data_func(path, checks[i], test_like_theirs);
  }
  g_test_add_func("/interactive/obeys-prompts", test_obeys_prompts);
  g_test_add_func("/interactive/cancelling-and-carrying", test_cancelling_and_carrying);
  g_test_add_func("/interactive/settings", test_settings);
  return g_test_run();
}
