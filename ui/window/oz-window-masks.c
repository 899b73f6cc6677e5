/* Choosing among the masks, and how they and their structures are shown. */
#include "ui/window/oz-window-private.h"

#include <glib/gi18n.h>

#include "ui/core/oz-state-scans.h"

#define OPACITY_STEP 0.1

static OzDisplaySettings *display(OzWindow *self) {
  return oz_state_get_display(self->state);
}

/* The case's masks */

static gboolean has_several_cb(gpointer self) {
  g_autoptr(GPtrArray) masks = oz_case_list_masks(oz_feature_host_get_case(OZ_FEATURE_HOST(self)));
  return masks->len > 1;
}

static void step_masks(OzWindow *self, int step) {
  g_autoptr(GPtrArray) masks = oz_case_list_masks(oz_feature_host_get_case(OZ_FEATURE_HOST(self)));
  guint current = 0;
  g_ptr_array_find(masks, oz_feature_host_get_layer(OZ_FEATURE_HOST(self), OZ_ROLE_MASK), &current);
  oz_toolbox_release(oz_state_get_toolbox(self->state));
  oz_state_select_layer(self->state, masks->pdata[(current + masks->len + step) % masks->len]);
}

static void next_mask_cb(gpointer self) {
  step_masks(self, 1);
}

static void previous_mask_cb(gpointer self) {
  step_masks(self, -1);
}

static guint count_further_masks(OzWindow *self) {
  g_autoptr(GPtrArray) masks = oz_case_list_further_masks(oz_state_get_case(self->state));
  return masks->len;
}

void oz_window_keep_on_view(OzWindow *self, OzMaskLayer *layer, gboolean keep) {
  if (keep == layer->stays_on_view)
    return;
  if (keep && count_further_masks(self) >= OZ_SCENE_MAX_FURTHER_MASKS) {
    g_autofree char *text =
        g_strdup_printf(ngettext("At most %d mask can be on view",
                                 "At most %d masks can be on view", OZ_SCENE_MAX_FURTHER_MASKS + 1),
                        OZ_SCENE_MAX_FURTHER_MASKS + 1);
    oz_feature_host_show_toast(OZ_FEATURE_HOST(self), text);
    return;
  }
  oz_state_keep_on_view(self->state, layer, keep);
  oz_state_keep_on_view(self->state, oz_state_get_layer(self->state, OZ_ROLE_MASK),
                        count_further_masks(self) > 0);
}

static void all_masks_cb(gpointer data) {
  OzWindow *self = data;
  g_autoptr(GPtrArray) masks = oz_case_list_masks(oz_state_get_case(self->state));
  const gboolean keep = count_further_masks(self) == 0;
  for (guint i = 0; i < masks->len; i++)
    if (masks->pdata[i] != oz_state_get_layer(self->state, OZ_ROLE_MASK))
      oz_window_keep_on_view(self, masks->pdata[i], keep);
}

static gboolean has_truth_cb(gpointer self) {
  return oz_feature_host_get_layer(OZ_FEATURE_HOST(self), OZ_ROLE_TRUTH) != NULL;
}

static void close_truth_cb(gpointer self) {
  oz_feature_host_set_layer(OZ_FEATURE_HOST(self), OZ_ROLE_TRUTH, NULL);
}

/* Two masks are compared by making one the truth. */

typedef struct {
  OzImage *image;
  OzSnapshot *snapshot;
  OzMaskLayer *truth;
} Copying;

static void copying_free(gpointer data) {
  Copying *copying = data;
  oz_image_unref(copying->image);
  g_object_unref(copying->snapshot);
  g_clear_pointer(&copying->truth, oz_mask_layer_unref);
  g_free(copying);
}

static void copy_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Copying *copying = data;
  OzMask *mask = oz_snapshot_get_mask(copying->snapshot, error);
  if (mask != NULL)
    copying->truth = oz_mask_layer_new(copying->image, mask, OZ_ROLE_TRUTH, error);
}

static void copied_cb(gpointer self, gpointer data, const GError *error) {
  OzMaskLayer *truth = ((Copying *)data)->truth;
  if (error != NULL) {
    oz_feature_host_show_error(OZ_FEATURE_HOST(self), _("Could Not Copy the Mask"), error->message);
    oz_feature_host_update(OZ_FEATURE_HOST(self));
    return;
  }
  truth->unsaved = FALSE; /* the mask itself stays */
  oz_feature_host_set_layer(OZ_FEATURE_HOST(self), OZ_ROLE_TRUTH, truth);
}

static void use_as_truth_cb(gpointer data) {
  static const OzJobKind kind = {copy_worker, copied_cb, copying_free};
  OzWindow *self = data;
  OzMaskLayer *mask = oz_feature_host_get_layer(OZ_FEATURE_HOST(self), OZ_ROLE_MASK);
  Copying *copying = g_new(Copying, 1);
  *copying = (Copying){oz_image_ref(mask->image), oz_mask_layer_snapshot(mask), NULL};
  oz_feature_host_start_file_job(
      OZ_FEATURE_HOST(self),
      &oz_feature_host_get_jobs(OZ_FEATURE_HOST(self))->loading[OZ_ROLE_TRUTH], _("Copying…"),
      &kind, self, copying);
}

static gboolean has_mask_cb(gpointer self) {
  return oz_feature_host_get_layer(OZ_FEATURE_HOST(self), OZ_ROLE_MASK) != NULL;
}

/* The overlay */

static void overlay_cb(gpointer self) {
  g_object_set(display(self), "show-overlay", !display(self)->show_overlay, NULL);
}

