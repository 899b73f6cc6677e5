/* A look-up table: a modality LUT, or one channel of a palette. */
#pragma once

#include "engine/dicom/oz-dataset.h"

typedef struct {
  guint16 *entries;
  int count;
  int first; /* the value that the first entry is for */
  int bits;  /* of an entry, from 8 to 16 */
} OzLut;

/* Both return FALSE when the data is shorter than its descriptor says. */
gboolean oz_lut_init(OzLut *lut, const guint16 descriptor[3], const void *data, size_t size);
gboolean oz_lut_read(OzLut *lut, OzDataset dataset, OzDicomTag descriptor_tag, OzDicomTag data_tag);
void oz_lut_clear(OzLut *lut);

/* Values beyond the table take its first or last entry. */
static inline guint16 oz_lut_apply(const OzLut *lut, double value) {
  double index = value - lut->first;
  return lut->entries[index > 0 ? (int)MIN(index, lut->count - 1) : 0];
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OzLut, oz_lut_clear)
