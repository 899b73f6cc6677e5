/* A report's pictures: the surfaces and the key slices, in tiles with captions. */
#include "engine/report/oz-report-private.h"

#include <glib/gi18n-lib.h>

#include "engine/render/oz-instance.h"
#include "engine/render/oz-scene.h"
#include "engine/report/oz-orientation-marker.h"
#include "engine/report/oz-report-tags.h"

#define ACROSS 3
#define N_TILES 6
#define GAP 5.0
#define TILE ((OZ_PAGES_WIDTH - (ACROSS - 1) * GAP) / ACROSS)
#define CAPTION 17.0
#define PIXELS 540 /* along a tile */
#define POINTS_PER_PIXEL (TILE / PIXELS)

#define OPACITY 0.35
#define SURFACES_ZOOM 0.9F /* leaves room for the names */

#define SWATCH 9.0
#define SWATCH_PIXELS 30

static void paint_pixels(cairo_t *cr, const guint32 *pixels, int side, cairo_format_t format,
                         double points) {
  cairo_surface_t *image = cairo_image_surface_create(format, side, side);
  if (cairo_surface_status(image) == CAIRO_STATUS_SUCCESS)
    memcpy(cairo_image_surface_get_data(image), pixels, sizeof *pixels * side * side);
  cairo_surface_mark_dirty(image);
  cairo_save(cr);
  cairo_scale(cr, points / side, points / side);
  cairo_set_source_surface(cr, image, 0, 0);
  cairo_paint(cr);
  cairo_restore(cr);
  cairo_surface_destroy(image);
}

/* Takes the letters. */
static void draw_side(cairo_t *cr, OzPages *pages, OzSide side, char *letters) {
  static const double places[OZ_N_SIDES][2] = {{0, 0.5}, {1, 0.5}, {0.5, 0}, {0.5, 1}};
  const double *place = places[side];
  oz_draw_text_box(cr, oz_pages_get_layout(pages, OZ_FONT_SMALL_BOLD), letters, OZ_DRAW_LETTERS,
                   4 + place[0] * (TILE - 8), 2 + place[1] * (TILE - 4), place[0], place[1]);
  g_free(letters);
}

static void draw_caption(cairo_t *cr, OzPages *pages, const char *first, const char *second) {
  double height;
  oz_draw_set_color(cr, OZ_PAGES_TEXT_COLOR, 1);
  cairo_move_to(cr, 0, TILE + 2);
  g_autofree char *text = g_strjoin(" · ", first, second, NULL);
  pango_cairo_show_layout(cr, oz_pages_wrap(pages, OZ_FONT_SMALL, text, TILE, 1, &height));
  cairo_new_path(cr);
}

/* Where a tile has its letters, and if it shows a slice, its scale bar and instance number. */
static GArray *list_taken(gboolean is_slice) {
  static const cairo_rectangle_t boxes[] = {
      {0, TILE / 2 - 6, 16, 12},         {TILE - 16, TILE / 2 - 6, 16, 12},
      {TILE / 2 - 8, 0, 16, 13},         {TILE / 2 - 8, TILE - 13, 16, 13},
      {TILE * 0.7, TILE - 15, TILE, 15}, {0, TILE - 13, TILE * 0.42, 13},
  };
  return g_array_append_vals(g_array_new(FALSE, FALSE, sizeof *boxes), boxes,
                             is_slice ? G_N_ELEMENTS(boxes) : OZ_N_SIDES);
}

