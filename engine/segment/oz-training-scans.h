/* The order in which a model's training scans were stored. */
#pragma once

#include <gio/gio.h>

/* Letters such as "LPS" from the headers of volumes, or of those in folders. nnU-Net's folder of a
 * data set stands for its imagesTr. Fails where they differ or do not say. */
char *oz_training_scans_find_orientation(const char *const *paths, GCancellable *cancellable,
                                         GError **error);
