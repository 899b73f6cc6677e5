#include "engine/labels/oz-rle-mask.h"

#define BLOCK_VOXELS ((size_t)32 << 10)

struct _OzRleMask {
  int n_frames;
  size_t n_voxels, n_blocks; /* of one frame */
  GPtrArray **blocks;        /* for each frame */
  guint8 *stale;             /* for each block of each frame */
};

static OzRleMask *packed_new(int n_frames, size_t n_voxels) {
  const size_t n_blocks = (n_voxels + BLOCK_VOXELS - 1) / BLOCK_VOXELS;
  OzRleMask *self = g_new(OzRleMask, 1);
  *self = (OzRleMask){n_frames, n_voxels, n_blocks, g_new0(GPtrArray *, n_frames),
                      g_new0(guint8, n_blocks * n_frames)};
  return self;
}

OzRleMask *oz_rle_mask_new(const OzMask *mask) {
  OzRleMask *self = packed_new(mask->n_frames, oz_grid_count(&mask->grid));
  memset(self->stale, TRUE, self->n_blocks * self->n_frames);
  oz_rle_mask_refresh(self, mask);
  return self;
}

static gpointer share_block(gconstpointer block, gpointer unused) {
  return block != NULL ? g_bytes_ref((GBytes *)block) : NULL;
}

OzRleMask *oz_rle_mask_copy(const OzRleMask *self) {
  OzRleMask *copy = packed_new(self->n_frames, self->n_voxels);
  for (int frame = 0; frame < self->n_frames; frame++)
    if (self->blocks[frame] != NULL)
      copy->blocks[frame] = g_ptr_array_copy(self->blocks[frame], share_block, NULL);
  return copy;
}

void oz_rle_mask_free(OzRleMask *self) {
  for (int frame = 0; frame < self->n_frames; frame++)
    g_clear_pointer(&self->blocks[frame], g_ptr_array_unref);
  g_free(self->blocks);
  g_free(self->stale);
  g_free(self);
}

void oz_rle_mask_touch(OzRleMask *self, int frame, const GArray *runs) {
  guint8 *stale = self->stale + frame * self->n_blocks;
  for (guint i = 0; i < runs->len; i++) {
    const OzRun *run = &g_array_index(runs, OzRun, i);
    for (size_t block = run->start / BLOCK_VOXELS; block * BLOCK_VOXELS < run->start + run->length;
         block++)
      stale[block] = TRUE;
  }
}

static GBytes *pack_block(const guint16 *labels, size_t start, size_t limit) {
  if (labels[start] == 0 &&
      memcmp(labels + start, labels + start + 1, (limit - start - 1) * sizeof *labels) == 0)
    return NULL;
  g_autoptr(GArray) runs = oz_runs_new();
  for (size_t end; start < limit; start = end) {
    end = oz_runs_find_end(labels, start, limit);
    if (labels[start] != 0)
      oz_runs_add(runs, start, end - start, 0, labels[start]);
  }
  return oz_runs_encode(runs);
}

static void refresh_frame(OzRleMask *self, int frame, const guint16 *labels) {
  if (self->blocks[frame] == NULL) {
    self->blocks[frame] = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_ptr_array_set_size(self->blocks[frame], (int)self->n_blocks);
  }
  const guint8 *stale = self->stale + frame * self->n_blocks;
  gpointer *blocks = self->blocks[frame]->pdata;
  for (size_t block = 0; block < self->n_blocks; block++) {
    if (!stale[block])
      continue;
    g_bytes_unref(blocks[block]);
    blocks[block] =
        pack_block(labels, block * BLOCK_VOXELS, MIN((block + 1) * BLOCK_VOXELS, self->n_voxels));
  }
}

void oz_rle_mask_refresh(OzRleMask *self, const OzMask *mask) {
  for (int frame = 0; frame < self->n_frames; frame++) {
    if (mask->labels[frame] != NULL)
      refresh_frame(self, frame, mask->labels[frame]);
    else
      g_clear_pointer(&self->blocks[frame], g_ptr_array_unref);
    memset(self->stale + frame * self->n_blocks, FALSE, self->n_blocks);
  }
}

const GPtrArray *oz_rle_mask_get_blocks(const OzRleMask *self, int frame) {
  return self->blocks[frame];
}

size_t oz_rle_mask_get_size(const OzRleMask *self) {
  const size_t overhead = 64; /* of a GBytes and its two allocations */
  size_t size = 0;
  for (int frame = 0; frame < self->n_frames; frame++) {
    for (size_t i = 0; self->blocks[frame] != NULL && i < self->n_blocks; i++) {
      GBytes *block = self->blocks[frame]->pdata[i];
      size += sizeof(gpointer) + (block != NULL ? overhead + g_bytes_get_size(block) : 0);
    }
  }
  return size;
}

OzMask *oz_rle_mask_expand(const OzRleMask *self, const OzMask *model, GError **error) {
  g_autoptr(OzMask) mask = oz_mask_new_like(model);
  for (int frame = 0; frame < self->n_frames; frame++) {
    if (self->blocks[frame] == NULL)
      continue;
    guint16 *labels = oz_mask_ensure_frame(mask, frame, error);
    if (labels == NULL)
      return NULL;
    for (size_t i = 0; i < self->n_blocks; i++)
      if (self->blocks[frame]->pdata[i] != NULL)
        oz_runs_write(self->blocks[frame]->pdata[i], labels);
  }
  return g_steal_pointer(&mask);
}
