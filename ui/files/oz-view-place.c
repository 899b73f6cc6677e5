/* The stored form of the user's place. */
#include "ui/files/oz-reviews.h"

#include "ui/core/oz-state-scans.h"

#define FARTHEST_MM 1e9
/* Zoom and pan are the same for any size of pane, and are converted on one of this size. */
#define SIDE 1000

static const char *const scan_names[OZ_N_SCAN_ROLES] = {"current", "prior"};
static const char *const hidden_names[OZ_N_ROLES] = {"hidden_in_mask", "hidden_in_truth"};
static const char *const selected_names[OZ_N_ROLES] = {"selected_in_mask", "selected_in_truth"};
static const char *const settings[] = {"layout",       "style",          "truth-style", "opacity",
                                       "show-overlay", "show-crosshair", "show-names"};

static OzView get_sized_view(OzState *state, OzPlane plane) {
  OzView view = *oz_state_get_view(state, plane);
  view.size[0] = view.size[1] = SIDE;
  return view;
}

/* It tells a case's masks apart, and says no more than their paths do. */
static char *name_mask(const OzMaskLayer *layer) {
  g_autofree char *name =
      layer != NULL && layer->path != NULL ? g_path_get_basename(layer->path) : NULL;
  return name != NULL ? g_uri_escape_string(name, NULL, TRUE) : NULL;
}

/* Taking */

static void set_point(JsonObject *object, const char *name, OzVec3 point) {
  JsonArray *array = json_array_new();
  for (int axis = 0; axis < 3; axis++)
    json_array_add_double_element(array, oz_vec3_get(point, axis));
  json_object_set_array_member(object, name, array);
}

static JsonObject *take_pane(OzState *state, OzPlane plane) {
  const OzPlanes *planes = oz_state_get_planes(state);
  const OzView view = get_sized_view(state, plane);
  JsonObject *pane = json_object_new();
  if (!planes->is_own[plane])
    set_point(pane, "normal", planes->normals[plane]);
  json_object_set_int_member(pane, "name", planes->names[plane]);
  json_object_set_double_member(pane, "zoom", view.zoom);
  set_point(pane, "centre", oz_view_screen_to_point(&view, SIDE / 2.0, SIDE / 2.0));
  return pane;
}

static void take_structures(OzState *state, OzRole role, JsonObject *place) {
  const OzMaskLayer *layer = oz_state_get_layer(state, role);
  JsonArray *hidden = json_array_new();
  for (guint i = 0; layer != NULL && i < layer->mask->structures->len; i++) {
    const guint16 label = ((const OzStructure *)layer->mask->structures->pdata[i])->number;
    if (!oz_state_get_alone(state) && oz_state_is_hidden(state, role, label))
      json_array_add_int_element(hidden, label);
  }
  json_object_set_array_member(place, hidden_names[role], hidden);
  json_object_set_int_member(place, selected_names[role], oz_state_get_selected(state, role));
}

static JsonObject *take_scan(OzState *state) {
  JsonObject *place = json_object_new();
  set_point(place, "crosshair", oz_state_get_crosshair(state));
  json_object_set_int_member(place, "frame", oz_state_get_frame(state));
  json_object_set_double_member(place, "width", oz_state_get_contrast(state).width);
  json_object_set_double_member(place, "level", oz_state_get_contrast(state).level);
  json_object_set_int_member(place, "slab", oz_state_get_slab(state).mode);
  json_object_set_double_member(place, "slab_mm", oz_state_get_slab(state).mm);
  json_object_set_int_member(place, "planes", oz_state_get_planes(state)->kind);
  JsonArray *panes = json_array_new();
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    json_array_add_object_element(panes, take_pane(state, plane));
  json_object_set_array_member(place, "panes", panes);

  g_autofree char *mask = name_mask(oz_state_get_layer(state, OZ_ROLE_MASK));
  if (mask != NULL)
    json_object_set_string_member(place, "mask", mask);
  for (OzRole role = 0; role < OZ_N_ROLES; role++)
    take_structures(state, role, place);
  json_object_set_boolean_member(place, "alone", oz_state_get_alone(state));
  if (oz_state_get_fusion(state) != NULL)
    json_object_set_boolean_member(place, "fusion", !oz_state_get_fusion(state)->is_hidden);
  return place;
}

