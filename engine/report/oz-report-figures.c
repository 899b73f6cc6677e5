/* A report's pictures: the surfaces and the key slices, in tiles with captions. */
#include "engine/report/oz-report-private.h"

#include <glib/gi18n-lib.h>

#include "engine/dicom/oz-study.h"
#include "engine/measure/oz-key-image.h"
#include "engine/render/oz-instance.h"
#include "engine/render/oz-scene.h"
#include "engine/report/oz-draw-measurement.h"
#include "engine/report/oz-orientation-marker.h"
#include "engine/report/oz-report-tags.h"

#define ACROSS 3
#define N_TILES 6
#define GAP 5.0
#define TILE ((OZ_PAGES_WIDTH - (ACROSS - 1) * GAP) / ACROSS)
#define CAPTION 17.0
#define PIXELS 540 /* along a tile */
#define POINTS_PER_PIXEL (TILE / PIXELS)

/* The reader's key images stand two in a row. */
#define ENLARGED ((OZ_PAGES_WIDTH - GAP) / 2 / TILE)
#define KEY_CAPTION 40.0
#define MOST_MEASURED_SLICES 24
/* A picture of a target or a measurement shows at least so much around it. */
#define SMALLEST_SIDE_MM 120.0
#define SIDE_PER_SIZE 2.5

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

static void draw_measurements(const OzReport *report, const OzKeySlice *slice, cairo_t *cr,
                              OzPages *pages) {
  const GArray *measurements = report->findings->measurements;
  for (guint i = 0; i < measurements->len; i++) {
    const OzMeasurement *measurement = &g_array_index(measurements, OzMeasurement, i);
    if (measurement->frame != slice->frame ||
        !oz_measurement_is_in_slice(measurement, &slice->view))
      continue;
    g_autofree char *figures = oz_measurement_format(measurement, report->image);
    oz_draw_measurement(cr, oz_pages_get_layout(pages, OZ_FONT_TINY), measurement, figures,
                        &slice->view, POINTS_PER_PIXEL, OZ_MEASUREMENT_COLOR);
  }
}

/* `tags` can be NULL. */
static void draw_slice(const OzReportInput *input, const OzKeySlice *slice,
                       const OzReportTags *tags, cairo_t *cr, OzPages *pages) {
  const OzView *view = &slice->view;
  OzScene scene = {
      .image = input->report->image,
      .frame = slice->frame,
      .contrast = input->report->contrast,
      .mask = find_overlay(input, OZ_ROLE_MASK, slice->frame),
      .truth = find_overlay(input, OZ_ROLE_TRUTH, slice->frame),
      .style = input->on_image[OZ_ROLE_TRUTH] != NULL ? OZ_STYLE_FILL : OZ_STYLE_BOTH,
      .error_map = slice->error_map,
      .opacity = OPACITY,
  };
  if (slice->chosen != NULL) {
    scene.contrast = slice->chosen->contrast;
    scene.fused = oz_fusion_get_layer(slice->chosen->shows_fusion ? input->report->fusion : NULL);
    if (!slice->chosen->shows_masks)
      scene.mask.labels = scene.truth.labels = NULL;
  }
  if (slice->is_outlined)
    scene.style = OZ_STYLE_OUTLINE;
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
  if (!slice->error_map && tags != NULL && scene.mask.labels != NULL)
    oz_report_tags_draw_slice(tags, slice, TILE, taken, cr,
                              oz_pages_get_layout(pages, OZ_FONT_TINY));
  draw_measurements(input->report, slice, cr, pages);
  for (OzSide side = 0; side < OZ_N_SIDES; side++)
    draw_side(cr, pages, side, oz_view_side_letters(view, side));
  draw_scale(view, cr, pages);
  g_autofree char *instance = oz_instance_describe(input->report->image, slice->frame, view);
  if (instance != NULL)
    oz_draw_text_box(cr, oz_pages_get_layout(pages, OZ_FONT_TINY), instance, 0xffffff, 5, TILE - 4,
                     0, 1);
  cairo_restore(cr);
}

