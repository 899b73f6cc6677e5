#include "engine/io/oz-split-overlaps.h"

#define BLOCK 4096

/* Voxels that hold a label somewhere. Most of a structure's volume is background. */
typedef struct {
  int frame;
  size_t first, end;
} Block;

static GArray *find_blocks(const OzMask *part) {
  static const guint16 background[BLOCK];
  GArray *blocks = g_array_new(FALSE, FALSE, sizeof(Block));
  const size_t count = oz_grid_count(&part->grid);
  for (int frame = 0; frame < part->n_frames; frame++) {
    const guint16 *labels = part->labels[frame];
    for (size_t first = 0; labels != NULL && first < count; first += BLOCK) {
      Block block = {frame, first, MIN(first + BLOCK, count)};
      if (memcmp(labels + first, background, (block.end - first) * sizeof *labels) != 0)
        g_array_append_val(blocks, block);
    }
  }
  return blocks;
}

static gboolean has_room(const OzMask *mask, const OzMask *part, const GArray *blocks) {
  for (guint n = 0; n < blocks->len; n++) {
    const Block *block = &g_array_index(blocks, Block, n);
    const guint16 *taken = mask->labels[block->frame], *wanted = part->labels[block->frame];
    gboolean collides = FALSE;
    for (size_t i = block->first; taken != NULL && i < block->end; i++)
      collides |= (taken[i] != 0) & (wanted[i] != 0);
    if (collides)
      return FALSE;
  }
  return TRUE;
}

static gboolean shares_a_number(const OzMask *mask, const OzMask *part) {
  for (guint i = 0; i < part->structures->len; i++)
    if (oz_mask_find_structure(mask, ((OzStructure *)part->structures->pdata[i])->number) != NULL)
      return TRUE;
  return FALSE;
}

/* Returns the mask that took the voxels, as `number`, or as they are when that is 0. */
static OzMask *add_voxels(GPtrArray *masks, const OzMask *part, guint16 number, GError **error) {
  g_autoptr(GArray) blocks = find_blocks(part);
  guint place = 0;
  while (place < masks->len && (!has_room(masks->pdata[place], part, blocks) ||
                                (number == 0 && shares_a_number(masks->pdata[place], part))))
    place++;
  if (place == masks->len) {
    OzMask *further = oz_mask_new(&part->grid, part->n_frames);
    further->source = part->source;
    further->oriented = part->oriented;
    g_ptr_array_add(masks, further);
  }
  OzMask *mask = masks->pdata[place];
  oz_mask_add_caveats(mask, &part->caveats);
  for (int frame = 0; frame < part->n_frames; frame++)
    if (oz_mask_ensure_frame(mask, frame, error) == NULL)
      return NULL;
  for (guint n = 0; n < blocks->len; n++) {
    const Block *block = &g_array_index(blocks, Block, n);
    const guint16 *labels = part->labels[block->frame];
    for (size_t i = block->first; i < block->end; i++)
      if (labels[i] != 0)
        mask->labels[block->frame][i] = number != 0 ? number : labels[i];
  }
  return mask;
}

gboolean oz_split_overlaps_add(GPtrArray *masks, const OzMask *part, OzStructure *structure,
                               GError **error) {
  OzMask *mask = add_voxels(masks, part, structure->number, error);
  if (mask != NULL)
    oz_mask_set_structure(mask, structure);
  else
    oz_structure_free(structure);
  return mask != NULL;
}

gboolean oz_split_overlaps_add_group(GPtrArray *masks, const OzMask *part, GError **error) {
  OzMask *mask = add_voxels(masks, part, 0, error);
  for (guint i = 0; mask != NULL && i < part->structures->len; i++)
    oz_mask_set_structure(mask, oz_structure_copy(part->structures->pdata[i]));
  return mask != NULL;
}
