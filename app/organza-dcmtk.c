/* The DCMTK helper, which the other two programs start to write an object or to reach a PACS. */
#include <stdlib.h>

#include "engine/dicom/oz-dcmtk-protocol.h"
#include "engine/os/oz-helper-child.h"
#include "engine/pacs/oz-pacs-protocol.h"

int main(void) {
  oz_helper_child_init();
  oz_helper_child_watch_parent();
  OzDcmtkRequest request;
  if (!oz_helper_child_receive(&request, sizeof request))
    return EXIT_FAILURE;
  g_autofree char *dataset = g_malloc(request.size);
  if (!oz_helper_child_receive(dataset, request.size))
    return EXIT_FAILURE;
  oz_dcmtk_init();
  const gboolean succeeded =
      request.job == OZ_DCMTK_NETWORK
          ? oz_pacs_helper_run(dataset, request.size)
          : oz_dcmtk_encode(dataset, request.size, request.job == OZ_DCMTK_ENCODE_IMPLICIT);
  return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}
