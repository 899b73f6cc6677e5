/* Shows one page of the manual, which scrolls. It emits "activate-link" (const char *place). */
#pragma once

#include <adwaita.h>

#include "ui/help/oz-manual-page.h"

#define OZ_TYPE_MANUAL_VIEW (oz_manual_view_get_type())
G_DECLARE_FINAL_TYPE(OzManualView, oz_manual_view, OZ, MANUAL_VIEW, AdwBin)

/* Starts at the page's top. `folder` is the manual's, where its pictures are. */
void oz_manual_view_set_page(OzManualView *self, const OzManualPage *page, const char *folder);

/* Both take effect once the page has been laid out. An unknown anchor leads to the top. */
void oz_manual_view_scroll_to_anchor(OzManualView *self, const char *anchor);
void oz_manual_view_scroll_to_offset(OzManualView *self, double offset);

double oz_manual_view_get_offset(OzManualView *self);
