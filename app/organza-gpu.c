/* The GPU helper, which the other two programs start. */
#include "engine/os/oz-program.h"
#include "engine/segment/oz-gpu-protocol.h"

int main(void) {
  oz_program_init();
  return oz_gpu_helper_main();
}
