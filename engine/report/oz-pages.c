#include "config.h"

#include "engine/report/oz-pages.h"

#include <cairo-pdf.h>
#include <glib/gi18n-lib.h>

#include "engine/base/oz-error.h"
#include "engine/os/oz-atomic-file.h"

/* A4, with margins that also suit US Letter. */
#define PAGE_WIDTH 595.28
#define PAGE_HEIGHT 841.89
#define LEFT ((PAGE_WIDTH - OZ_PAGES_WIDTH) / 2)
#define TOP 46.0
#define BOTTOM (PAGE_HEIGHT - 56)

#define FACT_INDENT 76.0
#define MAX_LINES 40

struct _OzPages {
  OzAtomicFile *file;
  GError *error; /* from the first write that failed */
  cairo_t *cr;
  PangoLayout *layout;
  char *footer;
  int number;
  double y;
};

static cairo_status_t write_cb(void *data, const unsigned char *bytes, unsigned int length) {
  OzPages *pages = data;
  return pages->error == NULL && oz_atomic_file_write(pages->file, bytes, length, &pages->error)
             ? CAIRO_STATUS_SUCCESS
             : CAIRO_STATUS_WRITE_ERROR;
}

static PangoLayout *layout_new(void) {
  /* The default font map would outlive its worker thread. */
  g_autoptr(PangoFontMap) fonts = pango_cairo_font_map_new();
  PangoContext *context = pango_font_map_create_context(fonts);
  cairo_font_options_t *options = cairo_font_options_create();
  cairo_font_options_set_hint_metrics(options, CAIRO_HINT_METRICS_OFF);
  cairo_font_options_set_hint_style(options, CAIRO_HINT_STYLE_NONE);
  pango_cairo_context_set_font_options(context, options);
  cairo_font_options_destroy(options);
  pango_context_set_round_glyph_positions(context, FALSE);

  /* Digits of one width line up in tables, and words without ligatures can be searched for. */
  g_autoptr(PangoAttrList) features = pango_attr_list_new();
  pango_attr_list_insert(features, pango_attr_font_features_new("tnum, liga 0"));
  pango_attr_list_insert(features, pango_attr_insert_hyphens_new(FALSE));
  PangoLayout *layout = pango_layout_new(context);
  g_object_unref(context);
  pango_layout_set_attributes(layout, features);
  pango_layout_set_wrap(layout, PANGO_WRAP_WORD_CHAR);
  pango_layout_set_auto_dir(layout, FALSE);
  return layout;
}

OzPages *oz_pages_new(const char *path, const char *title, const char *footer,
                      GCancellable *cancellable, GError **error) {
  OzAtomicFile *file = oz_atomic_file_new(path, cancellable, error);
  if (file == NULL)
    return NULL;
  OzPages *pages = g_new0(OzPages, 1);
  *pages = (OzPages){
      .file = file, .layout = layout_new(), .footer = g_strdup(footer), .number = 1, .y = TOP};
  cairo_surface_t *surface =
      cairo_pdf_surface_create_for_stream(write_cb, pages, PAGE_WIDTH, PAGE_HEIGHT);
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_TITLE, title);
  cairo_pdf_surface_set_metadata(surface, CAIRO_PDF_METADATA_CREATOR, "Organza " OZ_VERSION);
  pages->cr = cairo_create(surface);
  cairo_surface_destroy(surface);
  return pages;
}

void oz_pages_free(OzPages *pages) {
  cairo_destroy(pages->cr);
  g_object_unref(pages->layout);
  oz_atomic_file_free(pages->file);
  g_clear_error(&pages->error);
  g_free(pages->footer);
  g_free(pages);
}

static void end_page(OzPages *pages) {
  cairo_t *cr = pages->cr;
  PangoLayout *layout = oz_pages_get_layout(pages, OZ_FONT_SMALL);
  g_autofree char *number = g_strdup_printf(_("Page %d"), pages->number);
  cairo_identity_matrix(cr);
  oz_draw_set_color(cr, OZ_PAGES_FAINT_COLOR, 1);
  oz_draw_text(cr, layout, pages->footer, LEFT, BOTTOM + 16, 0, 0);
  oz_draw_text(cr, layout, number, LEFT + OZ_PAGES_WIDTH, BOTTOM + 16, 1, 0);
  cairo_show_page(cr);
  pages->number++;
  pages->y = TOP;
}

gboolean oz_pages_commit(OzPages *pages, GError **error) {
  end_page(pages);
  cairo_surface_t *surface = cairo_get_target(pages->cr);
  cairo_status_t status = cairo_status(pages->cr);
  cairo_surface_finish(surface);
  if (status == CAIRO_STATUS_SUCCESS)
    status = cairo_surface_status(surface);
  if (pages->error != NULL) {
    g_propagate_error(error, g_error_copy(pages->error));
    return FALSE;
  }
  if (status != CAIRO_STATUS_SUCCESS)
    return oz_fail(error, OZ_ERROR_UNSUPPORTED, _("The pages could not be drawn: %s"),
                   cairo_status_to_string(status));
  return oz_atomic_file_commit(pages->file, error);
}