static void take_setting(GObject *display, const char *name, JsonObject *view) {
  const GParamSpec *spec = g_object_class_find_property(G_OBJECT_GET_CLASS(display), name);
  g_auto(GValue) value = G_VALUE_INIT;
  g_object_get_property(display, name, &value);
  if (G_VALUE_HOLDS_ENUM(&value))
    json_object_set_string_member(
        view, name,
        g_enum_get_value(g_type_class_peek(spec->value_type), g_value_get_enum(&value))
            ->value_nick);
  else if (G_VALUE_HOLDS_DOUBLE(&value))
    json_object_set_double_member(view, name, g_value_get_double(&value));
  else
    json_object_set_boolean_member(view, name, g_value_get_boolean(&value));
}

JsonObject *oz_view_place_take(OzState *state) {
  JsonObject *view = json_object_new();
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
    take_setting(G_OBJECT(oz_state_get_display(state)), settings[i], view);
  json_object_set_int_member(view, "plane", oz_state_get_plane(state));
  if (oz_state_has_prior(state))
    json_object_set_boolean_member(view, "linked", oz_state_get_linked(state));
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++)
    if (oz_state_get_case(oz_state_get_scan(state, role)) != NULL)
      json_object_set_object_member(view, scan_names[role],
                                    take_scan(oz_state_get_scan(state, role)));
  return view;
}

/* Applying */

static gboolean get_point(JsonObject *object, const char *name, OzVec3 *point) {
  double numbers[3];
  if (oz_json_numbers(object, name, numbers, 3, NULL) != 3)
    return FALSE;
  *point = (OzVec3){numbers[0], numbers[1], numbers[2]};
  return oz_vec3_length(*point) <= FARTHEST_MM;
}

static int get_int(JsonObject *object, const char *name, int max) {
  int value = 0;
  return oz_json_int(object, name, 0, max, &value, NULL) ? value : 0;
}

static void apply_planes(OzState *state, JsonObject *place, JsonArray *panes) {
  OzPlanes planes = oz_planes_of_grid(oz_state_get_case(state)->image);
  planes.kind = get_int(place, "planes", OZ_PLANES_ROTATED);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++) {
    JsonObject *pane = json_array_get_object_element(panes, plane);
    OzVec3 normal;
    planes.names[plane] = get_int(pane, "name", OZ_VIEW_TWO_CHAMBER);
    planes.is_own[plane] = !get_point(pane, "normal", &normal);
    if (!planes.is_own[plane])
      planes.normals[plane] = normal;
  }
  if (oz_planes_are_usable(&planes))
    oz_state_set_planes(state, &planes);
}

static void apply_zoom_and_pan(OzState *state, OzPlane plane, JsonObject *pane) {
  OzView view = get_sized_view(state, plane);
  OzVec3 centre;
  double zoom, at[2];
  if (!oz_json_double(pane, "zoom", 1e-3, 1e6, &zoom, NULL) || !get_point(pane, "centre", &centre))
    return;
  oz_view_fit(&view);
  oz_view_zoom_at(&view, zoom, SIDE / 2.0, SIDE / 2.0);
  oz_view_point_to_screen(&view, centre, at);
  oz_view_pan(&view, SIDE / 2.0 - at[0], SIDE / 2.0 - at[1]);
  oz_state_set_view(state, &view);
}

static void apply_mask(OzState *state, const char *wanted) {
  g_autofree char *shown = name_mask(oz_state_get_layer(state, OZ_ROLE_MASK));
  if (wanted == NULL || g_strcmp0(shown, wanted) == 0)
    return;
  g_autoptr(GPtrArray) masks = oz_case_list_masks(oz_state_get_case(state));
  for (guint i = 0; i < masks->len; i++) {
    g_autofree char *name = name_mask(masks->pdata[i]);
    if (g_strcmp0(name, wanted) == 0) {
      oz_state_select_layer(state, masks->pdata[i]);
      return;
    }
  }
}

