#include "engine/phantom/oz-phantom.h"

#include "engine/base/oz-error.h"
#include "engine/phantom/oz-anatomy.h"
#include "engine/phantom/oz-phantom-rasterizer.h"
#include "engine/volume/oz-term.h"

#define N_SLICES 96
#define SLICE_MM 2.5F
#define LOWEST_SLICE_MM (-115.0F)

static const struct {
  const char *key;
  OzOrgan organ;
} organs[] = {
    {"spleen", OZ_ORGAN_SPLEEN},
    {"right_kidney", OZ_ORGAN_RIGHT_KIDNEY},
    {"left_kidney", OZ_ORGAN_LEFT_KIDNEY},
    {"gallbladder", OZ_ORGAN_GALLBLADDER},
    {"esophagus", OZ_ORGAN_ESOPHAGUS},
    {"liver", OZ_ORGAN_LIVER},
    {"stomach", OZ_ORGAN_STOMACH},
    {"aorta", OZ_ORGAN_AORTA},
    {"inferior_vena_cava", OZ_ORGAN_VENA_CAVA},
    {"portal_and_splenic_vein", OZ_ORGAN_PORTAL_VEIN},
    {"pancreas", OZ_ORGAN_PANCREAS},
    {"right_adrenal_gland", OZ_ORGAN_RIGHT_ADRENAL},
    {"left_adrenal_gland", OZ_ORGAN_LEFT_ADRENAL},
};

/* The painter's axes run left and back, against those of patient space. */
static OzGrid phantom_grid(void) {
  double pixel = OZ_PHANTOM_SLICE_PIXEL_MM, corner = pixel * (OZ_PHANTOM_SLICE_SIZE - 1) / 2;
  return (OzGrid){
      .size = {OZ_PHANTOM_SLICE_SIZE, OZ_PHANTOM_SLICE_SIZE, N_SLICES},
      .affine = {{-pixel, 0, 0, corner}, {0, -pixel, 0, corner}, {0, 0, SLICE_MM, LOWEST_SLICE_MM}},
  };
}

static gboolean paint_slices(gint16 *values, guint16 *labels, GCancellable *cancellable,
                             GError **error) {
#pragma omp parallel
  {
    g_autoptr(OzPhantomRasterizer) painter = oz_phantom_rasterizer_new();
#pragma omp for schedule(dynamic)
    for (int slice = 0; slice < N_SLICES; slice++) {
      size_t first = (size_t)slice * OZ_PHANTOM_SLICE_SIZE * OZ_PHANTOM_SLICE_SIZE;
      if (!g_cancellable_is_cancelled(cancellable))
        oz_phantom_rasterizer_paint(painter, LOWEST_SLICE_MM + slice * SLICE_MM, values + first,
                                    labels + first);
    }
  }
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
}

static void name_organs(OzMask *mask) {
  for (size_t i = 0; i < G_N_ELEMENTS(organs); i++)
    oz_mask_set_structure(mask,
                          oz_structure_new_for_term(organs[i].organ, oz_term_find(organs[i].key)));
}

gboolean oz_phantom_generate(OzImage **image, OzMask **truth, GCancellable *cancellable,
                             GError **error) {
  OzGrid grid = phantom_grid();
  g_autofree gint16 *values = oz_try_alloc(oz_grid_count(&grid), sizeof *values, error);
  if (values == NULL)
    return FALSE;
  g_autoptr(OzMask) mask = oz_mask_new(&grid, 1);
  guint16 *labels = oz_mask_ensure_frame(mask, 0, error);
  if (labels == NULL || !paint_slices(values, labels, cancellable, error))
    return FALSE;

  mask->origin = OZ_ORIGIN_SYNTHETIC;
  name_organs(mask);
  *truth = g_steal_pointer(&mask);
  *image = oz_image_new(&grid, 1, OZ_INT16, g_steal_pointer(&values));
  oz_image_finish(*image);
  return TRUE;
}
