/* The side bar's page of measurements. */
#pragma once

#include "ui/core/oz-feature-host.h"

#define OZ_TYPE_MEASURE_PAGE (oz_measure_page_get_type())
G_DECLARE_FINAL_TYPE(OzMeasurePage, oz_measure_page, OZ, MEASURE_PAGE, GtkBox)

OzMeasurePage *oz_measure_page_new(OzFeatureHost *host);

/* guint16 labels that the user has asked to see lesion by lesion, or NULL. */
const GArray *oz_measure_page_get_lesion_labels(OzMeasurePage *self);

/* Adds the selected structure to those, or takes it out again. */
void oz_measure_page_toggle_lesions(OzMeasurePage *self);
gboolean oz_measure_page_can_toggle_lesions(OzMeasurePage *self);
