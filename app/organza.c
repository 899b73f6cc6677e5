#include "config.h"

#include "base/oz-program.h"

int main(void) {
  oz_program_init();
  g_print("organza " OZ_VERSION "\n");
  return 0;
}
