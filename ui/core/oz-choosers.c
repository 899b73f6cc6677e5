#include "ui/core/oz-choosers.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/os/oz-path.h"

#define OPTION "option"

/* Files */

struct _OzFileChooser {
  GObject parent_instance;
  GtkFileChooser *native;
  OzFileChooserMode mode;
};

static guint file_chosen_signal;

G_DEFINE_FINAL_TYPE(OzFileChooser, oz_file_chooser, G_TYPE_OBJECT)

static void oz_file_chooser_dispose(GObject *object) {
  OzFileChooser *self = OZ_FILE_CHOOSER(object);
  if (self->native != NULL)
    gtk_native_dialog_hide(GTK_NATIVE_DIALOG(self->native));
  g_clear_object(&self->native);
  G_OBJECT_CLASS(oz_file_chooser_parent_class)->dispose(object);
}

static void oz_file_chooser_class_init(OzFileChooserClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = oz_file_chooser_dispose;
  file_chosen_signal = g_signal_new("chosen", OZ_TYPE_FILE_CHOOSER, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_FILE);
}

static void oz_file_chooser_init(OzFileChooser *self) {}

static void response_cb(OzFileChooser *self, int response) {
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(self->native) : NULL;
  g_signal_emit(self, file_chosen_signal, 0, file);
}

static void start_beside(OzFileChooser *self, const char *path) {
  g_autofree char *name = g_path_get_dirname(path);
  g_autoptr(GFile) folder =
      g_file_new_for_path(oz_path_is_in_cache(path) ? g_get_home_dir() : name);
  gtk_file_chooser_set_current_folder(self->native, folder, NULL);
}

/* In the home folder. A bare name is the program's own, and any other may be a patient's. */
static char *suggest_anonymously(const char *suggestion) {
  if (suggestion == NULL || strchr(suggestion, G_DIR_SEPARATOR) == NULL)
    return g_build_filename(g_get_home_dir(), suggestion != NULL ? suggestion : ".", NULL);
  g_autoptr(GRegex) stem = g_regex_new("^.*?(?=(\\.seg)?\\.[[:alpha:]]+(\\.gz)?$|$)",
                                       G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
  /* Translators: the name of a file. */
  g_autofree char *name =
      g_regex_replace_literal(stem, suggestion, -1, 0, _("untitled"), G_REGEX_MATCH_ANCHORED, NULL);
  return g_build_filename(g_get_home_dir(), name, NULL);
}

OzFileChooser *oz_file_chooser_new(GtkWindow *parent, OzState *state, const char *title,
                                   OzFileChooserMode mode, const char *suggestion) {
  static const GtkFileChooserAction actions[] = {
      [OZ_CHOOSE_FILE] = GTK_FILE_CHOOSER_ACTION_OPEN,
      [OZ_CHOOSE_FOLDER] = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
      [OZ_CHOOSE_TARGET] = GTK_FILE_CHOOSER_ACTION_SAVE,
  };
  OzFileChooser *self = g_object_new(OZ_TYPE_FILE_CHOOSER, NULL);
  self->mode = mode;
  self->native =
      GTK_FILE_CHOOSER(gtk_file_chooser_native_new(title, parent, actions[mode], NULL, NULL));
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(self->native), TRUE);
  g_signal_connect_object(self->native, "response", G_CALLBACK(response_cb), self,
                          G_CONNECT_SWAPPED);

  const OzCase *open_case = oz_state_get_case(state);
  g_autofree char *anonymous = NULL;
  if (oz_state_get_hide_identity(state)) {
    anonymous = suggest_anonymously(suggestion);
    suggestion = anonymous;
  }
  if (suggestion != NULL && strchr(suggestion, G_DIR_SEPARATOR) != NULL)
    start_beside(self, suggestion);
  else if (open_case != NULL && open_case->path != NULL)
    start_beside(self, open_case->path);
  if (suggestion != NULL && mode == OZ_CHOOSE_TARGET) {
    g_autofree char *name = g_filename_display_basename(suggestion);
    gtk_file_chooser_set_current_name(self->native, name);
  }
  return self;
}

OzFileChooserMode oz_file_chooser_get_mode(OzFileChooser *self) {
  return self->mode;
}

void oz_file_chooser_add_filter(OzFileChooser *self, const char *name, const char *suffixes) {
  g_autoptr(GtkFileFilter) filter = gtk_file_filter_new();
  g_auto(GStrv) each = g_strsplit(suffixes != NULL ? suffixes : "", " ", 0);
  gtk_file_filter_set_name(filter, name);
  for (char **suffix = each; *suffix != NULL; suffix++)
    gtk_file_filter_add_suffix(filter, *suffix);
  if (suffixes == NULL)
    gtk_file_filter_add_pattern(filter, "*");
  gtk_file_chooser_add_filter(self->native, filter);
}

void oz_file_chooser_offer_option(OzFileChooser *self, const char *label) {
  gtk_file_chooser_add_choice(self->native, OPTION, label, NULL, NULL);
  gtk_file_chooser_set_choice(self->native, OPTION, "false");
}

gboolean oz_file_chooser_get_option(OzFileChooser *self) {
  return g_strcmp0(gtk_file_chooser_get_choice(self->native, OPTION), "true") == 0;
}

void oz_file_chooser_present(OzFileChooser *self) {
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(self->native));
}

/* Colours */

struct _OzColorButton {
  AdwBin parent_instance;
  GtkWidget *button;
};

static guint color_chosen_signal;

G_DEFINE_FINAL_TYPE(OzColorButton, oz_color_button, ADW_TYPE_BIN)

static gboolean oz_color_button_mnemonic_activate(GtkWidget *widget, gboolean group_cycling) {
  return gtk_widget_mnemonic_activate(OZ_COLOR_BUTTON(widget)->button, group_cycling);
}

static void oz_color_button_class_init(OzColorButtonClass *klass) {
  GTK_WIDGET_CLASS(klass)->mnemonic_activate = oz_color_button_mnemonic_activate;
  color_chosen_signal = g_signal_new("chosen", OZ_TYPE_COLOR_BUTTON, G_SIGNAL_RUN_LAST, 0, NULL,
                                     NULL, NULL, G_TYPE_NONE, 0);
}

static void color_set_cb(OzColorButton *self) {
  g_signal_emit(self, color_chosen_signal, 0);
}

static void oz_color_button_init(OzColorButton *self) {
  self->button = g_object_new(GTK_TYPE_COLOR_BUTTON, "modal", TRUE, NULL);
  g_signal_connect_swapped(self->button, "color-set", G_CALLBACK(color_set_cb), self);
  adw_bin_set_child(ADW_BIN(self), self->button);
}

guint32 oz_color_button_get_color(OzColorButton *self) {
  GdkRGBA color;
  gtk_color_chooser_get_rgba(GTK_COLOR_CHOOSER(self->button), &color);
  return lroundf(color.red * 255) << 16 | lroundf(color.green * 255) << 8 |
         lroundf(color.blue * 255);
}

void oz_color_button_set_color(OzColorButton *self, guint32 color) {
  const GdkRGBA rgba = {(float)(color >> 16) / 255, (float)(color >> 8 & 0xff) / 255,
                        (float)(color & 0xff) / 255, 1};
  gtk_color_chooser_set_rgba(GTK_COLOR_CHOOSER(self->button), &rgba);
}
