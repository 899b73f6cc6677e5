#include "tests/engine/io/oz-fixture.h"

#include <unistd.h>

#define PATIENT "Doe^Jane"

/* Byte offsets of the fields. */
typedef struct {
  int size, magic, dim, datatype, intent, pixdim, vox_offset, slope, units, description, codes,
      quaternion;
} Layout;

static const Layout layouts[] = {
    [1] = {348, 344, 40, 70, 68, 76, 108, 112, 123, 148, 252, 256},
    [2] = {540, 4, 16, 12, 504, 104, 168, 176, 500, 240, 344, 352},
};

OzFixture oz_fixture_new(int nx, int ny, int nz) {
  return (OzFixture){.version = 1,
                     .dim = {3, nx, ny, nz, 1, 1, 1, 1},
                     .datatype = INT16,
                     .sform_code = 1,
                     .pixdim = {1, 2, 3, 4},
                     .sform = {{2, 0, 0, 10}, {0, 3, 0, 20}, {0, 0, 4, 30}},
                     .n_values = (size_t)nx * ny * nz};
}

static int size_of(int datatype) {
  switch (datatype) {
  case INT16:
  case UINT16:
    return 2;
  case INT32:
  case UINT32:
  case FLOAT32:
    return 4;
  case INT64:
  case UINT64:
  case FLOAT64:
    return 8;
  case FLOAT128:
    return 16;
  default:
    return 1;
  }
}

/* Stores a number and returns the place after it. */
static guint8 *put(const OzFixture *fixture, guint8 *place, int datatype, double value) {
  union {
    guint8 bytes[16];
    float single;
    double twice;
    long double longest;
    gint64 whole;
  } number = {{0}};
  if (datatype == FLOAT32)
    number.single = (float)value;
  else if (datatype == FLOAT64)
    number.twice = value;
  else if (datatype == FLOAT128)
    number.longest = value;
  else
    number.whole = (gint64)value;
  G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN);
  int size = size_of(datatype);
  for (int i = 0; i < size; i++)
    place[i] = number.bytes[fixture->big_endian ? size - 1 - i : i];
  return place + size;
}

static guint8 *put_reals(const OzFixture *fixture, guint8 *place, const double *values, int count) {
  for (int i = 0; i < count; i++)
    place = put(fixture, place, fixture->version == 1 ? FLOAT32 : FLOAT64, values[i]);
  return place;
}

static void put_header(const OzFixture *f, guint8 *header, double vox_offset) {
  const Layout *at = &layouts[f->version];
  gboolean one = f->version == 1;
  int code = one ? INT16 : INT32;
  put(f, header, INT32, at->size);
  memcpy(header + at->magic, one ? "n+1" : "n+2\0\r\n\032\n", one ? 4 : 8);
  if (f->magic != NULL)
    g_strlcpy((char *)header + at->magic, f->magic, 4);
  guint8 *next = header + at->dim;
  for (int i = 0; i < 8; i++)
    next = put(f, next, one ? INT16 : INT64, (double)f->dim[i]);
  put(f, put(f, header + at->datatype, INT16, f->datatype), INT16, 8 * size_of(f->datatype));
  put(f, header + at->intent, code, f->intent);
  put_reals(f, header + at->pixdim, f->pixdim, 8);
  put(f, header + at->vox_offset, one ? FLOAT32 : INT64, vox_offset);
  put_reals(f, header + at->slope, (double[]){f->slope, f->intercept}, 2);
  put(f, header + at->units, one ? UINT8 : INT32, f->units);
  g_strlcpy((char *)header + at->description, PATIENT, 80);
  g_strlcpy((char *)header + at->description + 80, PATIENT, 24);
  put(f, put(f, header + at->codes, code, f->qform_code), code, f->sform_code);
  next = put_reals(f, put_reals(f, header + at->quaternion, f->quaternion, 3), f->offset, 3);
  for (int row = 0; row < 3; row++)
    next = put_reals(f, next, f->sform[row], 4);
}

