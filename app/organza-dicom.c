/* The DICOM helper, which the other two programs start. */
#include "dicom/oz-dicom-protocol.h"

int main(void) {
  return oz_dicom_helper_main();
}
