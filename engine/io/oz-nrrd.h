/* NRRD: a .nrrd file, a .nhdr header with its data, or 3D Slicer's .seg.nrrd. Errors do not name
 * the file. */
#pragma once

#include "engine/io/oz-format.h"

/* For each layer, what Slicer's pairs cannot say: its origin, and its structures' keys. */
#define OZ_NRRD_DESCRIPTION_KEY "Organza_Layer%u"

gboolean oz_nrrd_recognise(const char *start);
OzVolumeHeader *oz_nrrd_read_header(const char *path, GError **error);

/* Whether a header's keys and values, which can be NULL, describe segments. */
gboolean oz_nrrd_has_segments(GHashTable *pairs);

/* From the header alone, for a mask without labels. `pairs` can be NULL. */
void oz_nrrd_read_first_layer_structures(OzMask *mask, GHashTable *pairs);

/* Makes an OzMask of each layer, with its segments as structures. Takes the label maps of `layers`,
 * which was read with a frame for each. */
GPtrArray *oz_nrrd_split_layers(OzMask *layers, GHashTable *pairs, GError **error);

/* The same two for MITK's groups of labels, which share a mask where they do not overlap. */
gboolean oz_nrrd_has_groups(GHashTable *pairs);
GPtrArray *oz_nrrd_merge_groups(OzMask *stored, const OzVolumeHeader *header, GError **error);

gboolean oz_nrrd_write_image(const OzOutput *output, GError **error);
/* The masks become layers. */
gboolean oz_nrrd_write_masks(const OzOutput *output, GError **error);