GByteArray *oz_fixture_encode(const OzFixture *fixture) {
  size_t header = layouts[fixture->version].size;
  size_t extension = fixture->extension != NULL ? (strlen(fixture->extension) + 24) / 16 * 16 : 0;
  size_t start = header + 4 + extension;
  size_t size = start + fixture->n_values * size_of(fixture->datatype);
  guint8 *bytes = g_malloc0(size);
  put_header(fixture, bytes, fixture->vox_offset != 0 ? fixture->vox_offset : (double)start);
  if (fixture->extension != NULL) {
    bytes[header] = 1;
    put(fixture, bytes + header + 4, INT32, (double)extension);
    g_strlcpy((char *)bytes + header + 12, fixture->extension, extension - 8);
  }
  guint8 *next = bytes + start;
  for (size_t i = 0; i < fixture->n_values; i++)
    next = put(fixture, next, fixture->datatype,
               fixture->values != NULL ? fixture->values[i] : (double)(i % 30));
  return g_byte_array_new_take(bytes, size);
}

GByteArray *oz_fixture_gzip(const guint8 *data, size_t size) {
  g_autoptr(GZlibCompressor) zlib = g_zlib_compressor_new(G_ZLIB_COMPRESSOR_FORMAT_GZIP, 6);
  g_autoptr(GFileInfo) info = g_file_info_new();
  g_file_info_set_name(info, "as gzip stores a name.nii");
  g_zlib_compressor_set_file_info(zlib, info);
  gsize capacity = size + size / 8 + 256, taken, made;
  guint8 *packed = g_malloc(capacity);
  g_assert_cmpint(g_converter_convert(G_CONVERTER(zlib), data, size, packed, capacity,
                                      G_CONVERTER_INPUT_AT_END, &taken, &made, NULL),
                  ==, G_CONVERTER_FINISHED);
  return g_byte_array_new_take(packed, made);
}

char *oz_fixture_write_bytes(const char *name, const void *data, size_t size) {
  char *path = oz_test_scratch_file(name);
  unlink(path);
  g_assert_true(
      g_file_set_contents_full(path, data, (gssize)size, G_FILE_SET_CONTENTS_NONE, 0644, NULL));
  return path;
}

char *oz_fixture_write(const OzFixture *fixture, const char *name) {
  g_autoptr(GByteArray) plain = oz_fixture_encode(fixture);
  g_autoptr(GByteArray) bytes = g_str_has_suffix(name, ".gz")
                                    ? oz_fixture_gzip(plain->data, plain->len)
                                    : g_byte_array_ref(plain);
  return oz_fixture_write_bytes(name, bytes->data, bytes->len);
}

OzImage *oz_fixture_load_image(const OzFixture *fixture) {
  g_autofree char *path = oz_fixture_write(fixture, "image.nii.gz");
  g_autoptr(GError) error = NULL;
  OzImage *image = oz_io_load_image(path, NULL, &error);
  g_assert_no_error(error);
  return image;
}

OzMask *oz_fixture_load_mask(const OzFixture *fixture) {
  g_autofree char *path = oz_fixture_write(fixture, "labels.nii");
  g_autoptr(GError) error = NULL;
  OzMask *mask = oz_io_load_mask(path, NULL, &error);
  g_assert_no_error(error);
  return mask;
}

void oz_fixture_assert_error(GError *error, const char *path, const char *words) {
  if (error == NULL)
    g_error("%s did not fail with “%s”", path, words);
  g_assert_true(g_str_has_prefix(error->message, path));
  if (strstr(error->message + strlen(path), words) == NULL)
    g_error("“%s” lacks “%s”", error->message, words);
  g_error_free(error);
}

void oz_fixture_assert_refused(const char *path, const char *words) {
  GError *of_image = NULL, *of_mask = NULL;
  g_assert_null(oz_io_load_image(path, NULL, &of_image));
  oz_fixture_assert_error(of_image, path, words);
  g_assert_null(oz_io_load_mask(path, NULL, &of_mask));
  oz_fixture_assert_error(of_mask, path, words);
}

void oz_fixture_assert_warning(const GPtrArray *warnings, const char *words) {
  if (words == NULL) {
    g_assert_cmpstr(warnings->len > 0 ? warnings->pdata[0] : NULL, ==, NULL);
    return;
  }
  for (guint i = 0; i < warnings->len; i++)
    if (strstr(warnings->pdata[i], words) != NULL)
      return;
  g_error("None of %u warnings holds “%s”", warnings->len, words);
}

double oz_fixture_value(const OzImage *image, size_t index) {
  float value = 0;
  oz_voxels_read(&image->voxels, (ptrdiff_t)index, 1, 1, &value);
  return value;
}
