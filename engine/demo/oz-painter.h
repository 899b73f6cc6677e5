/* Turns the anatomy into axial CT slices, each independent of the others. */
#pragma once

#include "demo/oz-plane.h"

/* Holds one slice's working memory, so each thread needs its own. */
typedef struct _OzPainter OzPainter;

OzPainter *oz_painter_new(void);
void oz_painter_free(OzPainter *painter);

/* The slice at height `z`, centred on the anatomy's z axis, with rows from the patient's right to
 * left and from front to back: a plane of Hounsfield units and one of OzOrgan. */
void oz_painter_paint(OzPainter *painter, float z, gint16 *values, guint16 *labels);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPainter, oz_painter_free)
