#include <glib/gstdio.h>
#include <isa-l/crc.h>

#include "engine/base/oz-error.h"
#include "engine/models/oz-model-contents.h"
#include "engine/nn/oz-weights.h"
#include "tests/engine/nn/oz-test-backend.h"
#include "tests/support/oz-test.h"

static const char *fixture(const char *name, const char *suffix) {
  g_autofree char *file = g_strconcat(name, suffix, NULL);
  return g_test_get_filename(G_TEST_DIST, "engine/models/fixtures", file, NULL);
}

static void check_scores(const OzTestBackend *test, const char *name) {
  g_autoptr(GError) error = NULL;
  g_autoptr(OzModel) model = oz_model_load(fixture(name, ".safetensors"), &error);
  g_assert_no_error(error);
  g_autoptr(OzWeights) pytorch = oz_weights_load(fixture(name, ".expected"), &error);
  g_assert_no_error(error);
  size_t n_in = oz_shape_count(model->graph->nodes[OZ_INPUT].shape);
  size_t n_out = oz_shape_count(oz_graph_output_shape(model->graph));
  g_autofree float *input = oz_weights_read(pytorch, "input", n_in, NULL);
  g_autofree float *expected = oz_weights_read(pytorch, "scores", n_out, NULL);
  g_autofree float *actual = g_new0(float, n_out);

  OzRunner *runner = test->backend->open(model->graph, &error);
  g_assert_no_error(error);
  g_assert_true(test->backend->write_input(runner, input, 1, NULL) &&
                test->backend->run(runner, 0, 1, NULL) &&
                test->backend->read_scores(runner, 0, 1, actual, NULL));
  test->backend->close(runner);
  double worst = 0;
  for (size_t i = 0; i < n_out; i++) {
    g_assert_cmpfloat_with_epsilon(actual[i], expected[i], 20 * test->tolerance);
    worst = MAX(worst, ABS(actual[i] - expected[i]));
  }
  g_test_message("%s: scores within %.1e", name, worst);
}

static void test_agrees_with_pytorch(const OzTestBackend *test) {
  const char *const names[] = {"compact" /* of format version 1 */,
                               "re-xswinunet",
                               "no-rope",
                               "no-scar",
                               "no-xskip",
                               "swin-unet",
                               "cine",
                               "rdctrans",
                               "no-transformer",
                               "no-dilation",
                               "three-decoders"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
    check_scores(test, names[i]);
}

static GString *read_bytes(const char *path) {
  g_autofree char *bytes = NULL;
  gsize size = 0;
  g_assert_true(g_file_get_contents(path, &bytes, &size, NULL));
  return g_string_new_len(bytes, (gssize)size);
}

static GString *fixture_bytes(void) {
  return read_bytes(fixture("compact", ".safetensors"));
}

static void write_file(const char *path, const char *bytes, size_t size) {
  g_assert_true(g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT,
                                         0600, NULL));
}

static void assert_refused(const char *bytes, size_t size, const char *cause) {
  g_autofree char *path = oz_test_scratch_file("bad.safetensors");
  g_autoptr(GError) error = NULL;
  write_file(path, bytes, size);
  g_assert_null(oz_model_load(path, &error));
  g_assert_true(g_str_has_prefix(error->message, path));
  if (strstr(error->message, cause) == NULL)
    g_test_fail_printf("“%s” does not mention “%s”", error->message, cause);
}

static size_t header_size(const GString *file) {
  guint64 size;
  memcpy(&size, file->str, sizeof size);
  return sizeof size + size;
}

static void test_truncated(void) {
  g_autoptr(GString) file = fixture_bytes();
  const size_t sizes[] = {0, 5, 100, header_size(file), file->len / 2, file->len - 1};
  for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++)
    assert_refused(file->str, sizes[i], "truncated");
}

static void test_other_files(void) {
  const char text[] = "version https://git-lfs.github.com/spec/v1";
  assert_refused(text, strlen(text), "Not a model");
  assert_refused("\2\0\0\0\0\0\0\0{}", 10, "Not an Organza model");
  g_autoptr(GString) deep = g_string_new_len("\0\0\20\0\0\0\0\0", 8);
  while (deep->len < 8 + (1 << 20))
    g_string_append_c(deep, '[');
  assert_refused(deep->str, deep->len, "JSON");

  g_autoptr(GError) error = NULL;
  g_assert_null(oz_model_load("no-such-model", &error));
  g_assert_error(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND);
  g_assert_null(oz_model_load("/", NULL));
}

