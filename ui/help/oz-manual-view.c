/* Each block is a label, so that links can be reached by keyboard and read by a screen reader. */
#include "ui/help/oz-manual-view.h"

#define PAGE_WIDTH 940
#define LIST_INDENT 28
/* A table's cell of up to this many characters, such as a key or a number, stays on one line. */
#define SHORT_CELL 12

struct _OzManualView {
  AdwBin parent_instance;

  GtkScrolledWindow *scroller;
  GtkViewport *viewport;
  GtkWidget *column;    /* of the blocks */
  GHashTable *headings; /* GtkWidget by anchor */

  /* Where to scroll to: a heading, or else an offset. */
  GtkWidget *goal;
  double goal_offset;
  guint tick;
};

static guint link_signal;

G_DEFINE_FINAL_TYPE(OzManualView, oz_manual_view, ADW_TYPE_BIN)

/* GTK hands a web address to the desktop. */
static gboolean link_cb(OzManualView *self, const char *link) {
  if (g_uri_peek_scheme(link) != NULL)
    return FALSE;
  g_signal_emit(self, link_signal, 0, link);
  return TRUE;
}

static GtkWidget *new_label(OzManualView *self, const OzManualBlock *block) {
  GtkWidget *label =
      g_object_new(GTK_TYPE_LABEL, "use-markup", TRUE, "label", block->markup->str, "wrap", TRUE,
                   "wrap-mode", PANGO_WRAP_WORD_CHAR, "xalign", 0.0, "yalign", 0.0, NULL);
  g_signal_connect_object(label, "activate-link", G_CALLBACK(link_cb), self, G_CONNECT_SWAPPED);
  return label;
}

static GtkWidget *new_heading(OzManualView *self, const OzManualBlock *block) {
  static const char *const classes[] = {"title-1", "title-2", "title-4"};
  GtkWidget *label = new_label(self, block);
  gtk_widget_add_css_class(label, classes[MIN(block->level, (int)G_N_ELEMENTS(classes)) - 1]);
  if (block->target != NULL)
    g_hash_table_insert(self->headings, g_strdup(block->target), label);
  return label;
}

static GtkWidget *new_code(OzManualView *self, const OzManualBlock *block) {
  GtkWidget *label = new_label(self, block);
  gtk_label_set_selectable(GTK_LABEL(label), TRUE);
  gtk_widget_add_css_class(label, "monospace");
  return label;
}

/* A picture that cannot be read leaves its description. */
static GtkWidget *new_picture(OzManualView *self, const OzManualBlock *block, const char *folder) {
  g_autofree char *path = g_build_filename(folder, block->target, NULL);
  g_autoptr(GdkTexture) texture = gdk_texture_new_from_filename(path, NULL);
  if (texture == NULL)
    return new_label(self, block);
  GtkWidget *picture = gtk_picture_new_for_paintable(GDK_PAINTABLE(texture));
  gtk_picture_set_alternative_text(GTK_PICTURE(picture), block->text->str);
  /* It shrinks with the window, but is never enlarged. */
  const int width = gdk_texture_get_width(texture);
  return g_object_new(ADW_TYPE_CLAMP, "child", picture, "maximum-size", width,
                      "tightening-threshold", width, NULL);
}

static GtkWidget *new_block(OzManualView *self, const OzManualBlock *block, const char *folder) {
  switch (block->kind) {
  case OZ_MANUAL_HEADING:
    return new_heading(self, block);
  case OZ_MANUAL_CODE:
    return new_code(self, block);
  case OZ_MANUAL_PICTURE:
    return new_picture(self, block, folder);
  case OZ_MANUAL_CELL:
    return gtk_grid_new();
  default:
    return new_label(self, block);
  }
}

static void add_cell(OzManualView *self, GtkGrid *table, const OzManualBlock *block) {
  GtkWidget *label = new_label(self, block);
  gtk_label_set_wrap(GTK_LABEL(label), g_utf8_strlen(block->text->str, -1) > SHORT_CELL);
  if (block->row == 0)
    gtk_widget_add_css_class(label, "heading");
  gtk_grid_attach(table, label, block->column, block->row, 1, 1);
}

/* Puts a block of a list beside its bullet or number. */
static GtkWidget *indent(GtkWidget *widget, const OzManualBlock *block) {
  GtkWidget *row = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
  gtk_widget_set_margin_start(row, (block->level - 1) * LIST_INDENT);
  gtk_box_append(GTK_BOX(row),
                 g_object_new(GTK_TYPE_LABEL, "label", block->marker != NULL ? block->marker : "",
                              "width-request", LIST_INDENT, "xalign", 0.2, "yalign", 0.0, NULL));
  gtk_widget_set_hexpand(widget, TRUE);
  gtk_box_append(GTK_BOX(row), widget);
  return row;
}

