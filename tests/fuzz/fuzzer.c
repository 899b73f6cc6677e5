/* libFuzzer's entry. The script `run` sets the two variables. */
#include "tests/fuzz/oz-targets.h"

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size);

int LLVMFuzzerTestOneInput(const guint8 *data, size_t size) {
  const OzFuzzTarget *target = oz_fuzz_targets;
  while (g_strcmp0(target->name, g_getenv("OZ_FUZZ_TARGET")) != 0 && target->name != NULL)
    target++;
  g_assert_nonnull(target->name);
  g_autoptr(GBytes) bytes = g_bytes_new_static(data, size);
  target->run(bytes, g_getenv("OZ_FUZZ_FILE"));
  return 0;
}
