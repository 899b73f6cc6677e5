#include "engine/segment/oz-segment-box.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

#define MOST_NAMES 6

/* There and back */

OzImage *oz_segment_box_crop(const OzImage *image, const OzBox *context, GError **error) {
  const OzGrid grid = oz_box_to_grid(context, &image->grid);
  if (oz_grid_count(&grid) == oz_grid_count(&image->grid))
    return oz_image_ref((OzImage *)image);
  const size_t width = oz_scalar_size(image->voxels.type), row_bytes = grid.size[0] * width;
  char *data = oz_try_alloc(oz_grid_count(&grid) * image->n_frames, width, error), *row = data;
  if (data == NULL)
    return NULL;
  for (int frame = 0; frame < image->n_frames; frame++) {
    const char *source = oz_image_frame(image, frame).data;
    for (int k = context->first[2]; k <= context->last[2]; k++)
      for (int j = context->first[1]; j <= context->last[1]; j++, row += row_bytes)
        memcpy(row, source + (oz_grid_row_start(&image->grid, j, k) + context->first[0]) * width,
               row_bytes);
  }
  OzImage *cropped = oz_image_new(&grid, image->n_frames, image->voxels.type, data);
  cropped->voxels.slope = image->voxels.slope;
  cropped->voxels.intercept = image->voxels.intercept;
  cropped->oriented = image->oriented;
  cropped->modality = g_strdup(image->modality);
  cropped->padding = image->padding;
  oz_image_finish(cropped);
  return cropped;
}

/* Where a label was found. */
enum { INSIDE = 1, OUTSIDE = 2 };

/* `found` holds the context's labels. */
static void paste(const guint16 *found, const OzBox *context, const OzBox *box, const OzGrid *grid,
                  guint16 *labels, guint8 *places) {
  for (int k = context->first[2]; k <= context->last[2]; k++) {
    for (int j = context->first[1]; j <= context->last[1]; j++) {
      const gboolean crosses =
          k >= box->first[2] && k <= box->last[2] && j >= box->first[1] && j <= box->last[1];
      guint16 *row = labels + oz_grid_row_start(grid, j, k);
      for (int i = context->first[0]; i <= context->last[0]; i++, found++) {
        if (*found == 0)
          continue;
        const gboolean is_inside = crosses && i >= box->first[0] && i <= box->last[0];
        places[*found] |= is_inside ? INSIDE : OUTSIDE;
        if (is_inside)
          row[i] = *found;
      }
    }
  }
}

/* Warnings */

static void warn_of_the_box(OzMask *mask, const guint8 *places) {
  g_autoptr(GString) cut = g_string_new(NULL);
  int n_cut = 0, anywhere = 0;
  for (guint i = 0; i < mask->structures->len; i++) {
    const OzStructure *structure = mask->structures->pdata[i];
    anywhere |= places[structure->number];
    if (places[structure->number] != (INSIDE | OUTSIDE) || ++n_cut > MOST_NAMES + 1)
      continue;
    g_autofree char *name = oz_structure_display_name(structure);
    g_string_append_printf(cut, "%s%s", n_cut > 1 ? ", " : "", n_cut > MOST_NAMES ? "…" : name);
  }
  if (anywhere == OUTSIDE)
    g_ptr_array_add(mask->warnings,
                    g_strdup(_("The model found none of its structures in the box.")));
  else if (n_cut > 0)
    g_ptr_array_add(mask->warnings,
                    /* Translators: %s is a list of structures. */
                    g_strdup_printf(_("Cut by the box, and so incomplete: %s"), cut->str));
}

/* The edges of the context that `found` covers lie beyond the box, and are left behind. */
static void limit_to_box(OzMask *mask, const OzMask *found, const OzBox *box) {
  mask->caveats.kinds = found->caveats.kinds;
  for (guint i = 0; i < oz_caveats_count_limits(&found->caveats); i++) {
    const OzLimit *limit = oz_caveats_get_limit(&found->caveats, i);
    if (limit->kind == OZ_LIMIT_BOX)
      oz_caveats_add_limit(&mask->caveats, OZ_LIMIT_BOX, &limit->grid);
  }
  const OzGrid inside = oz_box_to_grid(box, &mask->grid);
  if (oz_grid_equal(&inside, &mask->grid))
    return;
  oz_mask_add_caveats(mask, &(OzCaveats){.kinds = OZ_CAVEAT_BOX});
  oz_caveats_add_limit(&mask->caveats, OZ_LIMIT_BOX, &inside);
}

gboolean oz_segment_box_check(const OzBox *box, const OzGrid *grid, GError **error) {
  for (int axis = 0; axis < 3; axis++) {
    if (box->first[axis] >= 0 && box->first[axis] <= box->last[axis] &&
        box->last[axis] < grid->size[axis])
      continue;
    g_set_error(error, G_IO_ERROR, G_IO_ERROR_INVALID_ARGUMENT,
                _("The box must lie within the image, whose voxels are 0:%d,0:%d,0:%d"),
                grid->size[0] - 1, grid->size[1] - 1, grid->size[2] - 1);
    return FALSE;
  }
  return TRUE;
}

OzMask *oz_segment_box_paste(OzMask *found, const OzBox *context, const OzBox *box,
                             const OzImage *image, GError **error) {
  g_autoptr(OzMask) mask = oz_mask_new_for_image(image);
  g_autofree guint8 *places = g_new0(guint8, G_MAXUINT16 + 1);
  for (int frame = 0; frame < image->n_frames; frame++) {
    guint16 *labels = oz_mask_ensure_frame(mask, frame, error);
    if (labels == NULL)
      return NULL;
    paste(found->labels[frame], context, box, &image->grid, labels, places);
    g_clear_pointer(&found->labels[frame], g_free);
  }
  mask->origin = found->origin;
  mask->model = g_steal_pointer(&found->model);
  for (guint i = 0; i < found->structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(found->structures->pdata[i]));
  g_ptr_array_extend(mask->warnings, found->warnings, (GCopyFunc)(GCallback)g_strdup, NULL);
  limit_to_box(mask, found, box);
  warn_of_the_box(mask, places);
  return g_steal_pointer(&mask);
}