/* A changed byte is refused, unless it lies where it cannot change the model. */
static void test_corrupt(void) {
  g_autoptr(GRand) rand = g_rand_new_with_seed(3);
  g_autoptr(GString) file = fixture_bytes();
  g_autoptr(OzModel) whole = oz_model_load(fixture("compact", ".safetensors"), NULL);
  g_autofree char *path = oz_test_scratch_file("changed.safetensors");
  for (int round = 0; round < 150; round++) {
    int place = g_rand_int_range(rand, 0, (int)(round % 10 ? header_size(file) : file->len));
    char before = file->str[place];
    file->str[place] = (char)(before ^ 1 << g_rand_int_range(rand, 0, 8));
    write_file(path, file->str, file->len);
    file->str[place] = before;
    g_autoptr(GError) error = NULL;
    g_autoptr(OzModel) model = oz_model_load(path, &error);
    g_assert_true((model == NULL) == (error != NULL));
    for (int i = 0; model != NULL && i < whole->graph->n_nodes; i++) {
      const OzNode *a = &model->graph->nodes[i], *b = &whole->graph->nodes[i];
      g_assert_cmpmem(a->weight, a->n_weights * sizeof(float), b->weight,
                      b->n_weights * sizeof(float));
      g_assert_cmpmem(a->bias, a->n_biases * sizeof(float), b->bias, b->n_biases * sizeof(float));
    }
  }
}

/* Changes a metadata entry as its author might, with a checksum to match. */
static void assert_edit_refused(const char *path, const char *entry, const char *before,
                                const char *after, const char *cause) {
  g_autoptr(GString) file = read_bytes(path);
  size_t start = header_size(file);
  g_autofree char *header = g_strndup(file->str + 8, start - 8);
  g_autoptr(JsonParser) parser = json_parser_new();
  g_assert_true(json_parser_load_from_data(parser, header, -1, NULL));
  JsonNode *root = json_parser_get_root(parser);
  JsonObject *metadata = json_object_get_object_member(json_node_get_object(root), "__metadata__");
  g_autoptr(GString) text = g_string_new(json_object_get_string_member(metadata, entry));
  g_assert_cmpuint(g_string_replace(text, before, after, 1), ==, 1);
  json_object_set_string_member(metadata, entry, text->str);

  const char *description = json_object_get_string_member(metadata, "description");
  guint32 crc = crc32_gzip_refl(0, (const guint8 *)description, strlen(description));
  g_autofree char *stated =
      g_strdup_printf("%08x", crc32_gzip_refl(crc, (guint8 *)file->str + start, file->len - start));
  json_object_set_string_member(metadata, "crc32", stated);
  g_autofree char *edited = json_to_string(root, FALSE);
  guint64 length = strlen(edited);
  g_string_erase(file, 0, (gssize)start);
  g_string_prepend(file, edited);
  g_string_prepend_len(file, (const char *)&length, sizeof length);
  assert_refused(file->str, file->len, cause);
}

static void test_inconsistent(void) {
  const char *const edits[][3] = {
      {"RE-XSwinUNet", "Other", "architecture"},
      {"\"width\": 8", "\"width\": 16", "stem1.conv.weight"},
      {"\"width\": 8", "\"width\": 2000000000", "width"},
      {"\"window\": 3", "\"window\": 5", "fit together"},
      {"\"blocks\": 2", "\"blocks\": 3", "encoder.0.2"},
      {"\"rope\": true", "\"rope\": 1", "rope"},
      {"\"spacing_mm\": 1.5", "\"spacing_mm\": 0", "spacing_mm"},
      {"[-3, 0, 4]", "[-3, 0]", "neighbours"},
      {"[-3, 0, 4]", "[4, 0, -3]", "neighbours"},
      {"[-100, 200]", "[200, 200]", "window"},
      {"\"number\": 300", "\"number\": 4", "do not rise"},
      {"\"number\": 300", "\"number\": 70000", "number"},
      {"{\"number\": 4, \"one_piece\": false}, ", "", "classes"},
  };
  const char *path = fixture("compact", ".safetensors");
  for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
    assert_edit_refused(path, "description", edits[i][0], edits[i][1], edits[i][2]);
  assert_edit_refused(path, "organza_model_version", "1", "4", "newer Organza");
}

