/* The one place that converts between patient space and a 3D picture. The camera goes round the
 * patient with the head upwards, and has no perspective, so sizes can be compared. */
#pragma once

#include "engine/mesh/oz-vec.h"

typedef struct {
  OzVec centre; /* the place in the middle of the picture */
  float radius; /* of a ball that just fits at a zoom of 1, in millimetres */
  float zoom;
  float turn;  /* in degrees: 0 from the front, 90 from the patient's left */
  float tilt;  /* 90 from above the head, -90 from below the feet */
  int size[2]; /* in pixels, at least 1 */
} OzCamera;

/* A camera's directions in patient space. */
typedef struct {
  OzVec right, down, near; /* of length 1; `near` points at the viewer */
  OzVec centre, middle;    /* the same place, in the patient and in the picture */
  float pixels_per_mm;
} OzProjection;

/* From the front, and slightly above. */
OzCamera oz_camera_new(int width, int height);

/* As when the near side is dragged to the right and down, by so many degrees. */
void oz_camera_rotate(OzCamera *camera, double across, double down);

/* Moves the picture by so many pixels. */
void oz_camera_pan(OzCamera *camera, double dx, double dy);

/* What lies under the position stays there. */
void oz_camera_zoom_at(OzCamera *camera, double factor, double x, double y);

/* The same view in a picture that has `scale` times the pixels each way. */
OzCamera oz_camera_magnify(const OzCamera *camera, int scale);

OzProjection oz_camera_get_projection(const OzCamera *camera);

/* A direction as the viewer sees it: to the right, down, and nearer. */
static inline OzVec oz_projection_turn(const OzProjection *projection, OzVec direction) {
  return (OzVec){oz_dot(direction, projection->right), oz_dot(direction, projection->down),
                 oz_dot(direction, projection->near)};
}

/* Pixels from the top left corner, and nearness in pixels too. */
static inline OzVec oz_projection_place(const OzProjection *projection, OzVec point) {
  return projection->middle +
         projection->pixels_per_mm * oz_projection_turn(projection, point - projection->centre);
}
