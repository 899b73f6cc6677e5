#include "engine/dicom/oz-references.h"

const char *oz_references_of_contour(OzDataset contour) {
  return oz_dataset_text(oz_dataset_item(contour, OZ_TAG_CONTOUR_IMAGES),
                         OZ_TAG_REFERENCED_INSTANCE);
}

const char *oz_references_of_frame(OzDataset derivation) {
  return oz_dataset_text(oz_dataset_item(derivation, OZ_TAG_SOURCE_IMAGES),
                         OZ_TAG_REFERENCED_INSTANCE);
}

static void add_used(OzReferences *references, const char *uid) {
  if (*uid != '\0')
    g_hash_table_add(references->used, (gpointer)uid);
}

static void read_series(OzReferences *references, OzDataset series, OzDicomTag list) {
  references->series_uid = oz_dataset_text(series, OZ_TAG_SERIES_UID);
  OzDataset items = oz_dataset_items(series, list);
  for (OzDataset item; oz_dataset_next(&items, &item);) {
    const char *uid = oz_dataset_text(item, OZ_TAG_REFERENCED_INSTANCE);
    if (*uid != '\0' && !g_hash_table_contains(references->listed, uid))
      g_hash_table_insert(references->listed, (gpointer)uid,
                          GUINT_TO_POINTER(g_hash_table_size(references->listed) + 1));
  }
}

static void read_rtstruct(OzReferences *references, OzDataset dataset) {
  OzDataset space = oz_dataset_item(dataset, OZ_TAG_RT_FRAMES_OF_REFERENCE);
  read_series(references,
              oz_dataset_item(oz_dataset_item(space, OZ_TAG_RT_STUDIES), OZ_TAG_RT_SERIES),
              OZ_TAG_CONTOUR_IMAGES);
  OzDataset outlines = oz_dataset_items(dataset, OZ_TAG_ROI_CONTOURS);
  for (OzDataset outline; oz_dataset_next(&outlines, &outline);) {
    OzDataset contours = oz_dataset_items(outline, OZ_TAG_CONTOURS);
    for (OzDataset contour; oz_dataset_next(&contours, &contour);)
      add_used(references, oz_references_of_contour(contour));
  }
}

static void read_seg(OzReferences *references, OzDataset dataset) {
  read_series(references, oz_dataset_item(dataset, OZ_TAG_REFERENCED_SERIES),
              OZ_TAG_REFERENCED_INSTANCES);
  OzDataset frames = oz_dataset_items(dataset, OZ_TAG_FRAME_GROUPS);
  for (OzDataset frame; oz_dataset_next(&frames, &frame);)
    add_used(references, oz_references_of_frame(oz_dataset_item(frame, OZ_TAG_DERIVATION_IMAGES)));
}

OzReferences oz_references_read(const OzDicomFile *file) {
  OzReferences references = {"", g_hash_table_new(g_str_hash, g_str_equal),
                             g_hash_table_new(g_str_hash, g_str_equal)};
  if (oz_dicom_file_is_seg(file))
    read_seg(&references, file->dataset);
  else
    read_rtstruct(&references, file->dataset);
  return references;
}

void oz_references_clear(OzReferences *references) {
  g_clear_pointer(&references->listed, g_hash_table_unref);
  g_clear_pointer(&references->used, g_hash_table_unref);
}

gboolean oz_references_name(const OzReferences *references, const OzImage *image) {
  if (image == NULL || image->dicom == NULL)
    return FALSE;
  for (guint i = 0; i < image->dicom->slices->len; i++) {
    const OzSourceSlice *slice = &g_array_index(image->dicom->slices, OzSourceSlice, i);
    if (g_hash_table_contains(references->used, slice->instance_uid) ||
        (*slice->series_uid != '\0' && g_str_equal(slice->series_uid, references->series_uid)))
      return TRUE;
  }
  return FALSE;
}

gboolean oz_references_list_series(const OzReferences *references) {
  return g_hash_table_size(references->listed) > g_hash_table_size(references->used);
}