static void test_inconsistent_plans(void) {
  const char *const edits[][3] = {
      {"ResidualEncoderUNet", "PlainConvUNet", "fold0.encoder.stages.0.0"},
      {"\"folds\": 1", "\"folds\": 2", "fold1."},
      {"\"folds\": 1", "\"folds\": 99", "folds"},
      {"\"classes\": 3", "\"classes\": 4", "seg_layers"},
      {"\"features\": 6", "\"features\": 2048", "stem.convs.0.conv.weight"},
      {"\"blocks\": 2", "\"blocks\": 3", "blocks.2"},
      {"\"stages\": [", "\"stages\": [], \"others\": [", "stages"},
      {"\"kernel\": [3, 3, 3]", "\"kernel\": [3, 2, 3]", "fit together"},
      {"\"stride\": [1, 1, 1]", "\"stride\": [2, 2, 2]", "stride"},
      {"[8, 12, 16]", "[8, 13, 16]", "fit together"},
      {"[8, 12, 16]", "[4096, 4096, 4096]", "too large"},
      {"[8, 12, 16]", "[8, 0, 16]", "patch"},
      {"[2.4, 2.2, 1.2]", "[2.4, 2.2, -1]", "spacing_mm"},
      {"\"SAR\"", "\"SLR\"", "axes"},
      {"\"SAR\"", "\"SA\"", "axes"},
      {"\"step\": 0.8", "\"step\": 0", "step"},
      {"\"order\": 3", "\"order\": 2", "image"},
      {"\"order\": 1", "\"order\": 3", "order"},
      {"masked z-score", "fixed", "window"},
      {"masked z-score", "other", "normalisation"},
      {"[1, 3, 2]", "[1, 3, 9]", "classes"},
      {"[1, 3, 2]", "[1, 3]", "classes"},
  };
  const char *path = g_test_get_filename(G_TEST_DIST, "engine/segment/patches/fixtures",
                                         "residual-3d.safetensors", NULL);
  for (size_t i = 0; i < G_N_ELEMENTS(edits); i++)
    assert_edit_refused(path, "description", edits[i][0], edits[i][1], edits[i][2]);
}

static void test_list(void) {
  g_autoptr(GString) file = fixture_bytes();
  g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "organza", "models", NULL);
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  const char *const names[] = {"broken", "mine", "abdomen-ct"};
  for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
    g_autofree char *path = g_strdup_printf("%s/%s.safetensors", folder, names[i]);
    write_file(path, file->str, i == 0 ? 50 : file->len);
  }

  g_autoptr(GPtrArray) problems = g_ptr_array_new_with_free_func(g_free);
  g_autoptr(GPtrArray) models = oz_model_list(problems);
  g_assert_cmpuint(problems->len, ==, 2);
  g_assert_cmpstr(oz_model_get_card(models->pdata[0])->id, ==, "abdomen-ct");
  g_assert_cmpstr(oz_model_get_card(models->pdata[models->len - 1])->id, ==, "mine");
  g_autoptr(OzModel) mine = oz_model_load("mine", NULL);
  g_assert_cmpstr(oz_model_get_card(mine)->title, ==, "compact");
  g_autoptr(OzModel) bundled = oz_model_load("abdomen-ct", NULL);
  g_assert_cmpuint(oz_model_get_structures(bundled)->len, ==, 13);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  oz_test_backend_add("agrees-with-pytorch", test_agrees_with_pytorch);
  g_test_add_func("/model/truncated", test_truncated);
  g_test_add_func("/model/other-files", test_other_files);
  g_test_add_func("/model/corrupt", test_corrupt);
  g_test_add_func("/model/inconsistent", test_inconsistent);
  g_test_add_func("/model/inconsistent-plans", test_inconsistent_plans);
  g_test_add_func("/model/list", test_list);
  return g_test_run();
}
