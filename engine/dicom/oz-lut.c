#include "engine/dicom/oz-lut.h"

#define MOST_ENTRIES 65536

gboolean oz_lut_init(OzLut *lut, const guint16 descriptor[3], const void *data, size_t size) {
  size_t count = descriptor[0] != 0 ? descriptor[0] : MOST_ENTRIES;
  *lut = (OzLut){NULL, (int)count, descriptor[1], CLAMP(descriptor[2], 8, 16)};
  /* Entries of 8 bits are written two to a word, or one. */
  gboolean is_packed = lut->bits == 8 && size < 2 * count;
  if (size < (is_packed ? count : 2 * count))
    return FALSE;
  lut->entries = is_packed ? g_new(guint16, count) : g_memdup2(data, 2 * count);
  for (size_t i = 0; is_packed && i < count; i++)
    lut->entries[i] = ((const guint8 *)data)[i];
  /* Some writers say 8 bits of entries that have 16. */
  for (size_t i = 0; i < count; i++)
    if (lut->entries[i] >> lut->bits != 0)
      lut->bits = 16;
  return TRUE;
}

gboolean oz_lut_read(OzLut *lut, OzDataset dataset, OzDicomTag descriptor_tag,
                     OzDicomTag data_tag) {
  g_autofree double *numbers = g_new(double, MOST_ENTRIES);
  g_autofree guint16 *words = g_new0(guint16, MOST_ENTRIES);
  if (oz_dataset_numbers(dataset, descriptor_tag, numbers, 3) != 3)
    return FALSE;
  const guint16 descriptor[3] = {(guint16)numbers[0], (guint16)numbers[1], (guint16)numbers[2]};
  size_t count = oz_dataset_numbers(dataset, data_tag, numbers, MOST_ENTRIES);
  for (size_t i = 0; i < count; i++)
    words[i] = (guint16)numbers[i];
  return oz_lut_init(lut, descriptor, words, count * sizeof *words);
}

void oz_lut_clear(OzLut *lut) {
  g_clear_pointer(&lut->entries, g_free);
}
