/* What the pointer's first button does in a slice. The wheel, the other buttons, and a drag with
 * Ctrl held keep their meaning under every tool. A double click maximises the pane only under the
 * first tool, "navigate". */
#pragma once

#include <gtk/gtk.h>

#include "engine/render/oz-view.h"

typedef struct {
  const OzView *view; /* of the pane, in the pixels of x and y */
  double x, y;
  OzVec3 point;    /* in the patient */
  double voxel[3]; /* on the image's grid, whole at voxel centres; can lie beside the image */
  GdkModifierType modifiers;
  int n_press; /* 2 for the second press of a double click */
} OzPointer;

typedef void (*OzDrawFunc)(gpointer data, const OzView *view, cairo_t *cr);

/* Every function can be NULL, and gets the data that the tool was added with. The panes are redrawn
 * after each. */
typedef struct {
  const char *id;
  const char *label, *hint; /* N_(); the hint goes in the status bar */
  const char *icon_name;    /* NULL for one that a menu offers, and the tool bar does not */
  const char *key;          /* that chooses it, such as "b" */
  gboolean only_looks;      /* changes no mask, and so can be chosen in a presentation */
  void (*set_active)(gpointer data, gboolean active);
  /* Each press gets its release, also when the drag is broken off. */
  void (*press)(gpointer data, const OzPointer *pointer);
  void (*drag)(gpointer data, const OzPointer *pointer);
  void (*release)(gpointer data, const OzPointer *pointer);
  /* While no button is down. NULL when the pointer leaves. */
  void (*hover)(gpointer data, const OzPointer *pointer);
  /* Sees keys before the commands do, and returns whether it took one. */
  gboolean (*key_pressed)(gpointer data, guint key, GdkModifierType modifiers);
  /* Over each pane, in its view's pixels, whether or not the tool is active. */
  OzDrawFunc draw;
} OzTool;
