/* The series that lie with the open scan, each with a thumbnail and a menu that opens it. The strip
 * stays away while there is only one. */
#include <glib/gi18n.h>

#include "engine/dicom/oz-study.h"
#include "ui/core/oz-widget.h"
#include "ui/scans/oz-scans-private.h"

#define THUMBNAIL_SIZE 48
/* So many pixels are rendered for each of the interface's, which also smooths the picture. */
#define THUMBNAIL_SCALE 2
#define NAME_CHARS 18

struct _OzSeriesStrip {
  AdwBin parent_instance;

  GtkBox *tiles;

  OzScans *scans;
  OzJob *listing;
  GPtrArray *members;    /* OzStudyMember, or NULL */
  GPtrArray *thumbnails; /* a GdkTexture for each */
  gboolean is_put_away;
};

G_DEFINE_FINAL_TYPE(OzSeriesStrip, oz_series_strip, ADW_TYPE_BIN)

static const OzCase *get_case(OzSeriesStrip *self, OzScanRole role) {
  return oz_state_get_case(oz_state_get_scan(self->scans->state, role));
}

/* Tiles */

static gboolean is_on_view(OzSeriesStrip *self, const OzStudyMember *member) {
  for (OzScanRole role = 0; role < OZ_N_SCAN_ROLES; role++) {
    const OzCase *shown = get_case(self, role);
    if (shown != NULL &&
        (oz_study_member_is(member, shown->image) ||
         (shown->fusion != NULL && oz_study_member_is(member, shown->fusion->image))))
      return TRUE;
  }
  return FALSE;
}

static void mark_tiles(OzSeriesStrip *self) {
  guint i = 0;
  for (GtkWidget *tile = gtk_widget_get_first_child(GTK_WIDGET(self->tiles));
       tile != NULL && self->members != NULL; tile = gtk_widget_get_next_sibling(tile))
    oz_widget_set_css_class(tile, "open", is_on_view(self, self->members->pdata[i++]));
}

static GMenuModel *menu_new(guint place) {
  static const char *const items[][2] = {{N_("Open _Beside"), "series.beside"},
                                         {N_("_Fuse"), "series.fuse"},
                                         {N_("_Open Alone"), "series.open"}};
  GMenu *menu = g_menu_new();
  for (size_t i = 0; i < G_N_ELEMENTS(items); i++) {
    g_autoptr(GMenuItem) item = g_menu_item_new(_(items[i][0]), NULL);
    g_menu_item_set_action_and_target(item, items[i][1], "u", place);
    g_menu_append_item(menu, item);
  }
  return G_MENU_MODEL(menu);
}

/* A hundred menus would take a while to make. */
static void make_menu_cb(GtkMenuButton *tile, gpointer place) {
  g_autoptr(GMenuModel) menu = menu_new(GPOINTER_TO_UINT(place));
  if (gtk_menu_button_get_menu_model(tile) == NULL)
    gtk_menu_button_set_menu_model(tile, menu);
}

static void add_line(GtkWidget *lines, const char *text, gboolean is_dim) {
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "label", text, "xalign", 0.0, "single-line-mode", TRUE, NULL);
  if (g_utf8_strlen(text, -1) > NAME_CHARS)
    g_object_set(label, "ellipsize", PANGO_ELLIPSIZE_MIDDLE, "width-chars", NAME_CHARS,
                 "max-width-chars", NAME_CHARS, NULL);
  oz_widget_set_css_class(label, "dim-label", is_dim);
  gtk_widget_set_visible(label, *text != '\0');
  gtk_box_append(GTK_BOX(lines), label);
}

