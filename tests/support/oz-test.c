#include "tests/support/oz-test.h"

#include <ftw.h>
#include <stdio.h>
#include <unistd.h>

#include "engine/volume/oz-resample.h"

static char *scratch_root;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
  return remove(path);
}

static void remove_scratch_root(void) {
  nftw(scratch_root, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

/* G_TEST_OPTION_ISOLATE_DIRS leaks in GLib 2.74, and does not reach the programs that tests start.
 */
void oz_test_init(int *argc, char ***argv) {
  const char *const folders[] = {"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME",
                                 "XDG_STATE_HOME"};
  scratch_root = g_dir_make_tmp("organza-test-XXXXXX", NULL);
  g_assert_nonnull(scratch_root);
  atexit(remove_scratch_root);
  for (size_t i = 0; i < G_N_ELEMENTS(folders); i++)
    g_setenv(folders[i], scratch_root, TRUE);
  g_test_init(argc, argv, NULL);
}

char *oz_test_shared_file(const char *relative) {
  const char *chosen = g_getenv("ORGANZA_TEST_DATA");
  const char *folder =
      chosen != NULL ? chosen : g_test_get_filename(G_TEST_DIST, "..", "..", "shared", NULL);
  g_autofree char *path = g_build_filename(folder, relative, NULL);
  if (g_file_test(path, G_FILE_TEST_EXISTS))
    return g_steal_pointer(&path);
  g_test_skip_printf("%s is absent: set ORGANZA_TEST_DATA", relative);
  return NULL;
}

void oz_test_skip_without_gpu(const char *reason) {
  g_test_skip_printf("No GPU: %s", reason);
}

void oz_test_skip_under_sanitizer(const char *reason) {
  g_test_skip_printf("Cannot run under the sanitizer: %s", reason);
}

char *oz_test_scratch_file(const char *name) {
  g_autofree char *folder = g_build_filename(scratch_root, "tests", g_test_get_path(), NULL);
  g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
  return g_build_filename(folder, name, NULL);
}

const char *oz_test_path(const char *name) {
  g_autofree char *path = oz_test_scratch_file(name);
  return g_intern_string(path);
}

OzGrid oz_test_grid(int nx, int ny, int nz, double dx, double dy, double dz) {
  return (OzGrid){{nx, ny, nz}, {{dx, 0, 0, 0}, {0, dy, 0, 0}, {0, 0, dz, 0}}};
}

/* Sets `old` to walk the given grid's elements in the order of the returned one's. */
static OzGrid reorder_grid(const OzGrid *grid, int order, OzAxes *old) {
  const int turns[6][3] = {{0, 1, 2}, {0, 2, 1}, {1, 0, 2}, {1, 2, 0}, {2, 0, 1}, {2, 1, 0}};
  const ptrdiff_t strides[3] = {1, grid->size[0], (ptrdiff_t)grid->size[0] * grid->size[1]};
  OzGrid result = *grid;
  *old = (OzAxes){0};
  for (int axis = 0; axis < 3; axis++) {
    int from = turns[order / 8][axis], sign = order >> axis & 1 ? -1 : 1;
    int start = sign < 0 ? grid->size[from] - 1 : 0;
    result.size[axis] = grid->size[from];
    old->stride[axis] = sign * strides[from];
    old->origin += start * strides[from];
    for (int row = 0; row < 3; row++) {
      result.affine[row][axis] = sign * grid->affine[row][from];
      result.affine[row][3] += start * grid->affine[row][from];
    }
  }
  return result;
}

OzImage *oz_test_reorder_image(const OzImage *image, int order) {
  OzAxes old;
  OzGrid grid = reorder_grid(&image->grid, order, &old);
  size_t size = oz_scalar_size(image->voxels.type);
  char *data = g_malloc_n(oz_grid_count(&grid) * image->n_frames, size), *next = data;
  for (int frame = 0; frame < image->n_frames; frame++) {
    const char *from = oz_image_frame(image, frame).data;
    for (int k = 0; k < grid.size[2]; k++)
      for (int j = 0; j < grid.size[1]; j++)
        for (int i = 0; i < grid.size[0]; i++, next += size)
          memcpy(next, from + oz_axes_index(&old, i, j, k) * size, size);
  }
  OzImage *result = oz_image_new(&grid, image->n_frames, image->voxels.type, data);
  result->voxels.slope = image->voxels.slope;
  result->voxels.intercept = image->voxels.intercept;
  oz_image_finish(result);
  return result;
}

OzMask *oz_test_reorder_mask(OzMask *mask, int order) {
  OzAxes old;
  OzGrid grid = reorder_grid(&mask->grid, order, &old);
  OzMask *result = oz_resample_mask(mask, &grid, NULL);
  g_assert_nonnull(result);
  return result;
}

/* A zombie has ended. GLib never reaps one that was killed while the leak checker traced it. */
gboolean oz_test_has_gpu_helper(void) {
  g_autoptr(GDir) processes = g_dir_open("/proc", 0, NULL);
  g_autofree char *pattern = g_strdup_printf("* (organza-gpu) ? %d *", getpid());
  for (const char *id; (id = g_dir_read_name(processes)) != NULL;) {
    g_autofree char *path = g_build_filename("/proc", id, "stat", NULL), *status = NULL;
    if (g_file_get_contents(path, &status, NULL, NULL) && g_pattern_match_simple(pattern, status) &&
        strstr(status, ") Z ") == NULL)
      return TRUE;
  }
  return FALSE;
}
