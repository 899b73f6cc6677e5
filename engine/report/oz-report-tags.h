/* What a report's pictures call the structures and lesions in them. */
#pragma once

#include "engine/mesh/oz-render-3d.h"
#include "engine/report/oz-report-private.h"

typedef struct _OzReportTags OzReportTags;

/* `meshes` are those of the input's mask. Both must outlive the tags. */
OzReportTags *oz_report_tags_new(const OzReportInput *input, const GArray *meshes);
void oz_report_tags_free(OzReportTags *tags);

/* On a square tile of `side` points, which shows the picture or the view. `taken` holds the
 * cairo_rectangle_t of what else is written there. */
void oz_report_tags_draw_surfaces(const OzReportTags *tags, const GArray *scene,
                                  const OzPicture3d *picture, double side, const GArray *taken,
                                  cairo_t *cr, PangoLayout *layout);
void oz_report_tags_draw_slice(const OzReportTags *tags, const OzKeySlice *slice, double side,
                               const GArray *taken, cairo_t *cr, PangoLayout *layout);

/* A sentence on how lesions are tagged, or NULL when there are none. */
const char *oz_report_tags_explain(const OzReportTags *tags);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzReportTags, oz_report_tags_free)
