#include "engine/report/oz-orientation-marker.h"

/* Each face's normal, and the direction to the top of its letter. */
static const OzVec faces[6][2] = {
    {{1, 0, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, 0, 1}}, {{0, 1, 0}, {0, 0, 1}},
    {{0, -1, 0}, {0, 0, 1}}, {{0, 0, 1}, {0, -1, 0}}, {{0, 0, -1}, {0, 1, 0}},
};

static void draw_face(const OzProjection *projection, cairo_t *cr, PangoLayout *layout,
                      const OzVec face[2]) {
  OzVec normal = oz_projection_turn(projection, face[0]);
  OzVec across = oz_projection_turn(projection, oz_cross(face[1], face[0]));
  OzVec down = oz_projection_turn(projection, -face[1]);
  if (normal[2] < 0.03)
    return;
  cairo_save(cr);
  cairo_transform(cr,
                  &(cairo_matrix_t){across[0], across[1], down[0], down[1], normal[0], normal[1]});
  cairo_rectangle(cr, -1, -1, 2, 2);
  double grey = 0.13 + 0.13 * normal[2] - 0.06 * normal[1];
  cairo_set_source_rgb(cr, grey, grey, grey * 1.15);
  cairo_fill_preserve(cr);
  cairo_set_source_rgb(cr, 0.55, 0.55, 0.6);
  cairo_set_line_width(cr, 0.07);
  cairo_set_line_join(cr, CAIRO_LINE_JOIN_ROUND);
  cairo_stroke(cr);

  /* As an outline: a slanted font would be hinted, and cached anew for every angle. */
  const OzVec outwards = face[0];
  g_autofree char *letter = oz_direction_letters((OzVec3){outwards[0], outwards[1], outwards[2]});
  PangoRectangle extents;
  pango_layout_set_text(layout, letter, -1);
  pango_layout_get_extents(layout, &extents, NULL);
  double scale = 1.05 / pango_units_to_double(MAX(MAX(extents.width, extents.height), 1));
  cairo_scale(cr, scale, scale);
  cairo_move_to(cr, -pango_units_to_double(extents.x + extents.width / 2),
                -pango_units_to_double(extents.y + extents.height / 2));
  pango_cairo_layout_path(cr, layout);
  oz_draw_set_color(cr, OZ_DRAW_LETTERS, 1);
  cairo_fill(cr);
  cairo_restore(cr);
}

void oz_orientation_marker_draw(const OzCamera *camera, cairo_t *cr, PangoLayout *layout, double x,
                                double y, double radius) {
  OzProjection projection = oz_camera_get_projection(camera);
  cairo_save(cr);
  cairo_translate(cr, x, y);
  cairo_scale(cr, radius / sqrt(3), radius / sqrt(3));
  for (size_t i = 0; i < G_N_ELEMENTS(faces); i++)
    draw_face(&projection, cr, layout, faces[i]);
  cairo_restore(cr);
}

char *oz_orientation_marker_side_letters(const OzCamera *camera, OzSide side) {
  OzProjection projection = oz_camera_get_projection(camera);
  const OzVec directions[OZ_N_SIDES] = {-projection.right, projection.right, -projection.down,
                                        projection.down};
  return oz_direction_letters(
      (OzVec3){directions[side][0], directions[side][1], directions[side][2]});
}