static GtkWidget *tile_new(OzSeriesStrip *self, guint place) {
  const OzDicomSeries *series = ((OzStudyMember *)self->members->pdata[place])->series;
  const gboolean is_hidden = oz_state_get_hide_identity(self->scans->state);
  const char *description = is_hidden ? "" : series->description;
  const char *date = is_hidden ? "" : series->date;
  g_autofree char *kind = g_strjoin("  ·  ", series->number, series->modality, NULL);
  g_autofree char *size = oz_dicom_series_size(series);
  g_autofree char *name = g_strjoin("  ", kind, description, date, size, NULL);

  GtkWidget *lines = g_object_new(GTK_TYPE_BOX, "orientation", GTK_ORIENTATION_VERTICAL, "valign",
                                  GTK_ALIGN_CENTER, NULL);
  add_line(lines, description, FALSE);
  add_line(lines, kind, *description != '\0');
  add_line(lines, date, TRUE);
  GtkBox *content = GTK_BOX(gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 6));
  gtk_box_append(content, g_object_new(GTK_TYPE_IMAGE, "paintable", self->thumbnails->pdata[place],
                                       "pixel-size", THUMBNAIL_SIZE, NULL));
  gtk_box_append(content, lines);
  GtkWidget *tile = g_object_new(GTK_TYPE_MENU_BUTTON, "child", content, "tooltip-text", name,
                                 "focus-on-click", FALSE, NULL);
  gtk_menu_button_set_create_popup_func(GTK_MENU_BUTTON(tile), make_menu_cb,
                                        GUINT_TO_POINTER(place), NULL);
  gtk_accessible_update_property(GTK_ACCESSIBLE(tile), GTK_ACCESSIBLE_PROPERTY_LABEL, name, -1);
  return tile;
}

static gboolean has_series_cb(gpointer data) {
  OzSeriesStrip *self = data;
  return self->members != NULL && self->members->len > 0;
}

static void show_members(OzSeriesStrip *self) {
  for (GtkWidget *tile; (tile = gtk_widget_get_first_child(GTK_WIDGET(self->tiles))) != NULL;)
    gtk_box_remove(self->tiles, tile);
  for (guint i = 0; self->members != NULL && i < self->members->len; i++)
    gtk_box_append(self->tiles, tile_new(self, i));
  mark_tiles(self);
  gtk_widget_set_visible(GTK_WIDGET(self), has_series_cb(self) && !self->is_put_away);
}

/* Listing */

typedef struct {
  char *path;
  OzImage *scan;
  GPtrArray *members, *thumbnails;
} Listing;

static void listing_free(gpointer data) {
  Listing *listing = data;
  g_free(listing->path);
  oz_image_unref(listing->scan);
  g_clear_pointer(&listing->members, g_ptr_array_unref);
  g_ptr_array_unref(listing->thumbnails);
  g_free(listing);
}

/* Clear for a slice that could not be read. */
static GdkTexture *render_thumbnail(const OzImage *slice) {
  const int side = THUMBNAIL_SCALE * THUMBNAIL_SIZE;
  guint32 *pixels = g_new0(guint32, (size_t)side * side);
  if (slice != NULL) {
    const OzView view = oz_view_new(slice, oz_view_acquired_plane(slice), side, side);
    oz_scene_render(&(OzScene){.image = slice, .contrast = oz_contrast_for_image(slice)}, &view, 1,
                    NULL, pixels);
  }
  g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, sizeof *pixels * side * side);
  return gdk_memory_texture_new(side, side, GDK_MEMORY_DEFAULT, bytes, sizeof *pixels * side);
}

static void list_worker(gpointer data, GCancellable *cancellable, GError **error) {
  Listing *listing = data;
  listing->members = oz_study_list(listing->path, listing->scan, cancellable, error);
  for (guint i = 0; listing->members != NULL && i < listing->members->len; i++) {
    OzStudyMember *member = listing->members->pdata[i];
    g_ptr_array_add(listing->thumbnails, render_thumbnail(member->slice));
    g_clear_pointer(&member->slice, oz_image_unref);
  }
}

static void forget_members(OzSeriesStrip *self) {
  g_clear_pointer(&self->members, g_ptr_array_unref);
  g_clear_pointer(&self->thumbnails, g_ptr_array_unref);
}

/* Nobody has asked for the list, so a folder that cannot be read again just gets none. */
static void listed_cb(gpointer owner, gpointer data, const GError *error) {
  OzSeriesStrip *self = owner;
  Listing *listing = data;
  forget_members(self);
  self->members = g_steal_pointer(&listing->members);
  self->thumbnails = g_ptr_array_ref(listing->thumbnails);
  show_members(self);
  oz_feature_host_update(self->scans->host);
}

static gboolean lists(OzSeriesStrip *self, const OzImage *image) {
  for (guint i = 0; self->members != NULL && i < self->members->len; i++)
    if (oz_study_member_is(self->members->pdata[i], image))
      return TRUE;
  return FALSE;
}

