/* NIfTI files put together byte by byte from the standard's offsets and compressed by zlib, so that
 * they share nothing with the engine, niftilib or ISA-L. */
#pragma once

#include "engine/base/oz-error.h"
#include "engine/io/oz-io.h"
#include "tests/support/oz-test.h"

enum { UINT8 = 2, INT16 = 4, INT32 = 8, FLOAT32 = 16, FLOAT64 = 64, INT8 = 256, UINT16 = 512 };
enum { UINT32 = 768, INT64 = 1024, UINT64 = 1280, FLOAT128 = 1536, LABEL_INTENT = 1002 };

typedef struct {
  int version;
  gboolean big_endian;
  gint64 dim[8];
  int datatype, intent, units, qform_code, sform_code;
  double pixdim[8], slope, intercept, quaternion[3], offset[3], sform[3][4];
  const char *magic;     /* NULL for the version's own */
  const char *extension; /* the text of one, or NULL */
  double vox_offset;     /* 0 for the true one */
  const double *values;  /* NULL for 0, 1, 2 and so on, modulo 30 */
  size_t n_values;       /* how many are written, whatever `dim` says */
} OzFixture;

/* NIfTI-1, 16 bits, with voxels of 2 × 3 × 4 mm along R, A and S by its sform. The text fields name
 * a patient, "Doe^Jane". */
OzFixture oz_fixture_new(int nx, int ny, int nz);

GByteArray *oz_fixture_encode(const OzFixture *fixture);
GByteArray *oz_fixture_gzip(const guint8 *data, size_t size);

/* These return the path of a scratch file. The second compresses when the name ends in ".gz". */
char *oz_fixture_write_bytes(const char *name, const void *data, size_t size);
char *oz_fixture_write(const OzFixture *fixture, const char *name);

/* These must succeed. */
OzImage *oz_fixture_load_image(const OzFixture *fixture);
OzMask *oz_fixture_load_mask(const OzFixture *fixture);

/* The error must start with the path and hold `words`. Takes the error. */
void oz_fixture_assert_error(GError *error, const char *path, const char *words);

/* The file must fail so, both as an image and as a mask. */
void oz_fixture_assert_refused(const char *path, const char *words);

/* Some warning must hold `words`; for NULL, there must be no warning. */
void oz_fixture_assert_warning(const GPtrArray *warnings, const char *words);

double oz_fixture_value(const OzImage *image, size_t index);
