/* The fused image's colour scale. It is in the picture, so that a saved view and a presentation
 * have it too, along with what speaks against trusting the fusion. */
#include <glib/gi18n.h>

#include "engine/dicom/oz-study.h"
#include "engine/report/oz-draw.h"
#include "ui/core/oz-annotations.h"
#include "ui/scans/oz-scans-private.h"

#define TEXT_COLOR 0xdeddda
#define CAUTION_COLOR 0xf9d84b
/* In pixels. The scale stands at the right, between the side's letter and the scale bar. */
#define WIDTH 8
#define MARGIN 10
#define BELOW_LETTER 26
#define ABOVE_SCALE_BAR 44
#define LONGEST 120
#define SHORTEST 20

typedef struct {
  GtkWidget *window;
  OzState *state;
} Scale;

/* It ends left of the colours. Returns its height. */
static int draw_text(const Scale *self, const OzView *view, const char *words, int y, guint32 color,
                     cairo_t *cr) {
  g_autoptr(PangoLayout) text = gtk_widget_create_pango_layout(self->window, words);
  g_autoptr(PangoAttrList) attributes = pango_attr_list_new();
  pango_attr_list_insert(attributes, pango_attr_scale_new(PANGO_SCALE_SMALL));
  pango_layout_set_attributes(text, attributes);
  GdkRectangle box = oz_mark_text_box(text, 0, y, view->size);
  box.x = view->size[0] - MARGIN - WIDTH - 3 - box.width;
  oz_mark_text(cr, text, &box, color);
  return box.height;
}

static void draw_cb(gpointer data, const OzView *view, cairo_t *cr) {
  const Scale *self = data;
  const OzFusion *fusion = oz_state_get_fusion(self->state);
  if (fusion == NULL || fusion->is_hidden)
    return;
  const int bottom = view->size[1] - ABOVE_SCALE_BAR;
  const int length = CLAMP(bottom - view->size[1] / 2 - BELOW_LETTER, SHORTEST, LONGEST);
  const guint32 *colors = oz_color_map_get_colors(fusion->color_map);
  for (int row = 0; row < length; row++) {
    const guint32 color = colors[row * (OZ_COLOR_MAP_SIZE - 1) / (length - 1)];
    oz_draw_set_color(cr, color & 0xffffff, (color >> 24) / 255.0);
    cairo_rectangle(cr, view->size[0] - MARGIN - WIDTH, bottom - row - 1, WIDTH, 1);
    cairo_fill(cr);
  }

  double range[2];
  const int decimals = oz_fusion_get_range(fusion, range);
  g_autofree char *low = g_strdup_printf("%.*f", decimals, range[0]);
  g_autofree char *high = g_strdup_printf("%.*f", decimals, range[1]);
  g_autofree char *top =
      fusion->suv_factor > 0 ? g_strdup_printf(_("SUV %s"), high) : g_strdup(high);
  draw_text(self, view, low, bottom, TEXT_COLOR, cr);
  const int line = draw_text(self, view, top, bottom - length, TEXT_COLOR, cr);
  int y = view->size[1] / 2 - BELOW_LETTER;
  if (fusion->alignment.is_poor && !fusion->alignment.is_nudged) {
    draw_text(self, view, _("Poor fit"), y, CAUTION_COLOR, cr);
    y -= line;
  }
  if (oz_study_are_other_patients(oz_state_get_case(self->state)->image, fusion->image))
    draw_text(self, view, _("Another patient"), y, CAUTION_COLOR, cr);
}

void oz_fusion_scale_attach(OzFeatureHost *host, OzState *state) {
  Scale *self = g_new(Scale, 1);
  *self = (Scale){GTK_WIDGET(host), state};
  g_object_set_data_full(G_OBJECT(state), "oz-fusion-scale", self, g_free);
  oz_toolbox_add_drawing(oz_state_get_toolbox(state), draw_cb, self);
}
