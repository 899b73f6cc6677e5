#include "ui/core/oz-state-report.h"

#include "ui/core/oz-state-scans.h"

OzReport *oz_state_make_report(OzState *self, gboolean identify) {
  OzState *other = oz_state_get_other(self);
  const OzReportOptions options = {
      .frame = oz_state_get_frame(self),
      .contrast = oz_state_get_contrast(self),
      .identify = identify,
      .prior = oz_state_get_scan_role(self) == OZ_SCAN_CURRENT ? oz_state_get_case(other) : NULL,
      .prior_frame = oz_state_get_frame(other),
      .prior_contrast = oz_state_get_contrast(other),
      .alignment = oz_state_get_prior_alignment(self),
  };
  return oz_report_new(oz_state_get_case(self), &options);
}
