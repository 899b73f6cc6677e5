/* The segmentations of MITK before 2023, which called a group a layer and described each label in
 * XML. Every layer counts its labels from 1. */
#pragma once

#include "engine/io/oz-volume-header.h"

/* Whether a NRRD header's keys and values describe such labels. */
gboolean oz_mitk_layers_are_in(GHashTable *pairs);

/* As oz_nrrd_merge_groups(). A label whose number an earlier layer has gets the next free one. */
GPtrArray *oz_mitk_layers_merge(OzMask *stored, const OzVolumeHeader *header, GError **error);
