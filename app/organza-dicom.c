/* The DICOM helper, which the other two programs start. */
#include "engine/dicom/oz-dicom-protocol.h"
#include "engine/os/oz-allocation-guard.h"

int main(void) {
  oz_allocation_guard_install(oz_dicom_helper_out_of_memory);
  return oz_dicom_helper_main();
}
