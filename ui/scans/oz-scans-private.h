/* What the feature's files share. */
#pragma once

#include "ui/core/oz-services.h"
#include "ui/core/oz-state-scans.h"
#include "ui/scans/oz-scans.h"

/* How a second scan is shown. The fused one is that of the scan that is worked on. */
typedef enum { OZ_SECOND_PRIOR, OZ_SECOND_FUSED, OZ_N_SECOND_SCANS } OzSecondScan;

/* The registration of one second scan. */
typedef struct {
  OzJob *job;
  char *report; /* what the last one found, or NULL */
} OzRegistering;

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  OzJob *opening[OZ_N_SECOND_SCANS];
  OzRegistering prior, fused[OZ_N_SCAN_ROLES];
  guint swap_source;
  gboolean has_bars;
} OzScans;

OzScans *oz_scans_get(OzFeatureHost *host);

/* oz-scans.c */

/* Runs an action once the prior is closed, which the user is asked about if that loses work. */
void oz_scans_close_prior(OzScans *self, OzPendingAction then);

/* oz-scans-open.c */

void oz_scans_open(OzScans *self, OzSecondScan second, const OzSecondScanRequest *request);

/* oz-scans-align.c */

/* As seen in the pane that has the keys. */
typedef enum {
  OZ_NUDGE_LEFT,
  OZ_NUDGE_RIGHT,
  OZ_NUDGE_UP,
  OZ_NUDGE_DOWN,
  OZ_NUDGE_ON,
  OZ_NUDGE_BACK,
  OZ_NUDGE_CLOCKWISE,
  OZ_NUDGE_ANTICLOCKWISE,
  OZ_N_NUDGES,
} OzNudge;

/* NULL where there is no such scan. The functions after the next need one. */
const OzAlignment *oz_scans_get_alignment(OzScans *self, OzSecondScan second);
OzRegistering *oz_scans_get_registering(OzScans *self, OzSecondScan second);
/* Each takes the place of a registration that is running. */
void oz_scans_set_alignment(OzScans *self, OzSecondScan second, const OzAlignment *alignment);
void oz_scans_nudge(OzScans *self, OzSecondScan second, OzNudge nudge, double step);
void oz_scans_register(OzScans *self, OzSecondScan second, OzAlignmentMethod method);
/* Registers a newly opened scan, unless it is known to lie in the right place. */
void oz_scans_align_new(OzScans *self, OzSecondScan second);

void oz_registering_clear(OzRegistering *registering);

/* Widgets */

#define OZ_TYPE_ALIGN_BUTTON (oz_align_button_get_type())
G_DECLARE_FINAL_TYPE(OzAlignButton, oz_align_button, OZ, ALIGN_BUTTON, AdwBin)
void oz_align_button_bind(OzAlignButton *self, OzScans *scans, OzSecondScan second);

#define OZ_TYPE_PRIOR_BAR (oz_prior_bar_get_type())
G_DECLARE_FINAL_TYPE(OzPriorBar, oz_prior_bar, OZ, PRIOR_BAR, GtkBox)
GtkWidget *oz_prior_bar_new(OzScans *scans);

#define OZ_TYPE_FUSION_BAR (oz_fusion_bar_get_type())
G_DECLARE_FINAL_TYPE(OzFusionBar, oz_fusion_bar, OZ, FUSION_BAR, GtkBox)
GtkWidget *oz_fusion_bar_new(OzScans *scans);

#define OZ_TYPE_SERIES_STRIP (oz_series_strip_get_type())
G_DECLARE_FINAL_TYPE(OzSeriesStrip, oz_series_strip, OZ, SERIES_STRIP, AdwBin)
void oz_series_strip_attach(OzScans *scans);

/* Draws the colours of a state's fused image, with their values, in each of its panes. */
void oz_fusion_scale_attach(OzFeatureHost *host, OzState *state);