static void draw_surfaces(const OzReport *report, const GArray *meshes, const OzReportTags *tags,
                          cairo_t *cr, OzPages *pages) {
  g_autoptr(GArray) scene = oz_scene_3d_new(meshes, report->palettes[OZ_ROLE_MASK], 0);
  OzCamera camera = oz_camera_new(PIXELS, PIXELS);
  oz_scene_3d_fit(scene, &camera);
  camera.zoom = SURFACES_ZOOM;
  g_autoptr(OzPicture3d) picture = oz_render_3d_new(scene, &camera, 4);
  cairo_rectangle(cr, 0, 0, TILE, TILE);
  oz_draw_set_color(cr, 0x000000, 1);
  cairo_fill(cr);
  paint_pixels(cr, g_bytes_get_data(picture->pixels, NULL), PIXELS, CAIRO_FORMAT_ARGB32, TILE);
  g_autoptr(GArray) taken = list_taken(FALSE);
  oz_report_tags_draw_surfaces(tags, scene, picture, TILE, taken, cr,
                               oz_pages_get_layout(pages, OZ_FONT_TINY));
  for (OzSide side = 0; report->image->oriented && side < OZ_N_SIDES; side++)
    draw_side(cr, pages, side, oz_orientation_marker_side_letters(&camera, side));
  draw_caption(cr, pages, report->image->oriented ? _("Surfaces, from the front") : _("Surfaces"),
               NULL);
}

static void draw_scale(const OzView *view, cairo_t *cr, OzPages *pages) {
  double points_per_mm = oz_view_pixels_per_mm(view) * POINTS_PER_PIXEL;
  double length_mm = oz_view_scale_bar_mm(view, PIXELS / 4.0);
  g_autofree char *text = g_strdup_printf(_("%g mm"), length_mm);
  oz_draw_text_box(cr, oz_pages_get_layout(pages, OZ_FONT_TINY), text, 0xffffff, TILE - 6, TILE - 7,
                   1, 1);
  cairo_rectangle(cr, TILE - 5, TILE - 6, -length_mm * points_per_mm, 1);
  cairo_fill(cr);
}

static OzOverlay find_overlay(const OzReportInput *input, OzRole role, int frame) {
  const OzMask *mask = input->on_image[role];
  return (OzOverlay){mask != NULL ? mask->labels[frame] : NULL, input->report->palettes[role],
                     input->report->paired[role]};
}

static void draw_slice(const OzReportInput *input, const OzKeySlice *slice,
                       const OzReportTags *tags, cairo_t *cr, OzPages *pages) {
  const OzView *view = &slice->view;
  const OzScene scene = {
      .image = input->report->image,
      .frame = slice->frame,
      .contrast = input->report->contrast,
      .mask = find_overlay(input, OZ_ROLE_MASK, slice->frame),
      .truth = find_overlay(input, OZ_ROLE_TRUTH, slice->frame),
      .style = input->on_image[OZ_ROLE_TRUTH] != NULL ? OZ_STYLE_FILL : OZ_STYLE_BOTH,
      .error_map = slice->error_map,
      .opacity = OPACITY,
  };
  g_autofree guint32 *pixels = g_new(guint32, (size_t)PIXELS * PIXELS);
  oz_scene_render(&scene, view, 1, NULL, pixels);
  cairo_save(cr);
  cairo_rectangle(cr, 0, 0, TILE, TILE);
  cairo_clip(cr);
  paint_pixels(cr, pixels, PIXELS, CAIRO_FORMAT_RGB24, TILE);
  if (slice->lesion != NULL)
    oz_draw_diameter(cr, oz_pages_get_layout(pages, OZ_FONT_SMALL), slice->lesion, view,
                     POINTS_PER_PIXEL);
  g_autoptr(GArray) taken = list_taken(TRUE);
  if (!slice->error_map)
    oz_report_tags_draw_slice(tags, slice, TILE, taken, cr,
                              oz_pages_get_layout(pages, OZ_FONT_TINY));
  for (OzSide side = 0; side < OZ_N_SIDES; side++)
    draw_side(cr, pages, side, oz_view_side_letters(view, side));
  draw_scale(view, cr, pages);
  g_autofree char *instance = oz_instance_describe(input->report->image, slice->frame, view);
  if (instance != NULL)
    oz_draw_text_box(cr, oz_pages_get_layout(pages, OZ_FONT_TINY), instance, 0xffffff, 5, TILE - 4,
                     0, 1);
  cairo_restore(cr);

  g_autofree char *plane = oz_view_describe_plane(view);
  /* Translators: a plane, such as "Axial", and a slice's number. */
  g_autofree char *place = g_strdup_printf(_("%s, %d of %d"), plane, view->slice + 1,
                                           oz_view_count(view, OZ_VIEW_THROUGH));
  draw_caption(cr, pages, place, slice->reason);
}

