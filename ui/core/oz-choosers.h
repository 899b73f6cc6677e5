/* Choosing a file or a colour. The types behind these depend on the version of GTK, so no other
 * file names them. */
#pragma once

#include <adwaita.h>

#include "ui/core/oz-state.h"

typedef enum { OZ_CHOOSE_FILE, OZ_CHOOSE_FOLDER, OZ_CHOOSE_TARGET } OzFileChooserMode;

/* It emits "chosen" (GFile *) once, with NULL when the user cancels. Dropping the last reference
 * closes it without that. */
#define OZ_TYPE_FILE_CHOOSER (oz_file_chooser_get_type())
G_DECLARE_FINAL_TYPE(OzFileChooser, oz_file_chooser, OZ, FILE_CHOOSER, GObject)

/* It starts beside the state's open image, or at `suggestion`, which is a path to save under, a
 * bare name, or NULL. While identity is hidden it starts in the home folder, under a name that
 * tells nothing. */
OzFileChooser *oz_file_chooser_new(GtkWindow *parent, OzState *state, const char *title,
                                   OzFileChooserMode mode, const char *suggestion);
OzFileChooserMode oz_file_chooser_get_mode(OzFileChooser *self);

/* `suffixes` is such as "nii nii.gz", or NULL for all files. */
void oz_file_chooser_add_filter(OzFileChooser *self, const char *name, const char *suffixes);

/* One thing more that the user can ask for, which starts off. GtkFileDialog has no check boxes, so
 * with it this is a question before "chosen". */
void oz_file_chooser_offer_option(OzFileChooser *self, const char *label);
gboolean oz_file_chooser_get_option(OzFileChooser *self);

void oz_file_chooser_present(OzFileChooser *self);

/* Shows a colour, which is 0xRRGGBB, and emits "chosen" when the user has picked another. */
#define OZ_TYPE_COLOR_BUTTON (oz_color_button_get_type())
G_DECLARE_FINAL_TYPE(OzColorButton, oz_color_button, OZ, COLOR_BUTTON, AdwBin)

guint32 oz_color_button_get_color(OzColorButton *self);
void oz_color_button_set_color(OzColorButton *self, guint32 color);
