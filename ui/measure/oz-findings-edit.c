#include "ui/measure/oz-findings-edit.h"

#include <glib/gi18n.h>

#include "engine/measure/oz-key-image.h"

const OzFindings *oz_findings_edit_get(OzFeatureHost *host) {
  return oz_feature_host_get_case(host)->findings;
}

OzFindings *oz_findings_edit_begin(OzFeatureHost *host) {
  return oz_findings_copy(oz_findings_edit_get(host));
}

void oz_findings_edit_commit(OzFeatureHost *host, const char *title, OzFindings *findings) {
  if (MAX(MAX(findings->measurements->len, findings->key_images->len),
          MAX(findings->lesion_notes->len, findings->matches->len)) > OZ_MOST_FINDINGS) {
    oz_feature_host_show_toast(host, _("A case cannot hold more of these"));
    oz_findings_unref(findings);
    return;
  }
  oz_editor_set_findings(oz_feature_host_get_editor(host), title, findings);
  oz_feature_host_update(host);
}

/* Forms */

typedef struct {
  OzFeatureHost *host;
  GtkBuilder *builder;
  OzFormAcceptedFunc accepted;
  gpointer data;
} Form;

static void form_free(gpointer data) {
  Form *form = data;
  g_object_unref(form->builder);
  g_free(form->data);
  g_free(form);
}

static void accepted_cb(Form *form) {
  form->accepted(form->host, form->builder, form->data);
}

OzAlert *oz_findings_edit_new_form(OzFeatureHost *host, const char *heading, const char *id,
                                   OzFormAcceptedFunc accepted, gpointer data,
                                   GtkBuilder **builder) {
  *builder = gtk_builder_new();
  gtk_builder_add_objects_from_resource(*builder,
                                        "/org/organza/Organza/measure/oz-findings-forms.ui",
                                        (const char *[]){id, NULL}, NULL);
  Form *form = g_new(Form, 1);
  *form = (Form){host, *builder, accepted, data};
  OzAlert *question = oz_feature_host_new_question(host, heading, NULL);
  g_object_set_data_full(G_OBJECT(question), "form", form, form_free);
  oz_alert_set_extra_child(question, GTK_WIDGET(gtk_builder_get_object(*builder, id)));
  oz_alert_add_response(question, "accept", _("_OK"));
  oz_alert_mark_suggested(question, "accept");
  oz_alert_set_default_response(question, "accept");
  g_signal_connect_swapped(question, "response::accept", G_CALLBACK(accepted_cb), form);
  return question;
}

const char *oz_findings_edit_read_entry(GtkBuilder *form, const char *id) {
  return gtk_editable_get_text(GTK_EDITABLE(gtk_builder_get_object(form, id)));
}

void oz_findings_edit_fill_entry(GtkBuilder *form, const char *id, const char *text) {
  gtk_editable_set_text(GTK_EDITABLE(gtk_builder_get_object(form, id)), text != NULL ? text : "");
}

void oz_findings_edit_ask_name(OzFeatureHost *host, const char *heading, const char *name,
                               OzFormAcceptedFunc accepted, gpointer data) {
  GtkBuilder *form;
  OzAlert *question = oz_findings_edit_new_form(host, heading, "name", accepted, data, &form);
  oz_findings_edit_fill_entry(form, "name", name);
  oz_alert_present(question);
  gtk_widget_grab_focus(GTK_WIDGET(gtk_builder_get_object(form, "name")));
}

/* Going there */

static int find_pane(OzState *state, const OzPlaneAxes *axes) {
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    if (oz_plane_axes_face(axes, oz_view_get_normal(oz_state_get_view(state, plane))))
      return (int)plane;
  return -1;
}

static OzPlanes make_planes(const OzImage *image, const OzPlaneAxes *axes, OzVec3 point) {
  const OzView view = oz_plane_axes_make_view(axes, image, point, 1);
  if (oz_view_get_grid_axis(&view, OZ_VIEW_THROUGH) >= 0)
    return oz_planes_of_grid(image);
  OzPlanes planes = {.kind = OZ_PLANES_ROTATED};
  planes.normals[view.plane] = oz_plane_axes_get_normal(axes);
  planes.normals[view.plane == OZ_PLANE_AXIAL ? OZ_PLANE_CORONAL : OZ_PLANE_AXIAL] =
      oz_vec3_unit(oz_vec3_cross(planes.normals[view.plane], axes->right));
  planes.normals[view.plane == OZ_PLANE_SAGITTAL ? OZ_PLANE_CORONAL : OZ_PLANE_SAGITTAL] =
      oz_vec3_unit(axes->right);
  return planes;
}

OzPlane oz_findings_edit_go_to(OzFeatureHost *host, const OzPlaneAxes *axes, OzVec3 point,
                               int frame) {
  OzState *state = oz_feature_host_get_state(host);
  OzDisplaySettings *display = oz_state_get_display(state);
  oz_state_set_frame(state, frame);
  oz_state_set_crosshair(state, point);
  if (find_pane(state, axes) < 0) {
    const OzPlanes planes = make_planes(oz_state_get_case(state)->image, axes, point);
    oz_state_set_planes(state, &planes);
  }
  const OzPlane plane = MAX(find_pane(state, axes), 0);
  oz_state_set_plane(state, plane);
  if (display->layout != OZ_PANE_LAYOUT_FOUR)
    g_object_set(display, "layout", plane, NULL);
  return plane;
}