static void print_error_key(OzPages *pages) {
  static const struct {
    OzErrorClass error;
    const char *name;
  } key[] = {
      {OZ_ERROR_CLASS_AGREED, N_("Agreed")},
      {OZ_ERROR_CLASS_MISSED, N_("Missed")},
      {OZ_ERROR_CLASS_EXTRA, N_("Extra")},
      {OZ_ERROR_CLASS_CONFUSED, N_("Wrong structure")},
  };
  cairo_t *cr = oz_pages_take(pages, 13);
  PangoLayout *layout = oz_pages_get_layout(pages, OZ_FONT_SMALL);
  oz_draw_set_color(cr, OZ_PAGES_FAINT_COLOR, 1);
  oz_draw_text(cr, layout, _("Errors:"), 0, SWATCH / 2, 0, 0.5);
  cairo_translate(cr, oz_draw_measure_text(layout, _("Errors:")) + SWATCH, 0);
  for (size_t i = 0; i < G_N_ELEMENTS(key); i++) {
    guint32 pixels[SWATCH_PIXELS * SWATCH_PIXELS];
    oz_reslice_error_swatch(key[i].error, SWATCH_PIXELS, 1, pixels);
    paint_pixels(cr, pixels, SWATCH_PIXELS, CAIRO_FORMAT_RGB24, SWATCH);
    oz_draw_text(cr, layout, _(key[i].name), SWATCH + 3, SWATCH / 2, 0, 0.5);
    cairo_translate(cr, 2 * SWATCH + 3 + oz_draw_measure_text(layout, _(key[i].name)), 0);
  }
}

static void print_key(const OzReport *report, const GArray *slices, const OzReportTags *tags,
                      OzPages *pages) {
  g_autofree char *key =
      g_strdup_printf(report->scores != NULL
                          ? _("The mask is filled and numbered by label, and the truth outlined. "
                              "Window width %.4g, "
                              "level %.4g.")
                          : _("Structures are numbered by label. Window width %.4g, level %.4g."),
                      report->contrast.width, report->contrast.level);
  g_autofree char *text = g_strjoin(" ", key, oz_report_tags_explain(tags), NULL);
  oz_pages_add_paragraph(pages, OZ_FONT_SMALL, OZ_PAGES_FAINT_COLOR, text);
  for (guint i = 0; i < slices->len; i++)
    if (g_array_index(slices, OzKeySlice, i).error_map)
      print_error_key(pages);
}

gboolean oz_report_print_figures(const OzReportInput *input, OzPages *pages, GError **error) {
  g_autoptr(GArray) meshes =
      oz_mesh_set_new(input->mask, input->report->frame, NULL, input->cancellable, error);
  if (meshes == NULL)
    return FALSE;
  const guint first_slice = meshes->len > 0 ? 1 : 0;
  g_autoptr(GArray) slices = oz_report_choose_slices(input, N_TILES - first_slice, PIXELS, error);
  if (slices == NULL)
    return FALSE;

  g_autoptr(OzReportTags) tags = oz_report_tags_new(input, meshes);
  oz_pages_add_heading(pages, _("Key slices"), TILE + CAPTION);
  cairo_t *cr = NULL;
  for (guint tile = 0; tile < first_slice + slices->len; tile++) {
    if (tile % ACROSS == 0)
      cr = oz_pages_take(pages, TILE + CAPTION);
    if (tile < first_slice)
      draw_surfaces(input->report, meshes, tags, cr, pages);
    else
      draw_slice(input, &g_array_index(slices, OzKeySlice, tile - first_slice), tags, cr, pages);
    cairo_translate(cr, TILE + GAP, 0);
  }
  print_key(input->report, slices, tags, pages);
  return TRUE;
}
