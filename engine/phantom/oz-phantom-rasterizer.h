/* Turns the anatomy into axial CT slices, each independent of the others. */
#pragma once

#include "engine/phantom/oz-phantom-slice.h"

/* Holds one slice's working memory, so each thread needs its own. */
typedef struct _OzPhantomRasterizer OzPhantomRasterizer;

OzPhantomRasterizer *oz_phantom_rasterizer_new(void);
void oz_phantom_rasterizer_free(OzPhantomRasterizer *painter);

/* The slice at height `z`, centred on the anatomy's z axis, with rows from the patient's right to
 * left and from front to back: a plane of Hounsfield units and one of OzOrgan. */
void oz_phantom_rasterizer_paint(OzPhantomRasterizer *painter, float z, gint16 *values,
                                 guint16 *labels);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPhantomRasterizer, oz_phantom_rasterizer_free)