static void case_changed_cb(OzSeriesStrip *self) {
  static const OzJobKind kind = {list_worker, listed_cb, listing_free};
  const OzCase *current = get_case(self, OZ_SCAN_CURRENT);
  if (oz_state_is_swapping(self->scans->state))
    return;
  oz_job_cancel(&self->listing);
  /* In a cohort, the folders around a case are other cases. */
  const gboolean has_study = current != NULL && current->image->dicom != NULL &&
                             current->path != NULL && current->corrections == NULL;
  if (has_study && lists(self, current->image))
    return;
  forget_members(self);
  show_members(self);
  if (!has_study)
    return;
  Listing *listing = g_new(Listing, 1);
  *listing = (Listing){g_strdup(current->path), oz_image_ref(current->image), NULL,
                       g_ptr_array_new_with_free_func(g_object_unref)};
  oz_job_start(&self->listing, &kind, self, listing);
}

/* Commands */

static void chosen_cb(GSimpleAction *action, GVariant *place, gpointer data) {
  OzSeriesStrip *self = data;
  const OzStudyMember *member = self->members->pdata[g_variant_get_uint32(place)];
  const char *name = g_action_get_name(G_ACTION(action));
  if (g_str_equal(name, "open"))
    oz_feature_host_open_answered(self->scans->host, &(OzOpenRequest){.image = member->path},
                                  member->answers);
  else
    oz_scans_open(self->scans, g_str_equal(name, "fuse") ? OZ_SECOND_FUSED : OZ_SECOND_PRIOR,
                  &(OzSecondScanRequest){member->path, member->answers, NULL});
}

static void show_or_hide_cb(gpointer data) {
  OzSeriesStrip *self = data;
  self->is_put_away = !self->is_put_away;
  gtk_widget_set_visible(GTK_WIDGET(self), !self->is_put_away);
}

static void closing_cb(OzSeriesStrip *self) {
  oz_job_cancel(&self->listing);
}

/* The type */

static void oz_series_strip_finalize(GObject *object) {
  forget_members(OZ_SERIES_STRIP(object));
  G_OBJECT_CLASS(oz_series_strip_parent_class)->finalize(object);
}

static void oz_series_strip_class_init(OzSeriesStripClass *klass) {
  GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(klass);
  G_OBJECT_CLASS(klass)->finalize = oz_series_strip_finalize;
  gtk_widget_class_set_css_name(widget_class, "seriesstrip");
  gtk_widget_class_set_template_from_resource(widget_class,
                                              "/org/organza/Organza/scans/oz-series-strip.ui");
  gtk_widget_class_bind_template_child(widget_class, OzSeriesStrip, tiles);
}

static void oz_series_strip_init(OzSeriesStrip *self) {
  static const GActionEntry entries[] = {
      {.name = "beside", .activate = chosen_cb, .parameter_type = "u"},
      {.name = "fuse", .activate = chosen_cb, .parameter_type = "u"},
      {.name = "open", .activate = chosen_cb, .parameter_type = "u"},
  };
  g_autoptr(GSimpleActionGroup) actions = g_simple_action_group_new();
  g_action_map_add_action_entries(G_ACTION_MAP(actions), entries, G_N_ELEMENTS(entries), self);
  gtk_widget_insert_action_group(GTK_WIDGET(self), "series", G_ACTION_GROUP(actions));
  gtk_widget_init_template(GTK_WIDGET(self));
}

void oz_series_strip_attach(OzScans *scans) {
  static const OzCommand command = {"series-strip", N_("Hide or Show the S_eries"), "<Shift>F9",
                                    OZ_MENU_VIEW,   .run = show_or_hide_cb,         has_series_cb};
  OzSeriesStrip *self = g_object_new(OZ_TYPE_SERIES_STRIP, NULL);
  self->scans = scans;
  oz_feature_host_add_widget(scans->host, OZ_PLACE_ABOVE_PANES, GTK_WIDGET(self));
  oz_feature_host_add_commands(scans->host, _("Several Scans"), &command, 1, self);
  oz_state_connect_object(scans->state, "notify::case", G_CALLBACK(case_changed_cb), self);
  oz_state_connect_object(scans->state, "notify::hide-identity", G_CALLBACK(show_members), self);
  oz_state_connect_object(scans->state, "prior-changed fusion-changed", G_CALLBACK(mark_tiles),
                          self);
  g_signal_connect_object(scans->host, "closing", G_CALLBACK(closing_cb), self, G_CONNECT_SWAPPED);
}