static void apply_structures(OzState *state, JsonObject *place) {
  g_autofree int *labels = g_new(int, G_MAXUINT16);
  g_autoptr(GArray) rows = g_array_new(FALSE, FALSE, sizeof(guint));
  oz_state_set_all_hidden(state, FALSE);
  oz_state_select_row(state, NULL);
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const guint16 selected = get_int(place, selected_names[role], G_MAXUINT16);
    if (selected != 0 && oz_state_get_selected_row(state) == NULL &&
        oz_state_find_row(state, role, selected) != NULL)
      oz_state_select(state, role, selected);
  }
  for (OzRole role = 0; role < OZ_N_ROLES; role++) {
    const int count =
        oz_json_ints(place, hidden_names[role], 1, G_MAXUINT16, labels, 1, G_MAXUINT16, NULL);
    for (int i = 0; i < count; i++) {
      const OzStructureTableRow *row = oz_state_find_row(state, role, labels[i]);
      const OzStructureTableRow *first = (const void *)oz_state_get_table(state)->data;
      if (row != NULL)
        g_array_append_vals(rows, &(guint){(guint)(row - first)}, 1);
    }
  }
  if (rows->len > 0)
    oz_state_set_rows_hidden(state, rows, TRUE);
  gboolean alone;
  if (oz_json_boolean(place, "alone", &alone, NULL) && alone)
    oz_state_set_alone(state, TRUE);
}

static void apply_scan(OzState *state, JsonObject *place) {
  apply_mask(state, oz_json_string(place, "mask", NULL));
  oz_state_set_frame(state, get_int(place, "frame", G_MAXINT));
  apply_structures(state, place);
  OzContrast contrast;
  if (oz_json_double(place, "width", G_MINDOUBLE, G_MAXDOUBLE, &contrast.width, NULL) &&
      oz_json_double(place, "level", -G_MAXDOUBLE, G_MAXDOUBLE, &contrast.level, NULL))
    oz_state_set_contrast(state, contrast);
  OzViewSlab slab = {.mode = get_int(place, "slab", OZ_SLAB_MEAN)};
  if (oz_json_double(place, "slab_mm", 0, FARTHEST_MM, &slab.mm, NULL))
    oz_state_set_slab(state, slab);
  gboolean shows_fusion;
  if (oz_state_get_fusion(state) != NULL && oz_json_boolean(place, "fusion", &shows_fusion, NULL)) {
    oz_state_get_fusion(state)->is_hidden = !shows_fusion;
    oz_state_fusion_changed(state);
  }
  /* Planes go through the crosshair, and the panes pan when that moves, so the order matters. */
  OzVec3 crosshair;
  if (get_point(place, "crosshair", &crosshair))
    oz_state_set_crosshair(state, crosshair);
  JsonArray *panes = oz_json_objects(place, "panes", NULL);
  if (panes == NULL || json_array_get_length(panes) != OZ_N_PLANES)
    return;
  apply_planes(state, place, panes);
  for (OzPlane plane = 0; plane < OZ_N_PLANES; plane++)
    apply_zoom_and_pan(state, plane, json_array_get_object_element(panes, plane));
}

static void apply_setting(GObject *display, const char *name, JsonObject *view) {
  const GType type = g_object_class_find_property(G_OBJECT_GET_CLASS(display), name)->value_type;
  const char *nick = G_TYPE_IS_ENUM(type) ? oz_json_string(view, name, NULL) : NULL;
  const GEnumValue *choice =
      nick != NULL ? g_enum_get_value_by_nick(g_type_class_peek(type), nick) : NULL;
  double fraction;
  gboolean flag;
  if (choice != NULL)
    g_object_set(display, name, choice->value, NULL);
  else if (type == G_TYPE_DOUBLE && oz_json_double(view, name, 0, 1, &fraction, NULL))
    g_object_set(display, name, fraction, NULL);
  else if (type == G_TYPE_BOOLEAN && oz_json_boolean(view, name, &flag, NULL))
    g_object_set(display, name, flag, NULL);
}

void oz_view_place_apply(OzState *state, JsonObject *view) {
  if (view == NULL)
    return;
  for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
    apply_setting(G_OBJECT(oz_state_get_display(state)), settings[i], view);
  oz_state_set_plane(state, get_int(view, "plane", OZ_N_PLANES - 1));
  if (oz_state_has_prior(state))
    oz_state_set_linked(state, FALSE);
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
    JsonObject *place = oz_json_object(view, scan_names[role], NULL);
    if (place != NULL && oz_state_get_case(oz_state_get_scan(state, role)) != NULL)
      apply_scan(oz_state_get_scan(state, role), place);
  }
  gboolean linked;
  if (oz_state_has_prior(state))
    oz_state_set_linked(state, !oz_json_boolean(view, "linked", &linked, NULL) || linked);
}
