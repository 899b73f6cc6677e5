#include "ui/core/oz-model-card-view.h"

#include <glib/gi18n.h>

#define LINE_LENGTH 48 /* characters */
#define SECTION_GAP 9  /* pixels */

struct _OzModelCardView {
  AdwBin parent_instance;

  GtkBox *sections;
};

G_DEFINE_FINAL_TYPE(OzModelCardView, oz_model_card_view, ADW_TYPE_BIN)

static void oz_model_card_view_class_init(OzModelCardViewClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/core/oz-model-card.ui");
  gtk_widget_class_bind_template_child(widget_class, OzModelCardView, sections);
}

static void oz_model_card_view_init(OzModelCardView *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
}

static GtkWidget *add_text(OzModelCardView *self, const char *text) {
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "wrap", TRUE, "wrap-mode",
                   PANGO_WRAP_WORD_CHAR, "max-width-chars", LINE_LENGTH, NULL);
  gtk_box_append(self->sections, label);
  return label;
}

static void add_section(OzModelCardView *self, const char *heading, const char *text) {
  if (text == NULL || *text == '\0')
    return;
  GtkWidget *label = add_text(self, heading);
  gtk_widget_add_css_class(label, "heading");
  gtk_widget_set_margin_top(label, SECTION_GAP);
  add_text(self, text);
}

void oz_model_card_view_set_model(OzModelCardView *self, const OzModel *model) {
  for (GtkWidget *old; (old = gtk_widget_get_first_child(GTK_WIDGET(self->sections))) != NULL;)
    gtk_box_remove(self->sections, old);

  const OzModelCard *card = oz_model_get_card(model);
  g_autofree char *network = g_strdup_printf(_("%s, %.1f million parameters"), card->architecture,
                                             (double)card->n_parameters / 1e6);
  g_autofree char *path = g_filename_display_name(card->path);
  gtk_widget_add_css_class(add_text(self, card->title), "title-3");
  add_text(self, card->summary);
  add_section(self, _("Accuracy"), card->accuracy);
  add_section(self, _("Limits"), card->limits);
  add_section(self, _("Training data"), card->data);
  add_section(self, _("Terms of use"), card->terms);
  add_section(self, _("Network"), network);
  add_section(self, _("Training"), card->training);
  add_section(self, _("Differences from the paper"), card->differences);
  add_section(self, _("File"), path);
}
