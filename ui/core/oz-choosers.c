#include "ui/core/oz-choosers.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/os/oz-path.h"
#include "ui/core/oz-dialogs.h"

#define HAS_GTK_DIALOGS GTK_CHECK_VERSION(4, 10, 0)

/* Files */

struct _OzFileChooser {
  GObject parent_instance;
  GtkWindow *parent;
  OzState *state;
  OzFileChooserMode mode;
  char *title;
  GFile *folder; /* or NULL */
  char *name;    /* or NULL */
  GListStore *filters;
  char *option_label; /* or NULL */
  gboolean option;
#if HAS_GTK_DIALOGS
  GCancellable *cancellable;
  OzAlert *question; /* about the option */
  GFile *file;       /* that waits for the answer */
#else
  GtkFileChooserNative *native;
#endif
};

static guint file_chosen_signal;

G_DEFINE_FINAL_TYPE(OzFileChooser, oz_file_chooser, G_TYPE_OBJECT)

#if HAS_GTK_DIALOGS

#define LINGER_MS 30000

static void option_answered_cb(OzFileChooser *self, const char *response, OzAlert *question) {
  self->option = gtk_check_button_get_active(GTK_CHECK_BUTTON(oz_alert_get_extra_child(question)));
  g_autoptr(GFile) file = g_steal_pointer(&self->file);
  g_signal_emit(self, file_chosen_signal, 0, g_str_equal(response, "save") ? file : NULL);
}

static void ask_about_option(OzFileChooser *self, GFile *file) {
  self->file = g_object_ref(file);
  self->question = g_object_ref(oz_alert_new(self->parent, self->state, self->title, NULL));
  oz_alert_set_extra_child(self->question, gtk_check_button_new_with_label(self->option_label));
  oz_alert_add_response(self->question, "cancel", _("_Cancel"));
  oz_alert_add_response(self->question, "save", _("_Save"));
  oz_alert_mark_suggested(self->question, "save");
  oz_alert_set_default_response(self->question, "save");
  oz_alert_set_close_response(self->question, "cancel");
  g_signal_connect_object(self->question, "response", G_CALLBACK(option_answered_cb), self,
                          G_CONNECT_SWAPPED);
  oz_alert_present(self->question);
}

static GFile *finish_dialog(GtkFileDialog *dialog, OzFileChooserMode mode, GAsyncResult *result) {
  if (mode == OZ_CHOOSE_FILE)
    return gtk_file_dialog_open_finish(dialog, result, NULL);
  if (mode == OZ_CHOOSE_FOLDER)
    return gtk_file_dialog_select_folder_finish(dialog, result, NULL);
  return gtk_file_dialog_save_finish(dialog, result, NULL);
}

static void finished_cb(GObject *dialog, GAsyncResult *result, gpointer data) {
  /* The result owns the hidden window. GTK 4.18 crashes if that goes while its path bar is still
   * reading the names of folders. */
  g_timeout_add_once(LINGER_MS, g_object_unref, g_object_ref(result));
  g_autofree GWeakRef *weak = data;
  g_autoptr(OzFileChooser) self = g_weak_ref_get(weak);
  g_weak_ref_clear(weak);
  if (self == NULL)
    return;
  g_clear_object(&self->cancellable);
  g_autoptr(GFile) file = finish_dialog(GTK_FILE_DIALOG(dialog), self->mode, result);
  if (file != NULL && self->option_label != NULL)
    ask_about_option(self, file);
  else
    g_signal_emit(self, file_chosen_signal, 0, file);
}

void oz_file_chooser_present(OzFileChooser *self) {
  g_autoptr(GtkFileDialog) dialog = gtk_file_dialog_new();
  gtk_file_dialog_set_title(dialog, self->title);
  gtk_file_dialog_set_initial_folder(dialog, self->folder);
  gtk_file_dialog_set_initial_name(dialog, self->name);
  if (g_list_model_get_n_items(G_LIST_MODEL(self->filters)) > 0)
    gtk_file_dialog_set_filters(dialog, G_LIST_MODEL(self->filters));
  self->cancellable = g_cancellable_new();
  GWeakRef *weak = g_new(GWeakRef, 1);
  g_weak_ref_init(weak, self);
  if (self->mode == OZ_CHOOSE_FILE)
    gtk_file_dialog_open(dialog, self->parent, self->cancellable, finished_cb, weak);
  else if (self->mode == OZ_CHOOSE_FOLDER)
    gtk_file_dialog_select_folder(dialog, self->parent, self->cancellable, finished_cb, weak);
  else
    gtk_file_dialog_save(dialog, self->parent, self->cancellable, finished_cb, weak);
}

static void close_dialog(OzFileChooser *self) {
  g_cancellable_cancel(self->cancellable);
  g_clear_object(&self->cancellable);
  if (self->question != NULL)
    oz_alert_dismiss(self->question);
  g_clear_object(&self->question);
  g_clear_object(&self->file);
}

#else

#define OPTION "option"

static void response_cb(OzFileChooser *self, int response, GtkFileChooser *native) {
  g_autoptr(GFile) file =
      response == GTK_RESPONSE_ACCEPT ? gtk_file_chooser_get_file(native) : NULL;
  self->option = self->option_label != NULL &&
                 g_strcmp0(gtk_file_chooser_get_choice(native, OPTION), "true") == 0;
  g_signal_emit(self, file_chosen_signal, 0, file);
}

