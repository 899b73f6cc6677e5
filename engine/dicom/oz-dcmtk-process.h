/* The DCMTK helper, as the programs see it. */
#pragma once

#include "engine/dicom/oz-dcmtk-protocol.h"
#include "engine/os/oz-helper-process.h"

/* Starts a helper, and gives it its job. `dataset` is as oz-dataset.h writes it. */
OzHelperProcess *oz_dcmtk_process_start(OzDcmtkJob job, const GByteArray *dataset,
                                        GCancellable *cancellable, GError **error);

/* As oz_helper_process_receive(), with a message for the user if the helper has ended. */
gboolean oz_dcmtk_process_receive(OzHelperProcess *helper, void *data, size_t size,
                                  GCancellable *cancellable, GError **error);
