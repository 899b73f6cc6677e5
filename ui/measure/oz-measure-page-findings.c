/* The Measure page's lists of drawn measurements and of key images, and the reader's comment. */
#include "ui/measure/oz-measure-page-private.h"

#include <glib/gi18n.h>

#include "engine/measure/oz-key-image.h"
#include "engine/report/oz-draw-measurement.h"
#include "ui/core/oz-state-scans.h"
#include "ui/measure/oz-findings-edit.h"
#include "ui/measure/oz-measure-tool.h"

#define KEY_IMAGE_COLOR 0x9a9996

static char *describe_place(OzMeasurePage *self, const OzPlaneAxes *axes, OzVec3 point, int frame) {
  const OzImage *image = oz_state_get_case(self->state)->image;
  const OzView view = oz_plane_axes_make_view(axes, image, point, 1);
  g_autofree char *place = oz_plane_axes_describe_view(&view);
  return image->n_frames > 1 ? g_strdup_printf(_("%s, in frame %d"), place, frame + 1)
                             : g_steal_pointer(&place);
}

/* Measurements */

static OzFigureRow drawn_row_cb(gpointer data, guint index) {
  OzMeasurePage *self = data;
  const OzMeasurement *measurement =
      &g_array_index(self->findings->measurements, OzMeasurement, index);
  return (OzFigureRow){oz_measurement_get_name(measurement),
                       {describe_place(self, &measurement->axes,
                                       oz_measurement_get_centre(measurement), measurement->frame)},
                       OZ_MEASUREMENT_COLOR,
                       .is_chosen = measurement->number == self->selected_drawn,
                       .is_activatable = TRUE,
                       .detail = g_strdup(oz_measure_tool_get_figures(self->host, index))};
}

static void drawn_chosen_cb(OzMeasurePage *self, guint index) {
  const OzMeasurement measurement =
      g_array_index(self->findings->measurements, OzMeasurement, index);
  const OzVec3 centre = oz_measurement_get_centre(&measurement);
  const OzPlane plane =
      oz_findings_edit_go_to(self->host, &measurement.axes, centre, measurement.frame);
  OzView view = *oz_state_get_view(self->state, plane);
  oz_view_show_point(&view, centre);
  oz_state_set_view(self->state, &view);
  oz_measure_tool_select(self->host, measurement.number);
}

/* Key images */

static OzKeyImage *key_image_at(const OzFindings *findings, int index) {
  return &g_array_index(findings->key_images, OzKeyImage, index);
}

static OzFigureRow key_image_row_cb(gpointer data, guint index) {
  OzMeasurePage *self = data;
  const OzKeyImage *image = key_image_at(self->findings, (int)index);
  return (OzFigureRow){image->name != NULL ? g_strdup(image->name)
                                           : g_strdup_printf(_("Key image %u"), index + 1),
                       {describe_place(self, &image->axes, image->centre, image->frame)},
                       KEY_IMAGE_COLOR,
                       .is_chosen = (int)index == self->selected_key_image,
                       .is_activatable = TRUE};
}

static void show_key_images(OzMeasurePage *self) {
  const guint count = self->findings != NULL ? self->findings->key_images->len : 0;
  self->selected_key_image = MIN(self->selected_key_image, (int)count - 1);
  oz_figure_list_refresh(self->key_image_list, count);
  gtk_widget_set_visible(self->key_image_buttons, self->selected_key_image >= 0);
}

static void key_image_chosen_cb(OzMeasurePage *self, guint index) {
  const OzKeyImage image = *key_image_at(self->findings, (int)index);
  const OzPlane plane = oz_findings_edit_go_to(self->host, &image.axes, image.centre, image.frame);
  OzView view = *oz_state_get_view(self->state, plane);
  oz_key_image_frame_view(&image, &view);
  oz_state_set_view(self->state, &view);
  oz_state_set_contrast(self->state, image.contrast);
  oz_state_set_slab(self->state, image.slab);
  self->selected_key_image = (int)index;
  show_key_images(self);
  oz_feature_host_update(self->host);
}

static void add_key_image_cb(gpointer data) {
  OzMeasurePage *self = data;
  const OzFusion *fusion = oz_state_get_fusion(self->state);
  const OzView *view = oz_state_get_view(self->state, oz_state_get_plane(self->state));
  OzKeyImage image = oz_key_image_of_view(view);
  image.frame = oz_state_get_frame(self->state);
  image.contrast = oz_state_get_contrast(self->state);
  image.shows_masks = oz_state_get_display(self->state)->show_overlay;
  image.shows_fusion = fusion != NULL && !fusion->is_hidden;
  OzFindings *findings = oz_findings_edit_begin(self->host);
  self->selected_key_image = (int)findings->key_images->len;
  g_array_append_val(findings->key_images, image);
  g_autofree char *place = describe_place(self, &image.axes, image.centre, image.frame);
  g_autofree char *text = g_strdup_printf(_("Added a key image to the report: %s"), place);
  oz_feature_host_show_toast(self->host, text);
  oz_findings_edit_commit(self->host, _("Key Image"), findings);
}

static gboolean shows_slices_cb(gpointer data) {
  return oz_state_get_display(((OzMeasurePage *)data)->state)->layout != OZ_PANE_LAYOUT_3D;
}

static gboolean has_key_image_cb(gpointer data) {
  return ((OzMeasurePage *)data)->selected_key_image >= 0;
}