void oz_manual_view_set_page(OzManualView *self, const OzManualPage *page, const char *folder) {
  g_hash_table_remove_all(self->headings);
  self->column = gtk_box_new(GTK_ORIENTATION_VERTICAL, 10);
  gtk_widget_add_css_class(self->column, "manual-page");
  GtkWidget *widget = NULL;
  for (guint i = 0; i < page->blocks->len; i++) {
    const OzManualBlock *block = page->blocks->pdata[i];
    const gboolean is_cell = block->kind == OZ_MANUAL_CELL;
    if (!is_cell || (block->row == 0 && block->column == 0)) {
      widget = new_block(self, block, folder);
      const gboolean is_in_list = block->kind != OZ_MANUAL_HEADING && block->level > 0;
      gtk_box_append(GTK_BOX(self->column), is_in_list ? indent(widget, block) : widget);
    }
    if (is_cell && GTK_IS_GRID(widget))
      add_cell(self, GTK_GRID(widget), block);
  }
  /* The focus must leave the old page before that goes. */
  if (gtk_widget_get_focus_child(GTK_WIDGET(self)) != NULL)
    gtk_widget_grab_focus(GTK_WIDGET(self));
  adw_clamp_set_child(ADW_CLAMP(gtk_viewport_get_child(self->viewport)), self->column);
  gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), 0);
  oz_manual_view_scroll_to_offset(self, 0);
}

static gboolean scroll_cb(GtkWidget *widget, GdkFrameClock *clock, gpointer data) {
  OzManualView *self = OZ_MANUAL_VIEW(widget);
  if (gtk_widget_get_height(self->column) == 0)
    return G_SOURCE_CONTINUE;
  graphene_rect_t bounds = GRAPHENE_RECT_INIT(0, self->goal_offset, 0, 0);
  if (self->goal == NULL || gtk_widget_compute_bounds(self->goal, self->column, &bounds))
    gtk_adjustment_set_value(gtk_scrolled_window_get_vadjustment(self->scroller), bounds.origin.y);
  self->tick = 0;
  return G_SOURCE_REMOVE;
}

void oz_manual_view_scroll_to_offset(OzManualView *self, double offset) {
  self->goal = NULL;
  self->goal_offset = offset;
  if (self->tick == 0)
    self->tick = gtk_widget_add_tick_callback(GTK_WIDGET(self), scroll_cb, NULL, NULL);
}

void oz_manual_view_scroll_to_anchor(OzManualView *self, const char *anchor) {
  oz_manual_view_scroll_to_offset(self, 0);
  self->goal = g_hash_table_lookup(self->headings, anchor);
}

double oz_manual_view_get_offset(OzManualView *self) {
  return gtk_adjustment_get_value(gtk_scrolled_window_get_vadjustment(self->scroller));
}

static gboolean oz_manual_view_grab_focus(GtkWidget *widget) {
  return gtk_widget_grab_focus(GTK_WIDGET(OZ_MANUAL_VIEW(widget)->scroller));
}

static void oz_manual_view_finalize(GObject *object) {
  g_hash_table_unref(OZ_MANUAL_VIEW(object)->headings);
  G_OBJECT_CLASS(oz_manual_view_parent_class)->finalize(object);
}

static void oz_manual_view_class_init(OzManualViewClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = oz_manual_view_finalize;
  GTK_WIDGET_CLASS(klass)->grab_focus = oz_manual_view_grab_focus;
  link_signal = g_signal_new("activate-link", OZ_TYPE_MANUAL_VIEW, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                             NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

/* GTK's scrolled window takes the arrows only with Ctrl, and otherwise moves the focus. */
static void bind_arrow(OzManualView *self, guint key, GtkScrollType step) {
  GtkEventController *controller = gtk_shortcut_controller_new();
  gtk_shortcut_controller_add_shortcut(
      GTK_SHORTCUT_CONTROLLER(controller),
      gtk_shortcut_new_with_arguments(gtk_keyval_trigger_new(key, 0),
                                      gtk_signal_action_new("scroll-child"), "(ib)", step, FALSE));
  gtk_widget_add_controller(GTK_WIDGET(self->scroller), controller);
}

static void oz_manual_view_init(OzManualView *self) {
  self->headings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
  GtkWidget *clamp = g_object_new(ADW_TYPE_CLAMP, "maximum-size", PAGE_WIDTH,
                                  "tightening-threshold", PAGE_WIDTH, NULL);
  /* Pictures have no minimum height, so the page scrolls by its natural one. */
  self->viewport = g_object_new(GTK_TYPE_VIEWPORT, "child", clamp, "vscroll-policy",
                                GTK_SCROLL_NATURAL, "scroll-to-focus", TRUE, NULL);
  self->scroller = g_object_new(GTK_TYPE_SCROLLED_WINDOW, "child", self->viewport, NULL);
  adw_bin_set_child(ADW_BIN(self), GTK_WIDGET(self->scroller));
  bind_arrow(self, GDK_KEY_Up, GTK_SCROLL_STEP_BACKWARD);
  bind_arrow(self, GDK_KEY_Down, GTK_SCROLL_STEP_FORWARD);
}