void oz_file_chooser_present(OzFileChooser *self) {
  static const GtkFileChooserAction actions[] = {
      [OZ_CHOOSE_FILE] = GTK_FILE_CHOOSER_ACTION_OPEN,
      [OZ_CHOOSE_FOLDER] = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER,
      [OZ_CHOOSE_TARGET] = GTK_FILE_CHOOSER_ACTION_SAVE,
  };
  self->native =
      gtk_file_chooser_native_new(self->title, self->parent, actions[self->mode], NULL, NULL);
  GtkFileChooser *native = GTK_FILE_CHOOSER(self->native);
  if (self->folder != NULL)
    gtk_file_chooser_set_current_folder(native, self->folder, NULL);
  if (self->name != NULL)
    gtk_file_chooser_set_current_name(native, self->name);
  for (guint i = 0; i < g_list_model_get_n_items(G_LIST_MODEL(self->filters)); i++) {
    g_autoptr(GtkFileFilter) filter = g_list_model_get_item(G_LIST_MODEL(self->filters), i);
    gtk_file_chooser_add_filter(native, filter);
  }
  if (self->option_label != NULL) {
    gtk_file_chooser_add_choice(native, OPTION, self->option_label, NULL, NULL);
    gtk_file_chooser_set_choice(native, OPTION, "false");
  }
  g_signal_connect_object(native, "response", G_CALLBACK(response_cb), self, G_CONNECT_SWAPPED);
  gtk_native_dialog_set_modal(GTK_NATIVE_DIALOG(native), TRUE);
  gtk_native_dialog_show(GTK_NATIVE_DIALOG(native));
}

static void close_dialog(OzFileChooser *self) {
  if (self->native != NULL)
    gtk_native_dialog_hide(GTK_NATIVE_DIALOG(self->native));
  g_clear_object(&self->native);
}

#endif

static void oz_file_chooser_dispose(GObject *object) {
  close_dialog(OZ_FILE_CHOOSER(object));
  G_OBJECT_CLASS(oz_file_chooser_parent_class)->dispose(object);
}

static void oz_file_chooser_finalize(GObject *object) {
  OzFileChooser *self = OZ_FILE_CHOOSER(object);
  g_free(self->title);
  g_clear_object(&self->folder);
  g_free(self->name);
  g_object_unref(self->filters);
  g_free(self->option_label);
  G_OBJECT_CLASS(oz_file_chooser_parent_class)->finalize(object);
}

static void oz_file_chooser_class_init(OzFileChooserClass *klass) {
  G_OBJECT_CLASS(klass)->dispose = oz_file_chooser_dispose;
  G_OBJECT_CLASS(klass)->finalize = oz_file_chooser_finalize;
  file_chosen_signal = g_signal_new("chosen", OZ_TYPE_FILE_CHOOSER, G_SIGNAL_RUN_LAST, 0, NULL,
                                    NULL, NULL, G_TYPE_NONE, 1, G_TYPE_FILE);
}

static void oz_file_chooser_init(OzFileChooser *self) {
  self->filters = g_list_store_new(GTK_TYPE_FILE_FILTER);
}

static GFile *find_folder_of(const char *path) {
  g_autofree char *name = g_path_get_dirname(path);
  return g_file_new_for_path(oz_path_is_in_cache(path) ? g_get_home_dir() : name);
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
  OzFileChooser *self = g_object_new(OZ_TYPE_FILE_CHOOSER, NULL);
  self->parent = parent;
  self->state = state;
  self->mode = mode;
  self->title = g_strdup(title);

  const OzCase *open_case = oz_state_get_case(state);
  g_autofree char *anonymous = NULL;
  if (oz_state_get_hide_identity(state)) {
    anonymous = suggest_anonymously(suggestion);
    suggestion = anonymous;
  }
  if (suggestion != NULL && strchr(suggestion, G_DIR_SEPARATOR) != NULL)
    self->folder = find_folder_of(suggestion);
  else if (open_case != NULL && open_case->path != NULL)
    self->folder = find_folder_of(open_case->path);
  if (suggestion != NULL && mode == OZ_CHOOSE_TARGET)
    self->name = g_filename_display_basename(suggestion);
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
  g_list_store_append(self->filters, filter);
}

void oz_file_chooser_offer_option(OzFileChooser *self, const char *label) {
  g_free(self->option_label);
  self->option_label = g_strdup(label);
}

gboolean oz_file_chooser_get_option(OzFileChooser *self) {
  return self->option;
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
#if HAS_GTK_DIALOGS
  GtkColorDialog *dialog = gtk_color_dialog_new();
  gtk_color_dialog_set_with_alpha(dialog, FALSE);
  self->button = gtk_color_dialog_button_new(dialog);
  g_signal_connect_swapped(self->button, "notify::rgba", G_CALLBACK(color_set_cb), self);
#else
  self->button = g_object_new(GTK_TYPE_COLOR_BUTTON, "modal", TRUE, NULL);
  g_signal_connect_swapped(self->button, "color-set", G_CALLBACK(color_set_cb), self);
#endif
  gtk_accessible_update_property(GTK_ACCESSIBLE(self->button), GTK_ACCESSIBLE_PROPERTY_LABEL,
                                 _("Colour"), -1);
  adw_bin_set_child(ADW_BIN(self), self->button);
}

guint32 oz_color_button_get_color(OzColorButton *self) {
  g_autoptr(GdkRGBA) color = NULL;
  g_object_get(self->button, "rgba", &color, NULL);
  return lroundf(color->red * 255) << 16 | lroundf(color->green * 255) << 8 |
         lroundf(color->blue * 255);
}

void oz_color_button_set_color(OzColorButton *self, guint32 color) {
  const GdkRGBA rgba = {(float)(color >> 16) / 255, (float)(color >> 8 & 0xff) / 255,
                        (float)(color & 0xff) / 255, 1};
  g_signal_handlers_block_by_func(self->button, color_set_cb, self);
  g_object_set(self->button, "rgba", &rgba, NULL);
  g_signal_handlers_unblock_by_func(self->button, color_set_cb, self);
}