static void names_cb(gpointer self) {
  g_object_set(display(self), "show-names", !display(self)->show_names, NULL);
}

static void style_cb(gpointer self) {
  g_object_set(display(self), "style", (display(self)->style + 1) % (OZ_STYLE_BOTH + 1), NULL);
}

static void truth_style_cb(gpointer self) {
  g_object_set(display(self), "truth-style",
               (display(self)->truth_style + 1) % (OZ_TRUTH_HIDDEN + 1), NULL);
}

static void fainter_cb(gpointer self) {
  gtk_adjustment_set_value(OZ_WINDOW(self)->opacity, display(self)->opacity - OPACITY_STEP);
}

static void stronger_cb(gpointer self) {
  gtk_adjustment_set_value(OZ_WINDOW(self)->opacity, display(self)->opacity + OPACITY_STEP);
}

/* Structures */

/* Goes round those that are there to be seen in this frame. */
static void step_structures(OzState *state, int step) {
  const GArray *table = oz_state_get_table(state);
  const OzStructureTableRow *rows = (const OzStructureTableRow *)table->data;
  const OzStructureTableRow *selected = oz_state_get_selected_row(state);
  int count = (int)table->len, at = selected != NULL ? (int)(selected - rows) : step > 0 ? -1 : 0;
  for (int tried = 0, voxel[3]; tried < count; tried++) {
    at = (at + count + step) % count;
    if ((oz_state_get_alone(state) || !oz_state_row_is_hidden(state, &rows[at])) &&
        oz_structure_table_row_locate(&rows[at], oz_state_get_case(state),
                                      oz_state_get_frame(state), voxel)) {
      oz_state_go_to_row(state, &rows[at]);
      return;
    }
  }
}

static void next_structure_cb(gpointer state) {
  step_structures(state, 1);
}

static void previous_structure_cb(gpointer state) {
  step_structures(state, -1);
}

static gboolean has_selection_cb(gpointer state) {
  return oz_state_get_selected_row(state) != NULL;
}

static void alone_cb(gpointer state) {
  oz_state_set_alone(state, !oz_state_get_alone(state));
}

static void hide_cb(gpointer state) {
  const OzStructureTableRow *row = oz_state_get_selected_row(state);
  oz_state_set_row_hidden(state, row, !oz_state_row_is_hidden(state, row));
}

static void show_all_cb(gpointer state) {
  oz_state_set_all_hidden(state, FALSE);
}

static void find_cb(gpointer data) {
  OzWindow *self = data;
  oz_feature_host_show_page(OZ_FEATURE_HOST(self), "structures");
  oz_structure_list_search(self->structure_list);
}

static gboolean has_structures_cb(gpointer self) {
  return oz_state_get_table(OZ_WINDOW(self)->state)->len > 0;
}

static const OzCommand find_command = {"find-structure",  N_("Fin_d…"),   "<Control>f",
                                       OZ_MENU_STRUCTURE, .run = find_cb, has_structures_cb};

static const OzCommand overlay_commands[] = {
    {"overlay", N_("Hide or Show"), "h", .run = overlay_cb},
    {"next-style", N_("Fill, Outline or Both"), "o", .run = style_cb},
    {"fainter", N_("Fainter"), "a", .run = fainter_cb},
    {"stronger", N_("Stronger"), "d", .run = stronger_cb},
    {"names", N_("Names in the Picture"), "<Shift>o", .run = names_cb},
    {"next-truth-style", N_("Truth: Outline, Side by Side, Errors"), "t", .run = truth_style_cb,
     has_truth_cb},
    {"next-mask", N_("Next Mask"), "period", .run = next_mask_cb, has_several_cb,
     .needs_finished_edits = TRUE},
    {"previous-mask", N_("Previous Mask"), "comma", .run = previous_mask_cb, has_several_cb,
     .needs_finished_edits = TRUE},
    {"all-masks", N_("All Masks or One"), "<Shift>e", .run = all_masks_cb, has_several_cb},
    {"use-as-truth", N_("Use a Copy as the Ground _Truth"), NULL, OZ_MENU_MASK,
     .run = use_as_truth_cb, has_mask_cb, .needs_finished_edits = TRUE},
    {"close-truth", N_("_Close the Ground Truth"), NULL, OZ_MENU_TRUTH, .run = close_truth_cb,
     has_truth_cb},
};

static const OzCommand structure_commands[] = {
    {"next-structure", N_("Go to the Next"), "j", .run = next_structure_cb},
    {"previous-structure", N_("Go to the Previous"), "k", .run = previous_structure_cb},
    {"alone", N_("Show _Alone"), "i", OZ_MENU_STRUCTURE, .run = alone_cb, has_selection_cb},
    {"hide", N_("_Hide or Show"), "<Shift>h", OZ_MENU_STRUCTURE, .run = hide_cb, has_selection_cb},
    {"show-all", N_("Sho_w All"), "<Shift>i", OZ_MENU_STRUCTURE, .run = show_all_cb},
};

void oz_window_init_masks(OzWindow *self) {
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("Overlay"), overlay_commands,
                               G_N_ELEMENTS(overlay_commands), self);
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("Structures"), structure_commands,
                               G_N_ELEMENTS(structure_commands), self->state);
  oz_feature_host_add_commands(OZ_FEATURE_HOST(self), _("Structures"), &find_command, 1, self);
  g_signal_connect_object(self->structure_list, "search-ended", G_CALLBACK(oz_viewer_focus),
                          self->viewer, G_CONNECT_SWAPPED);
  g_object_bind_property(display(self), "opacity", self->opacity, "value",
                         G_BINDING_BIDIRECTIONAL | G_BINDING_SYNC_CREATE);
}