static void draw_tile(const OzReportInput *input, const OzKeySlice *slice, const OzReportTags *tags,
                      cairo_t *cr, OzPages *pages) {
  g_autofree char *place = oz_plane_axes_describe_view(&slice->view);
  draw_slice(input, slice, tags, cr, pages);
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
  /* The reader's key images take the place of those that would be chosen here. */
  const gboolean is_chosen = input->report->findings->key_images->len > 0;
  if (is_chosen && first_slice == 0)
    return TRUE;
  g_autoptr(GArray) slices =
      oz_report_choose_slices(input, is_chosen ? 0 : N_TILES - first_slice, PIXELS, error);
  if (slices == NULL)
    return FALSE;

  g_autoptr(OzReportTags) tags = oz_report_tags_new(input, meshes);
  oz_pages_add_heading(pages, is_chosen ? _("Surfaces") : _("Key slices"), TILE + CAPTION);
  cairo_t *cr = NULL;
  for (guint tile = 0; tile < first_slice + slices->len; tile++) {
    if (tile % ACROSS == 0)
      cr = oz_pages_take(pages, TILE + CAPTION);
    if (tile < first_slice)
      draw_surfaces(input->report, meshes, tags, cr, pages);
    else
      draw_tile(input, &g_array_index(slices, OzKeySlice, tile - first_slice), tags, cr, pages);
    cairo_translate(cr, TILE + GAP, 0);
  }
  if (!is_chosen)
    print_key(input->report, slices, tags, pages);
  return TRUE;
}

/* The reader's pictures */

static char *describe_key_image(const OzReport *report, const OzKeyImage *image,
                                const OzView *view) {
  g_autofree char *place = oz_plane_axes_describe_view(view);
  GString *text = g_string_new(place);
  if (report->image->n_frames > 1)
    g_string_append_printf(text, _(" · frame %d"), image->frame + 1);
  if (image->slab.mode != OZ_SLAB_NONE) {
    g_autofree char *slab = oz_view_describe_thickness(view, report->image);
    g_string_append_printf(text, " · %s", slab);
  }
  g_string_append_printf(text, _(" · window %.4g/%.4g"), image->contrast.width,
                         image->contrast.level);
  if (image->shows_fusion && report->fusion != NULL) {
    g_string_append(text, _(" · with the fused image"));
    if (oz_study_are_other_patients(report->image, report->fusion->image))
      g_string_append_printf(text, " · %s", _("Another patient"));
    if (report->fusion->alignment.is_poor)
      g_string_append_printf(text, " · %s", oz_alignment_describe(&report->fusion->alignment));
  }
  return g_string_free(text, FALSE);
}

static void draw_key_image(const OzReportInput *input, const OzKeyImage *image, cairo_t *cr,
                           OzPages *pages) {
  const OzKeySlice slice = {.view = oz_key_image_make_view(image, input->report->image, PIXELS),
                            .frame = image->frame,
                            .chosen = image};
  cairo_save(cr);
  cairo_scale(cr, ENLARGED, ENLARGED);
  draw_slice(input, &slice, NULL, cr, pages);
  cairo_restore(cr);
  double height = 0;
  oz_draw_set_color(cr, OZ_PAGES_TEXT_COLOR, 1);
  cairo_move_to(cr, 0, ENLARGED * TILE + 2);
  if (image->name != NULL)
    pango_cairo_show_layout(
        cr, oz_pages_wrap(pages, OZ_FONT_SMALL_BOLD, image->name, ENLARGED * TILE, 2, &height));
  g_autofree char *facts = describe_key_image(input->report, image, &slice.view);
  cairo_move_to(cr, 0, ENLARGED * TILE + 2 + height);
  pango_cairo_show_layout(cr,
                          oz_pages_wrap(pages, OZ_FONT_SMALL, facts, ENLARGED * TILE, 1, &height));
  cairo_new_path(cr);
}

/* A whole slice for each that has measurements. */
static GArray *list_measured_slices(const OzReport *report) {
  const GArray *measurements = report->findings->measurements;
  GArray *images = g_array_new(FALSE, FALSE, sizeof(OzKeyImage));
  for (guint i = 0; i < measurements->len && images->len < MOST_MEASURED_SLICES; i++) {
    const OzMeasurement *measurement = &g_array_index(measurements, OzMeasurement, i);
    gboolean is_shown = FALSE;
    for (guint j = 0; j < images->len && !is_shown; j++) {
      const OzKeyImage *image = &g_array_index(images, OzKeyImage, j);
      const OzView view = oz_key_image_make_view(image, report->image, PIXELS);
      is_shown =
          image->frame == measurement->frame && oz_measurement_is_in_slice(measurement, &view);
    }
    if (is_shown)
      continue;
    const OzView view = oz_plane_axes_make_view(&measurement->axes, report->image,
                                                oz_measurement_get_centre(measurement), PIXELS);
    OzKeyImage image = oz_key_image_of_view(&view);
    image.frame = measurement->frame;
    image.contrast = report->contrast;
    g_array_append_val(images, image);
  }
  return images;
}

