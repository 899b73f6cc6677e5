/* A window's pointer tools, of which one is active. It passes events on to that one, and emits
 * "redraw" when the tools' drawing may have changed. The property "active" has that one's id. */
#pragma once

#include "ui/core/oz-tool.h"

#define OZ_TYPE_TOOLBOX (oz_toolbox_get_type())
G_DECLARE_FINAL_TYPE(OzToolbox, oz_toolbox, OZ, TOOLBOX, GObject)

void oz_toolbox_add(OzToolbox *self, const OzTool *tool, gpointer data);
void oz_toolbox_add_drawing(OzToolbox *self, OzDrawFunc draw, gpointer data);
void oz_toolbox_choose(OzToolbox *self, const char *id);
const OzTool *oz_toolbox_get_active(OzToolbox *self);

void oz_toolbox_press(OzToolbox *self, const OzPointer *pointer);
void oz_toolbox_drag(OzToolbox *self, const OzPointer *pointer);
/* Ends a press where the pointer last was. Without one, it and a drag do nothing. */
void oz_toolbox_release(OzToolbox *self);
gboolean oz_toolbox_is_pressed(OzToolbox *self);
void oz_toolbox_hover(OzToolbox *self, const OzPointer *pointer);
gboolean oz_toolbox_key_pressed(OzToolbox *self, guint key, GdkModifierType modifiers);

void oz_toolbox_draw(OzToolbox *self, const OzView *view, cairo_t *cr);
void oz_toolbox_redraw(OzToolbox *self);
