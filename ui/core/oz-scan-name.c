#include "ui/core/oz-scan-name.h"

#include <glib/gi18n.h>

char *oz_scan_name(OzState *state, const OzImage *image, const char *path) {
  const char *modality = image->modality != NULL ? image->modality : "";
  if (oz_state_get_hide_identity(state) || path == NULL)
    return g_strdup(modality);
  if (image->date == NULL && image->series_description == NULL)
    return g_filename_display_basename(path);
  const char *series = image->series_description != NULL ? image->series_description : modality;
  return image->date != NULL ? g_strjoin("  ·  ", image->date, series, NULL) : g_strdup(series);
}

const char *oz_scan_name_role(OzState *state) {
  if (oz_state_get_scan_role(state) == OZ_SCAN_CURRENT)
    return C_("scan", "Current");
  const char *own = oz_state_get_case(state)->image->date;
  const char *current = oz_state_get_case(oz_state_get_other(state))->image->date;
  const gboolean is_earlier = own == NULL || current == NULL || strcmp(own, current) < 0;
  return is_earlier ? C_("scan", "Prior") : _("Second scan");
}
