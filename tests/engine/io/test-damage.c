/* Whatever happens to a file, it is refused with its name or gives a sound result. */
#include "tests/engine/io/oz-fixture.h"

#include <math.h>

static const char *const extensions[] = {
    "{\"organza_mask\":1,\"origin\":\"model\",\"model\":\"m\",\"structures\":[{\"number\":1,"
    "\"key\":\"k\",\"name\":\"N\\u00e9\",\"color\":\"#102030\",\"voxels\":2}]}",
    "<LabelTable><Label Key='1' Red='1' Green='0' Blue='0'><![CDATA[a_left]]></Label></LabelTable>",
};

static GByteArray *sound_file(int version, gboolean gzip) {
  OzFixture fixture = oz_fixture_new(5, 4, 3);
  fixture.version = version;
  fixture.qform_code = 1;
  fixture.extension = extensions[version - 1];
  g_autoptr(GByteArray) plain = oz_fixture_encode(&fixture);
  return gzip ? oz_fixture_gzip(plain->data, plain->len) : g_steal_pointer(&plain);
}

static void test_every_truncation(void) {
  for (int gzip = 0; gzip < 2; gzip++) {
    g_autoptr(GByteArray) bytes = sound_file(1, gzip);
    for (guint length = 2; length < bytes->len; length++) {
      g_autofree char *path = oz_fixture_write_bytes("cut.nii", bytes->data, length);
      oz_fixture_assert_refused(path, "truncated");
    }
  }
}

static void test_gzip_flips(void) {
  g_autoptr(GByteArray) bytes = sound_file(1, TRUE);
  g_autoptr(GRand) random = g_rand_new_with_seed(4);
  guint refused = 0;
  for (guint place = 0; place < bytes->len; place++) {
    guint8 bit = 1 << g_rand_int_range(random, 0, 8);
    bytes->data[place] ^= bit;
    g_autofree char *path = oz_fixture_write_bytes("flipped.nii.gz", bytes->data, bytes->len);
    bytes->data[place] ^= bit;
    GError *error = NULL;
    g_autoptr(OzMask) mask = oz_io_load_mask(path, NULL, &error);
    if (mask == NULL) {
      oz_fixture_assert_error(error, path, place >= bytes->len - 8 ? "checksum" : "");
      refused++;
      continue;
    }
    /* The flip fell on something idle, such as the stored name. */
    for (int i = 0; i < 60; i++)
      g_assert_cmpint(mask->labels[0][i], ==, i % 30);
    g_assert_cmpfloat(mask->grid.affine[2][3], ==, 30);
  }
  g_assert_cmpuint(refused, >, bytes->len * 3 / 4);
}

/* The checksum comes long after the impossible label, and is still the better explanation. */
static void test_damage_before_values(void) {
  OzFixture fixture = oz_fixture_new(100, 100, 60);
  fixture.intercept = fixture.slope = -1;
  g_autoptr(GByteArray) plain = oz_fixture_encode(&fixture);
  g_autoptr(GByteArray) bytes = oz_fixture_gzip(plain->data, plain->len);
  bytes->data[bytes->len - 6] ^= 1;
  g_autofree char *path = oz_fixture_write_bytes("a.nii.gz", bytes->data, bytes->len);
  oz_fixture_assert_refused(path, "checksum");
}

static void assert_sound(const OzMask *mask) {
  g_assert_true(isnormal(oz_grid_voxel_ml(&mask->grid)));
  for (int frame = 0; frame < mask->n_frames; frame++) {
    for (size_t i = 0; i < oz_grid_count(&mask->grid); i++) {
      guint16 label = mask->labels[frame][i];
      g_assert_true(label == 0 || oz_mask_find_structure(mask, label) != NULL);
    }
  }
  for (guint i = 0; i < mask->structures->len; i++) {
    g_autofree char *name = oz_structure_display_name(mask->structures->pdata[i]);
    g_assert_true(g_utf8_validate(name, -1, NULL));
  }
}

static void test_random_bytes(void) {
  const int rounds = 1000;
  g_autoptr(GRand) random = g_rand_new_with_seed(5);
  int opened = 0;
  for (int round = 0; round < rounds; round++) {
    g_autoptr(GByteArray) bytes = sound_file(1 + round % 2, FALSE);
    for (int n = g_rand_int_range(random, 1, 12); n > 0; n--)
      bytes->data[g_rand_int_range(random, 0, (int)bytes->len - 120)] = g_rand_int(random);
    g_autofree char *path = oz_fixture_write_bytes("changed.nii", bytes->data, bytes->len);
    GError *error = NULL;
    g_autoptr(OzImage) image = oz_io_load_image(path, NULL, NULL);
    g_autoptr(OzMask) mask = oz_io_load_mask(path, NULL, &error);
    if (mask == NULL) {
      oz_fixture_assert_error(error, path, "");
      continue;
    }
    g_assert_nonnull(image);
    assert_sound(mask);
    opened++;
  }
  g_assert_cmpint(opened, >, rounds / 10);
  g_assert_cmpint(opened, <, rounds * 9 / 10);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/damage/every-truncation", test_every_truncation);
  g_test_add_func("/damage/gzip-flips", test_gzip_flips);
  g_test_add_func("/damage/before-values", test_damage_before_values);
  g_test_add_func("/damage/random-bytes", test_random_bytes);
  return g_test_run();
}
