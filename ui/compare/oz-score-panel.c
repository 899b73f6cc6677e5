#include "ui/compare/oz-score-panel.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/metrics/oz-metric-table.h"
#include "ui/compare/oz-score-table.h"

struct _OzScorePanel {
  GtkBox parent_instance;
  OzScoreTable *score_table;
  GtkLabel *case_figures;
  GtkMenuButton *lesion_button, *sort_button;
  GtkStringList *lesion_lines;

  OzState *state;
};

G_DEFINE_FINAL_TYPE(OzScorePanel, oz_score_panel, GTK_TYPE_BOX)

/* Lesions */

static char *describe_lesion(const OzLesionScore *lesion) {
  g_autofree char *name = lesion->is_cut_off
                              ? g_strdup_printf(_("%s (cut off)"), lesion->group->name)
                              : g_strdup(lesion->group->name);
  switch (lesion->outcome) {
  case OZ_LESION_FOUND:
    return g_strdup_printf(_("Found: %s, %.2f ml, %.0f%% marked"), name, lesion->volume_ml,
                           100 * lesion->covered);
  case OZ_LESION_MISSED:
    return g_strdup_printf(_("Missed: %s, %.2f ml"), name, lesion->volume_ml);
  default:
    return g_strdup_printf(_("False: %s, %.2f ml"), name, lesion->volume_ml);
  }
}

static void list_lesions(OzScorePanel *self, const GArray *lesions) {
  g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
  for (guint i = 0; lesions != NULL && i < lesions->len; i++)
    g_ptr_array_add(lines, describe_lesion(&g_array_index(lesions, OzLesionScore, i)));
  g_ptr_array_add(lines, NULL);
  gtk_string_list_splice(self->lesion_lines, 0,
                         g_list_model_get_n_items(G_LIST_MODEL(self->lesion_lines)),
                         (const char *const *)lines->pdata);
}

static void lesions_opened_cb(OzScorePanel *self) {
  list_lesions(self, oz_state_get_comparison(self->state)->lesions);
}

static void lesion_activated_cb(OzScorePanel *self, guint position) {
  const OzLesionScore lesion =
      g_array_index(oz_state_get_comparison(self->state)->lesions, OzLesionScore, position);
  /* A grid of one voxel, at the lesion. */
  OzGrid place = {.size = {1, 1, 1}};
  for (int axis = 0; axis < 3; axis++) {
    place.affine[axis][axis] = 1;
    place.affine[axis][3] = lesion.centre[axis];
  }
  double map[3][4];
  oz_grid_map(&place, &oz_state_get_case(self->state)->image->grid, map);
  gtk_menu_button_popdown(self->lesion_button);
  oz_state_set_frame(self->state, lesion.frame);
  oz_state_set_crosshair_voxel(
      self->state, (int[]){(int)lround(map[0][3]), (int)lround(map[1][3]), (int)lround(map[2][3])});
}

static void show_lesions(OzScorePanel *self, const OzComparison *comparison) {
  const GArray *lesions = comparison != NULL ? comparison->lesions : NULL;
  gtk_menu_button_popdown(self->lesion_button);
  gtk_widget_set_visible(GTK_WIDGET(self->lesion_button), lesions != NULL);
  if (lesions == NULL)
    return;
  g_autofree char *text =
      g_strdup_printf(_("Lesions: %d found, %d missed, %d false"),
                      oz_comparison_count_lesions(comparison, NULL, OZ_LESION_FOUND),
                      oz_comparison_count_lesions(comparison, NULL, OZ_LESION_MISSED),
                      oz_comparison_count_lesions(comparison, NULL, OZ_LESION_FALSE));
  gtk_menu_button_set_label(self->lesion_button, text);
  gtk_widget_set_sensitive(GTK_WIDGET(self->lesion_button), lesions->len > 0);
}

