#include "demo/oz-phantom.h"

#include "base/oz-error.h"
#include "demo/oz-anatomy.h"
#include "demo/oz-painter.h"

#define N_SLICES 96
#define SLICE_MM 2.5F
#define LOWEST_SLICE_MM (-115.0F)

static const OzStructure structures[] = {
    {OZ_ORGAN_SPLEEN, "spleen", "Spleen", 0x9d6ce0},
    {OZ_ORGAN_RIGHT_KIDNEY, "right_kidney", "Right kidney", 0xf08a3c},
    {OZ_ORGAN_LEFT_KIDNEY, "left_kidney", "Left kidney", 0xf2d13d},
    {OZ_ORGAN_GALLBLADDER, "gallbladder", "Gallbladder", 0x46c46a},
    {OZ_ORGAN_ESOPHAGUS, "esophagus", "Esophagus", 0x7fe3e0},
    {OZ_ORGAN_LIVER, "liver", "Liver", 0xd9675f},
    {OZ_ORGAN_STOMACH, "stomach", "Stomach", 0x4b9bf0},
    {OZ_ORGAN_AORTA, "aorta", "Aorta", 0xff2d55},
    {OZ_ORGAN_VENA_CAVA, "inferior_vena_cava", "Inferior vena cava", 0x3d5af1},
    {OZ_ORGAN_PORTAL_VEIN, "portal_and_splenic_vein", "Portal and splenic vein", 0x14b8a6},
    {OZ_ORGAN_PANCREAS, "pancreas", "Pancreas", 0xffc4a3},
    {OZ_ORGAN_RIGHT_ADRENAL, "right_adrenal_gland", "Right adrenal gland", 0xc5f24a},
    {OZ_ORGAN_LEFT_ADRENAL, "left_adrenal_gland", "Left adrenal gland", 0xf77fd8},
};

/* The painter's axes run left and back, against those of patient space. */
static OzGrid phantom_grid(void) {
  double pixel = OZ_PLANE_PIXEL_MM, corner = pixel * (OZ_PLANE_SIZE - 1) / 2;
  return (OzGrid){
      .size = {OZ_PLANE_SIZE, OZ_PLANE_SIZE, N_SLICES},
      .affine = {{-pixel, 0, 0, corner}, {0, -pixel, 0, corner}, {0, 0, SLICE_MM, LOWEST_SLICE_MM}},
  };
}

static gboolean paint_slices(gint16 *values, guint16 *labels, GCancellable *cancellable,
                             GError **error) {
#pragma omp parallel
  {
    g_autoptr(OzPainter) painter = oz_painter_new();
#pragma omp for schedule(dynamic)
    for (int slice = 0; slice < N_SLICES; slice++) {
      size_t first = (size_t)slice * OZ_PLANE_SIZE * OZ_PLANE_SIZE;
      if (!g_cancellable_is_cancelled(cancellable))
        oz_painter_paint(painter, LOWEST_SLICE_MM + slice * SLICE_MM, values + first,
                         labels + first);
    }
  }
  return !g_cancellable_set_error_if_cancelled(cancellable, error);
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
  for (size_t i = 0; i < G_N_ELEMENTS(structures); i++)
    oz_mask_set_structure(mask, oz_structure_copy(&structures[i]));
  *truth = g_steal_pointer(&mask);
  *image = oz_image_new(&grid, 1, OZ_INT16, g_steal_pointer(&values));
  oz_image_finish(*image);
  return TRUE;
}
