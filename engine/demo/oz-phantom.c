#include "demo/oz-phantom.h"

#include "base/oz-error.h"
#include "demo/oz-anatomy.h"
#include "demo/oz-painter.h"

#define N_SLICES 96
#define SLICE_MM 2.5F
#define LOWEST_SLICE_MM (-115.0F)

static const struct {
  const char *key, *name;
  OzOrgan organ;
  guint32 color;
} organs[] = {
    {"spleen", "Spleen", OZ_ORGAN_SPLEEN, 0x9d6ce0},
    {"right_kidney", "Right kidney", OZ_ORGAN_RIGHT_KIDNEY, 0xf08a3c},
    {"left_kidney", "Left kidney", OZ_ORGAN_LEFT_KIDNEY, 0xf2d13d},
    {"gallbladder", "Gallbladder", OZ_ORGAN_GALLBLADDER, 0x46c46a},
    {"esophagus", "Esophagus", OZ_ORGAN_ESOPHAGUS, 0x7fe3e0},
    {"liver", "Liver", OZ_ORGAN_LIVER, 0xd9675f},
    {"stomach", "Stomach", OZ_ORGAN_STOMACH, 0x4b9bf0},
    {"aorta", "Aorta", OZ_ORGAN_AORTA, 0xff2d55},
    {"inferior_vena_cava", "Inferior vena cava", OZ_ORGAN_VENA_CAVA, 0x3d5af1},
    {"portal_and_splenic_vein", "Portal and splenic vein", OZ_ORGAN_PORTAL_VEIN, 0x14b8a6},
    {"pancreas", "Pancreas", OZ_ORGAN_PANCREAS, 0xffc4a3},
    {"right_adrenal_gland", "Right adrenal gland", OZ_ORGAN_RIGHT_ADRENAL, 0xc5f24a},
    {"left_adrenal_gland", "Left adrenal gland", OZ_ORGAN_LEFT_ADRENAL, 0xf77fd8},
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

static void name_organs(OzMask *mask) {
  for (size_t i = 0; i < G_N_ELEMENTS(organs); i++) {
    OzStructure *structure = oz_structure_new(organs[i].organ);
    structure->key = g_strdup(organs[i].key);
    structure->name = g_strdup(organs[i].name);
    structure->color = organs[i].color;
    oz_mask_set_structure(mask, structure);
  }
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
