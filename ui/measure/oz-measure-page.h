/* The side bar's page of measurements. */
#pragma once

#include "ui/core/oz-feature-host.h"

#define OZ_MEASURE_PAGE_NAME "measure"

#define OZ_TYPE_MEASURE_PAGE (oz_measure_page_get_type())
G_DECLARE_FINAL_TYPE(OzMeasurePage, oz_measure_page, OZ, MEASURE_PAGE, GtkBox)

OzMeasurePage *oz_measure_page_new(OzFeatureHost *host);