void oz_report_print_key_images(const OzReportInput *input, OzPages *pages) {
  GArray *chosen = input->report->findings->key_images;
  g_autoptr(GArray) images =
      chosen->len > 0 ? g_array_ref(chosen) : list_measured_slices(input->report);
  if (images->len > 0)
    oz_pages_add_heading(pages, chosen->len > 0 ? _("Key images") : _("Measured slices"),
                         ENLARGED * TILE + KEY_CAPTION);
  cairo_t *cr = NULL;
  for (guint i = 0; i < images->len; i++) {
    if (i % 2 == 0)
      cr = oz_pages_take(pages, ENLARGED * TILE + KEY_CAPTION);
    draw_key_image(input, &g_array_index(images, OzKeyImage, i), cr, pages);
    cairo_translate(cr, ENLARGED * TILE + GAP, 0);
  }
}

/* Where a visit lacks the lesion, its picture shows the place at which the other has it. */
static void draw_target(const OzReportInput *input, const OzFollowUp *follow_up,
                        const OzLesionChange *change, OzVisit visit, cairo_t *cr, OzPages *pages) {
  const OzLesion *lesions[OZ_N_VISITS] = {NULL};
  double side_mm = SMALLEST_SIDE_MM;
  for (OzVisit each = 0; each < OZ_N_VISITS; each++) {
    if (change->lesions[each]->len == 0)
      continue;
    lesions[each] =
        oz_lesion_list_get(follow_up->lists[each], g_array_index(change->lesions[each], guint, 0))
            ->lesion;
    side_mm = fmax(side_mm, SIDE_PER_SIZE * lesions[each]->diameter_mm);
  }
  const OzView axial = oz_view_new(input->report->image, OZ_PLANE_AXIAL, 1, 1);
  OzKeyImage image = {.axes = oz_plane_axes_of_view(&axial), .side_mm = side_mm};
  if (lesions[visit] != NULL)
    image.centre = lesions[visit]->point;
  else if (lesions[OZ_VISIT_PRIOR] != NULL)
    image.centre = oz_alignment_to_fixed(&follow_up->alignment, lesions[OZ_VISIT_PRIOR]->point);
  else if (lesions[OZ_VISIT_CURRENT] != NULL)
    image.centre = oz_alignment_to_moving(&follow_up->alignment, lesions[OZ_VISIT_CURRENT]->point);
  const OzKeySlice slice = {.view = oz_key_image_make_view(&image, input->report->image, PIXELS),
                            .frame = input->report->frame,
                            .lesion = lesions[visit],
                            .is_outlined = TRUE};
  draw_slice(input, &slice, NULL, cr, pages);
  g_autofree char *place = oz_plane_axes_describe_view(&slice.view);
  draw_caption(cr, pages, visit == OZ_VISIT_PRIOR ? _("Prior") : _("Now"), place);
}

void oz_report_print_targets(const OzReportInput *const inputs[OZ_N_VISITS],
                             const OzFollowUp *follow_up, OzPages *pages) {
  for (guint i = 0; i < follow_up->changes->len; i++) {
    const OzLesionChange *change = oz_follow_up_get(follow_up, i);
    if (!change->is_target ||
        (change->kind != OZ_CHANGE_MATCHED && change->kind != OZ_CHANGE_VANISHED))
      continue;
    cairo_t *cr = oz_pages_take(pages, TILE + CAPTION);
    double height;
    cairo_move_to(cr, 0, 0);
    pango_cairo_show_layout(
        cr, oz_pages_wrap(pages, OZ_FONT_SMALL_BOLD, change->name, TILE - GAP, 4, &height));
    cairo_new_path(cr);
    for (int visit = OZ_VISIT_PRIOR; visit >= OZ_VISIT_CURRENT; visit--) {
      cairo_translate(cr, TILE + GAP, 0);
      draw_target(inputs[visit], follow_up, change, visit, cr, pages);
    }
  }
}
