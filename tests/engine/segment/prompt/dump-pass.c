/* dump-pass IMAGE I J K SIDE: for a cube around an inside click, with an outside click and a box
 * beside it, writes the network's input, its scores and its rating as floats. */
#include <stdio.h>

#include "engine/io/oz-io.h"
#include "engine/models/oz-model-contents.h"
#include "engine/segment/oz-input-check.h"
#include "engine/segment/prompt/oz-prompt-pass.h"

int main(int argc, char **argv) {
  g_assert_cmpint(argc, ==, 6);
  g_autoptr(OzImage) image = oz_io_load_image(argv[1], NULL, NULL);
  g_autoptr(OzModel) model = oz_model_load_promptable(NULL, NULL);
  g_assert_true(image != NULL && model != NULL);
  double at[4];
  for (int i = 0; i < 4; i++)
    at[i] = g_ascii_strtod(argv[i + 2], NULL);
  const double i = at[0], j = at[1], k = at[2];
  const double corners[4][3] = {
      {i - 3.5, j - 2.5, k}, {i + 3.5, j - 2.5, k}, {i + 3.5, j + 2.5, k}, {i - 3.5, j + 2.5, k}};
  g_autoptr(OzPrompt) box = oz_prompt_new(OZ_PROMPT_ENCLOSURE, &image->grid, corners, 4);
  g_autoptr(OzPrompt) outside =
      oz_prompt_new(OZ_PROMPT_OUTSIDE, &image->grid, &(const double[3]){i + 7, j, k + 1}, 1);
  g_autoptr(OzPrompt) inside =
      oz_prompt_new(OZ_PROMPT_INSIDE, &image->grid, &(const double[3]){i, j, k}, 1);

  const OzTensorShape shape = model->graph->nodes[OZ_INPUT].shape;
  g_autofree float *input = g_new(float, oz_shape_count(shape));
  const OzBackend *backend = oz_backend_load("cpu", NULL);
  OzDeviceInfo device = {0};
  const OzPromptRunner runner = {backend->open_patches(&model->graph, 1, &device, NULL), input};
  const OzPromptPass pass = {.backend = backend,
                             .runners = &runner,
                             .n_runners = 1,
                             .size = shape.size[0],
                             .voxels = image->voxels,
                             .axes = oz_grid_patient_axes(&image->grid),
                             .is_ct = oz_image_is_ct(image),
                             .prompts = (OzPrompt *[]){box, outside, inside},
                             .n_prompts = 3};
  double centre[3], rating;
  oz_prompt_pass_find_latest(&pass, centre);
  g_autoptr(OzField) previous = oz_prompt_pass_new_cube(&pass, centre, at[3]);
  for (size_t n = 0; n < oz_field_count(previous) / 3; n++)
    previous->values[n] = 0.75f;
  g_autoptr(OzField) scores = oz_prompt_pass_run(&pass, previous, &rating, NULL);
  backend->close_patches(runner.patches);
  fwrite(input, sizeof *input, oz_shape_count(shape), stdout);
  fwrite(scores->values, sizeof *input, oz_field_count(scores), stdout);
  fwrite(&(float){(float)rating}, sizeof *input, 1, stdout);
  return 0;
}
