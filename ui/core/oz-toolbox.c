#include "ui/core/oz-toolbox.h"

typedef struct {
  const OzTool *tool;
  gpointer data;
} Entry;

typedef struct {
  OzDrawFunc draw;
  gpointer data;
} Drawing;

struct _OzToolbox {
  GObject parent_instance;

  GArray *entries, *drawings;
  Entry active;
  gboolean pressed;
  OzPointer pointer; /* where the press last was */
  OzView view;       /* that pointer's */
};

static GParamSpec *active_property;
static guint redraw_signal;

G_DEFINE_FINAL_TYPE(OzToolbox, oz_toolbox, G_TYPE_OBJECT)

static void oz_toolbox_finalize(GObject *object) {
  g_array_unref(OZ_TOOLBOX(object)->entries);
  g_array_unref(OZ_TOOLBOX(object)->drawings);
  G_OBJECT_CLASS(oz_toolbox_parent_class)->finalize(object);
}

static void oz_toolbox_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec) {
  const OzTool *tool = OZ_TOOLBOX(object)->active.tool;
  g_value_set_string(value, tool != NULL ? tool->id : NULL);
}

static void oz_toolbox_class_init(OzToolboxClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = oz_toolbox_finalize;
  G_OBJECT_CLASS(klass)->get_property = oz_toolbox_get_property;
  active_property =
      g_param_spec_string("active", NULL, NULL, NULL, G_PARAM_READABLE | G_PARAM_STATIC_STRINGS);
  g_object_class_install_property(G_OBJECT_CLASS(klass), 1, active_property);
  redraw_signal = g_signal_new("redraw", OZ_TYPE_TOOLBOX, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                               G_TYPE_NONE, 0);
}

static void oz_toolbox_init(OzToolbox *self) {
  self->entries = g_array_new(FALSE, FALSE, sizeof(Entry));
  self->drawings = g_array_new(FALSE, FALSE, sizeof(Drawing));
}

void oz_toolbox_add_drawing(OzToolbox *self, OzDrawFunc draw, gpointer data) {
  Drawing drawing = {draw, data};
  g_array_append_val(self->drawings, drawing);
}

void oz_toolbox_add(OzToolbox *self, const OzTool *tool, gpointer data) {
  Entry entry = {tool, data};
  g_array_append_val(self->entries, entry);
  if (tool->draw != NULL)
    oz_toolbox_add_drawing(self, tool->draw, data);
  if (self->active.tool == NULL)
    self->active = entry;
}

static void tell(Entry entry, gboolean active) {
  if (entry.tool->set_active != NULL)
    entry.tool->set_active(entry.data, active);
}

void oz_toolbox_choose(OzToolbox *self, const char *id) {
  for (guint i = 0; i < self->entries->len; i++) {
    Entry entry = g_array_index(self->entries, Entry, i);
    if (!g_str_equal(entry.tool->id, id) || entry.tool == self->active.tool)
      continue;
    oz_toolbox_release(self);
    oz_toolbox_hover(self, NULL);
    tell(self->active, FALSE);
    self->active = entry;
    /* In this order, since a tool that cannot work may choose another at once. */
    g_object_notify_by_pspec(G_OBJECT(self), active_property);
    tell(entry, TRUE);
    oz_toolbox_redraw(self);
  }
}

const OzTool *oz_toolbox_get_active(OzToolbox *self) {
  return self->active.tool;
}

static void forward(OzToolbox *self, void (*handle)(gpointer, const OzPointer *),
                    const OzPointer *pointer) {
  if (handle == NULL)
    return;
  handle(self->active.data, pointer);
  oz_toolbox_redraw(self);
}

static void remember(OzToolbox *self, const OzPointer *pointer) {
  self->view = *pointer->view;
  self->pointer = *pointer;
  self->pointer.view = &self->view;
}

void oz_toolbox_press(OzToolbox *self, const OzPointer *pointer) {
  oz_toolbox_release(self);
  remember(self, pointer);
  self->pressed = TRUE;
  forward(self, self->active.tool->press, pointer);
}

void oz_toolbox_drag(OzToolbox *self, const OzPointer *pointer) {
  if (!self->pressed)
    return;
  remember(self, pointer);
  forward(self, self->active.tool->drag, pointer);
}

void oz_toolbox_release(OzToolbox *self) {
  if (!self->pressed)
    return;
  self->pressed = FALSE;
  forward(self, self->active.tool->release, &self->pointer);
}

gboolean oz_toolbox_is_pressed(OzToolbox *self) {
  return self->pressed;
}

void oz_toolbox_hover(OzToolbox *self, const OzPointer *pointer) {
  if (!self->pressed)
    forward(self, self->active.tool->hover, pointer);
}

gboolean oz_toolbox_key_pressed(OzToolbox *self, guint key, GdkModifierType modifiers) {
  const OzTool *tool = self->active.tool;
  if (tool->key_pressed == NULL || !tool->key_pressed(self->active.data, key, modifiers))
    return FALSE;
  oz_toolbox_redraw(self);
  return TRUE;
}

void oz_toolbox_draw(OzToolbox *self, const OzView *view, cairo_t *cr) {
  for (guint i = 0; i < self->drawings->len; i++) {
    Drawing drawing = g_array_index(self->drawings, Drawing, i);
    cairo_save(cr);
    cairo_new_path(cr);
    drawing.draw(drawing.data, view, cr);
    cairo_restore(cr);
  }
}

void oz_toolbox_redraw(OzToolbox *self) {
  g_signal_emit(self, redraw_signal, 0);
}