gboolean oz_pages_ensure(OzPages *pages, double height) {
  if (pages->y + height <= BOTTOM || pages->y == TOP)
    return FALSE;
  end_page(pages);
  return TRUE;
}

cairo_t *oz_pages_take(OzPages *pages, double height) {
  oz_pages_ensure(pages, height);
  cairo_identity_matrix(pages->cr);
  cairo_translate(pages->cr, LEFT, pages->y);
  oz_draw_set_color(pages->cr, OZ_PAGES_TEXT_COLOR, 1);
  pages->y += height;
  return pages->cr;
}

PangoLayout *oz_pages_get_layout(OzPages *pages, OzFont font) {
  static const char *const fonts[] = {
      [OZ_FONT_TITLE] = "Cantarell, Sans Bold 21px",
      [OZ_FONT_HEADING] = "Cantarell, Sans Bold 12.5px",
      [OZ_FONT_BODY] = "Cantarell, Sans 9.5px",
      [OZ_FONT_SMALL] = "Cantarell, Sans 8px",
      [OZ_FONT_SMALL_BOLD] = "Cantarell, Sans Bold 8px",
      [OZ_FONT_TINY] = "Cantarell, Sans Bold 5.5px",
  };
  PangoLayout *layout = pages->layout;
  g_autoptr(PangoFontDescription) description = pango_font_description_from_string(fonts[font]);
  pango_layout_set_font_description(layout, description);
  pango_layout_set_width(layout, -1);
  pango_layout_set_height(layout, -1);
  pango_layout_set_alignment(layout, PANGO_ALIGN_LEFT);
  return layout;
}

PangoLayout *oz_pages_wrap(OzPages *pages, OzFont font, const char *text, double width,
                           int max_lines, double *height) {
  PangoLayout *layout = oz_pages_get_layout(pages, font);
  /* Text from a file must not start lines of its own. */
  g_autofree char *line = g_utf8_make_valid(text, -1);
  for (char *c = line; *c != '\0'; c++)
    *c = g_ascii_iscntrl(*c) ? ' ' : *c;
  pango_layout_set_text(layout, line, -1);
  pango_layout_set_width(layout, pango_units_from_double(width));
  pango_layout_set_height(layout, -max_lines);
  /* A name can have its side at either end. */
  pango_layout_set_ellipsize(layout, max_lines == 1 ? PANGO_ELLIPSIZE_MIDDLE : PANGO_ELLIPSIZE_END);
  int units;
  pango_layout_get_size(layout, NULL, &units);
  *height = pango_units_to_double(units);
  return layout;
}

/* Turning the page uses the layout, so the text is measured first and set again afterwards. */
static void add_text(OzPages *pages, OzFont font, guint32 color, const char *text, double indent,
                     double gap) {
  double height;
  oz_pages_wrap(pages, font, text, OZ_PAGES_WIDTH - indent, MAX_LINES, &height);
  cairo_t *cr = oz_pages_take(pages, height + gap);
  oz_draw_set_color(cr, color, 1);
  cairo_move_to(cr, indent, 0);
  pango_cairo_show_layout(
      cr, oz_pages_wrap(pages, font, text, OZ_PAGES_WIDTH - indent, MAX_LINES, &height));
  cairo_new_path(cr);
}

void oz_pages_add_heading(OzPages *pages, const char *text, double following) {
  if (!oz_pages_ensure(pages, 36 + following))
    oz_pages_take(pages, 13);
  add_text(pages, OZ_FONT_HEADING, OZ_PAGES_TEXT_COLOR, text, 0, 5);
}

void oz_pages_add_paragraph(OzPages *pages, OzFont font, guint32 color, const char *text) {
  add_text(pages, font, color, text, 0, 3);
}

void oz_pages_add_fact(OzPages *pages, const char *name, const char *value) {
  double height;
  oz_pages_wrap(pages, OZ_FONT_BODY, value, OZ_PAGES_WIDTH - FACT_INDENT, MAX_LINES, &height);
  oz_pages_ensure(pages, height + 2);
  cairo_t *cr = oz_pages_take(pages, 0);
  oz_draw_set_color(cr, OZ_PAGES_FAINT_COLOR, 1);
  cairo_move_to(cr, 0, 0);
  pango_cairo_show_layout(cr,
                          oz_pages_wrap(pages, OZ_FONT_BODY, name, FACT_INDENT - 4, 1, &height));
  add_text(pages, OZ_FONT_BODY, OZ_PAGES_TEXT_COLOR, value, FACT_INDENT, 2);
}
