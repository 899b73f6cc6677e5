#include "engine/mesh/oz-camera.h"

#include <glib.h>

#define MIN_ZOOM 0.25
#define MAX_ZOOM 32.0

OzCamera oz_camera_new(int width, int height) {
  return (OzCamera){.radius = 100, .zoom = 1, .tilt = 10, .size = {MAX(width, 1), MAX(height, 1)}};
}

void oz_camera_rotate(OzCamera *camera, double across, double down) {
  camera->turn = (float)remainder(camera->turn - across, 360);
  camera->tilt = (float)CLAMP(camera->tilt + down, -90, 90);
}

void oz_camera_pan(OzCamera *camera, double dx, double dy) {
  OzProjection projection = oz_camera_get_projection(camera);
  camera->centre -=
      ((float)dx * projection.right + (float)dy * projection.down) / projection.pixels_per_mm;
}

void oz_camera_zoom_at(OzCamera *camera, double factor, double x, double y) {
  double dx = x - camera->size[0] / 2.0, dy = y - camera->size[1] / 2.0;
  oz_camera_pan(camera, -dx, -dy);
  camera->zoom = (float)CLAMP(camera->zoom * factor, MIN_ZOOM, MAX_ZOOM);
  oz_camera_pan(camera, dx, dy);
}

OzCamera oz_camera_magnify(const OzCamera *camera, int scale) {
  OzCamera magnified = *camera;
  magnified.size[0] *= scale;
  magnified.size[1] *= scale;
  return magnified;
}

OzProjection oz_camera_get_projection(const OzCamera *camera) {
  float turn = camera->turn * (float)G_PI / 180, tilt = camera->tilt * (float)G_PI / 180;
  /* In RAS, the patient's left is -x. */
  OzVec right = {-cosf(turn), -sinf(turn), 0};
  OzVec near = {-sinf(turn) * cosf(tilt), cosf(turn) * cosf(tilt), sinf(tilt)};
  return (OzProjection){
      .right = right,
      .down = oz_cross(right, near),
      .near = near,
      .centre = camera->centre,
      .middle = {camera->size[0] / 2.0F, camera->size[1] / 2.0F},
      .pixels_per_mm = camera->zoom * MIN(camera->size[0], camera->size[1]) / (2 * camera->radius),
  };
}
