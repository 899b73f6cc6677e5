/* The DICOM helper, which the other two programs start. */
#include "base/oz-allocation-guard.h"
#include "dicom/oz-dicom-protocol.h"

int main(void) {
  oz_allocation_guard_install(oz_dicom_helper_out_of_memory);
  return oz_dicom_helper_main();
}
