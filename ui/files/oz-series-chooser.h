/* Asks which of a folder's DICOM series to open. */
#pragma once

#include <adwaita.h>

#define OZ_TYPE_SERIES_CHOOSER (oz_series_chooser_get_type())
G_DECLARE_FINAL_TYPE(OzSeriesChooser, oz_series_chooser, OZ, SERIES_CHOOSER, AdwWindow)

/* `id` is NULL when the user cancelled, or the parent went away. */
typedef void (*OzSeriesChosen)(const char *id, gpointer data);

/* `choices` holds OzDicomSeries. `chosen` is called exactly once. */
void oz_series_chooser_present(GtkWindow *parent, GPtrArray *choices, gboolean hide_identity,
                               OzSeriesChosen chosen, gpointer data);
