/* Offers to keep one kind of structure out of the means, while the comparison has any. */
#pragma once

#include <gtk/gtk.h>

#include "ui/compare/oz-live-comparison.h"

#define OZ_TYPE_LEAVE_OUT_CHECK (oz_leave_out_check_get_type())
G_DECLARE_FINAL_TYPE(OzLeaveOutCheck, oz_leave_out_check, OZ, LEAVE_OUT_CHECK, GtkCheckButton)

GtkWidget *oz_leave_out_check_new(OzState *state, OzLiveComparison *live, OzLeaveOut choice);
