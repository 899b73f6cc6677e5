/* What the test programs share. */
#pragma once

#include "engine/volume/oz-mask.h"

#define OZ_TEST_AXIS_ORDERS 48

/* Gives the test program an empty home folder. */
void oz_test_init(int *argc, char ***argv);

/* A file below ORGANZA_TEST_DATA. When that is absent, skips the test and returns NULL. */
char *oz_test_shared_file(const char *relative);

/* Where the samples are present, these are the only skips that CI allows. */
void oz_test_skip_without_gpu(const char *reason);
void oz_test_skip_under_sanitizer(const char *reason);

/* A name in a folder of this test's own, which is removed when the program ends. */
char *oz_test_scratch_file(const char *name);

/* The same, as a string that lasts as long as the program. */
const char *oz_test_path(const char *name);

/* An axis-aligned RAS grid with voxel (0, 0, 0) at the origin. */
OzGrid oz_test_grid(int nx, int ny, int nz, double dx, double dy, double dz);

/* The same voxels in the same places, stored in another of the 48 axis orders; 0 is the given. */
OzImage *oz_test_reorder_image(const OzImage *image, int order);
OzMask *oz_test_reorder_mask(OzMask *mask, int order);

/* Whether a GPU helper that this program started is still running. */
gboolean oz_test_has_gpu_helper(void);
