/* Between the programs and their DCMTK helper, which are always of one build. A helper does one job
 * and exits. Its first message is an OzDcmtkRequest, which a data set (oz-dataset.h) follows. */
#pragma once

#include <glib.h>

#define OZ_DCMTK_PROGRAM "organza-dcmtk"

typedef enum {
  /* The answer is a file of that data set, in parts that each start with their size as a guint32.
   * The last is empty. The helper exits without it if it fails. */
  OZ_DCMTK_ENCODE_EXPLICIT,
  OZ_DCMTK_ENCODE_IMPLICIT,
  OZ_DCMTK_NETWORK, /* goes on as engine/pacs/oz-pacs-protocol.h says */
} OzDcmtkJob;

typedef struct {
  OzDcmtkJob job;
  guint32 size; /* of the data set */
} OzDcmtkRequest;

/* In the helper. */
void oz_dcmtk_init(void);
gboolean oz_dcmtk_encode(const char *dataset, size_t size, gboolean is_implicit);