static void show_figures(OzScorePanel *self) {
  if (!gtk_widget_get_visible(GTK_WIDGET(self)))
    return;
  const OzComparison *comparison = oz_state_get_comparison(self->state);
  g_autofree char *figures = comparison != NULL
                                 ? g_strdup_printf(_("Pixel accuracy %.4f   Mean IoU %.4f"),
                                                   comparison->pixel_accuracy, comparison->mean_iou)
                                 : g_strdup("");
  gtk_label_set_text(self->case_figures, figures);
}

static void show_comparison(OzScorePanel *self) {
  show_figures(self);
  if (gtk_widget_get_visible(GTK_WIDGET(self)))
    show_lesions(self, oz_state_get_comparison(self->state));
}

/* GTK's column headers do not take the focus, so the keyboard sorts through a menu. */

static void sort_cb(GtkWidget *widget, const char *action, GVariant *parameter) {
  int metric;
  gboolean descending;
  g_variant_get(parameter, "(ib)", &metric, &descending);
  oz_score_table_sort(OZ_SCORE_PANEL(widget)->score_table, metric, descending);
}

static GMenu *sort_menu_new(void) {
  const char *const orders[] = {_("_Lowest First"), _("_Highest First")};
  GMenu *menu = g_menu_new();
  for (int descending = FALSE; descending <= TRUE; descending++) {
    g_autoptr(GMenu) submenu = g_menu_new();
    for (int metric = 0; metric < OZ_N_METRICS; metric++) {
      g_autoptr(GMenuItem) item = g_menu_item_new(_(oz_metrics[metric].heading), NULL);
      g_menu_item_set_action_and_target(item, "panel.sort", "(ib)", metric, descending);
      g_menu_append_item(submenu, item);
    }
    g_menu_append_submenu(menu, orders[descending], G_MENU_MODEL(submenu));
  }
  return menu;
}

static void oz_score_panel_show(GtkWidget *widget) {
  GTK_WIDGET_CLASS(oz_score_panel_parent_class)->show(widget);
  show_comparison(OZ_SCORE_PANEL(widget));
}

static void oz_score_panel_dispose(GObject *object) {
  OzScorePanel *self = OZ_SCORE_PANEL(object);
  gtk_widget_dispose_template(GTK_WIDGET(self), OZ_TYPE_SCORE_PANEL);
  g_clear_object(&self->state);
  G_OBJECT_CLASS(oz_score_panel_parent_class)->dispose(object);
}

static void oz_score_panel_class_init(OzScorePanelClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->dispose = oz_score_panel_dispose;
  widget_class->show = oz_score_panel_show;
  g_type_ensure(OZ_TYPE_SCORE_TABLE);
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/compare/oz-score-panel.ui");
  gtk_widget_class_set_css_name(widget_class, "scorepanel");
  gtk_widget_class_bind_template_child(widget_class, OzScorePanel, score_table);
  gtk_widget_class_bind_template_child(widget_class, OzScorePanel, case_figures);
  gtk_widget_class_bind_template_child(widget_class, OzScorePanel, lesion_button);
  gtk_widget_class_bind_template_child(widget_class, OzScorePanel, sort_button);
  gtk_widget_class_bind_template_child(widget_class, OzScorePanel, lesion_lines);
  gtk_widget_class_bind_template_callback(widget_class, lesions_opened_cb);
  gtk_widget_class_bind_template_callback(widget_class, lesion_activated_cb);
  gtk_widget_class_install_action(widget_class, "panel.sort", "(ib)", sort_cb);
}

static void oz_score_panel_init(OzScorePanel *self) {
  gtk_widget_init_template(GTK_WIDGET(self));
  g_autoptr(GMenu) menu = sort_menu_new();
  gtk_menu_button_set_menu_model(self->sort_button, G_MENU_MODEL(menu));
}

GtkWidget *oz_score_panel_new(OzState *state) {
  OzScorePanel *self = g_object_new(OZ_TYPE_SCORE_PANEL, NULL);
  self->state = g_object_ref(state);
  oz_score_table_set_state(self->score_table, state);
  oz_state_connect_object(state, "labels-changed", G_CALLBACK(show_figures), self);
  oz_state_connect_object(state, "notify::comparison", G_CALLBACK(show_comparison), self);
  return GTK_WIDGET(self);
}
