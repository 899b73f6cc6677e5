#include "engine/dicom/oz-dcmtk-process.h"

#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"

static gboolean fail_ended(GCancellable *cancellable, GError **error) {
  return !g_cancellable_set_error_if_cancelled(cancellable, error) &&
         oz_fail(error, OZ_ERROR_DEVICE, _("The helper process %s ended before its work was done"),
                 OZ_DCMTK_PROGRAM);
}

OzHelperProcess *oz_dcmtk_process_start(OzDcmtkJob job, const GByteArray *dataset,
                                        GCancellable *cancellable, GError **error) {
  g_autoptr(OzSharedMemory) unused = oz_shared_memory_new(error);
  if (unused == NULL || g_cancellable_set_error_if_cancelled(cancellable, error))
    return NULL;
  g_autoptr(OzHelperProcess) helper = oz_helper_process_start(
      &(OzHelperOptions){.program = OZ_DCMTK_PROGRAM, .shared = unused}, error);
  if (helper == NULL)
    return NULL;
  const OzDcmtkRequest request = {job, dataset->len};
  if (oz_helper_process_send(helper, &request, sizeof request, cancellable, NULL) &&
      oz_helper_process_send(helper, dataset->data, dataset->len, cancellable, NULL))
    return g_steal_pointer(&helper);
  fail_ended(cancellable, error);
  return NULL;
}

gboolean oz_dcmtk_process_receive(OzHelperProcess *helper, void *data, size_t size,
                                  GCancellable *cancellable, GError **error) {
  /* A socket that never runs dry would never look at the cancellable. */
  return (!g_cancellable_is_cancelled(cancellable) &&
          oz_helper_process_receive(helper, data, size, cancellable, NULL)) ||
         fail_ended(cancellable, error);
}