static void key_image_named_cb(OzFeatureHost *host, GtkBuilder *form, gpointer index) {
  OzFindings *findings = oz_findings_edit_begin(host);
  if (*(int *)index < (int)findings->key_images->len)
    oz_findings_set_text(&key_image_at(findings, *(int *)index)->name,
                         oz_findings_edit_read_entry(form, "name"));
  oz_findings_edit_commit(host, _("Key Image"), findings);
}

static void name_key_image_cb(gpointer data) {
  OzMeasurePage *self = data;
  oz_findings_edit_ask_name(self->host, _("Caption"),
                            key_image_at(self->findings, self->selected_key_image)->name,
                            key_image_named_cb, g_memdup2(&self->selected_key_image, sizeof(int)));
}

static gboolean can_raise_cb(gpointer data) {
  return ((OzMeasurePage *)data)->selected_key_image > 0;
}

static void raise_key_image_cb(gpointer data) {
  OzMeasurePage *self = data;
  OzFindings *findings = oz_findings_edit_begin(self->host);
  OzKeyImage *earlier = key_image_at(findings, --self->selected_key_image);
  const OzKeyImage raised = earlier[1];
  earlier[1] = earlier[0];
  earlier[0] = raised;
  oz_findings_edit_commit(self->host, _("Key Image"), findings);
}

static void remove_key_image_cb(gpointer data) {
  OzMeasurePage *self = data;
  OzFindings *findings = oz_findings_edit_begin(self->host);
  g_array_remove_index(findings->key_images, self->selected_key_image);
  oz_findings_edit_commit(self->host, _("Remove Key Image"), findings);
}

/* The comment */

static GtkTextBuffer *get_comment(GtkBuilder *form) {
  return gtk_text_view_get_buffer(GTK_TEXT_VIEW(gtk_builder_get_object(form, "comment")));
}

static void commented_cb(OzFeatureHost *host, GtkBuilder *form, gpointer data) {
  OzFindings *findings = oz_findings_edit_begin(host);
  g_autofree char *comment = NULL;
  g_object_get(get_comment(form), "text", &comment, NULL);
  oz_findings_set_text(&findings->comment, comment);
  oz_findings_set_text(&findings->reader, oz_findings_edit_read_entry(form, "reader"));
  oz_findings_edit_commit(host, _("Comment"), findings);
}

/* A comment can well name the patient. */
static gboolean can_comment_cb(gpointer data) {
  return !oz_state_get_hide_identity(((OzMeasurePage *)data)->state);
}

static void comment_cb(gpointer data) {
  OzMeasurePage *self = data;
  const OzFindings *findings = oz_findings_edit_get(self->host);
  GtkBuilder *form;
  OzAlert *question = oz_findings_edit_new_form(self->host, _("Comment on the Report"), "report",
                                                commented_cb, NULL, &form);
  gtk_text_buffer_set_text(get_comment(form), findings->comment != NULL ? findings->comment : "",
                           -1);
  oz_findings_edit_fill_entry(form, "reader", findings->reader);
  oz_alert_present(question);
  gtk_widget_grab_focus(GTK_WIDGET(gtk_builder_get_object(form, "comment")));
}

void oz_measure_page_update_findings(OzMeasurePage *self) {
  const OzCase *open_case = oz_state_get_case(self->state);
  OzFindings *findings = open_case != NULL ? open_case->findings : NULL;
  const int selected = oz_measure_tool_get_selected(self->host);
  if (findings == self->findings && selected == self->selected_drawn)
    return;
  g_clear_pointer(&self->findings, oz_findings_unref);
  self->findings = findings != NULL ? oz_findings_ref(findings) : NULL;
  self->selected_drawn = selected;
  oz_figure_list_refresh(self->drawn_list, findings != NULL ? findings->measurements->len : 0);
  gtk_widget_set_visible(self->drawn_buttons,
                         findings != NULL && oz_findings_find_measurement(findings, selected) >= 0);
  show_key_images(self);
  oz_feature_host_update(self->host);
}

void oz_measure_page_init_findings(OzMeasurePage *self) {
  static const OzCommand commands[] = {
      {"add-key-image", N_("Add a _Key Image to the Report"), "<Shift>k", OZ_MENU_SAVE,
       .run = add_key_image_cb, shows_slices_cb},
      {"comment-report", N_("Co_mment on the Report…"), NULL, OZ_MENU_SAVE, .run = comment_cb,
       can_comment_cb},
      {"name-key-image", N_("Caption…"), NULL, .run = name_key_image_cb, has_key_image_cb},
      {"raise-key-image", N_("Move Up"), NULL, .run = raise_key_image_cb, can_raise_cb},
      {"remove-key-image", N_("Remove"), NULL, .run = remove_key_image_cb, has_key_image_cb},
  };
  oz_figure_list_bind(self->drawn_list, drawn_row_cb, self);
  oz_figure_list_bind(self->key_image_list, key_image_row_cb, self);
  oz_figure_list_set_headings(self->drawn_list,
                              (const char *[]){_("Drawn"), _("Slice"), NULL, NULL});
  oz_figure_list_set_headings(self->key_image_list,
                              (const char *[]){_("Key Images"), _("Slice"), NULL, NULL});
  g_signal_connect_swapped(self->drawn_list, "chosen", G_CALLBACK(drawn_chosen_cb), self);
  g_signal_connect_swapped(self->key_image_list, "chosen", G_CALLBACK(key_image_chosen_cb), self);
  oz_feature_host_add_commands(self->host, _("Measuring"), commands, G_N_ELEMENTS(commands), self);
}
