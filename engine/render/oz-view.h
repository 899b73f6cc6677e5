/* The one place that converts between voxel, patient and screen space.
 *
 * A view shows the grid's planes nearest to an anatomical one, as radiologists read them: the
 * patient's right on the screen's left, and the head or the front at the top. Screen positions are
 * pixels from the top left corner. Slice positions are columns and rows, in which voxel n reaches
 * from n to n + 1. A point is a place on the grid, whole at the centres of voxels. */
#pragma once

#include "engine/volume/oz-image.h"

typedef enum { OZ_PLANE_AXIAL, OZ_PLANE_CORONAL, OZ_PLANE_SAGITTAL, OZ_N_PLANES } OzPlane;
typedef enum { OZ_SIDE_LEFT, OZ_SIDE_RIGHT, OZ_SIDE_TOP, OZ_SIDE_BOTTOM, OZ_N_SIDES } OzSide;

typedef struct {
  OzGrid grid;
  gboolean oriented, inverted; /* as the image's */
  OzPlane plane;
  OzAxes axes;      /* x is the column, y the row and z the slice */
  double skew;      /* pixels to the right for each one down; 0 unless the grid is sheared */
  int slice;        /* counted towards the head, the back or the patient's left */
  int size[2];      /* in pixels, at least 1 */
  double zoom;      /* at 1 the whole slice just fits */
  double centre[2]; /* the slice position in the middle of the view */
} OzView;

/* Starts on the middle slice, fitted. */
OzView oz_view_new(const OzImage *image, OzPlane plane, int width, int height);

/* The plane in which the image was acquired, going by its spacing; axial when that does not tell.
 */
OzPlane oz_view_acquired_plane(const OzImage *image);

void oz_view_fit(OzView *view);
void oz_view_set_slice(OzView *view, int slice);

/* Moves the picture by so many pixels, but never out of sight. */
void oz_view_pan(OzView *view, double dx, double dy);

/* What lies under the screen position stays there. */
void oz_view_zoom_at(OzView *view, double factor, double x, double y);

/* Goes to the voxel's slice, and pans if it would be out of sight. */
void oz_view_show_voxel(OzView *view, const int voxel[3]);

double oz_view_pixels_per_mm(const OzView *view);

/* The longest round length, such as 20 or 50, that fits in so many pixels. */
double oz_view_scale_bar_mm(const OzView *view, double pixels);

double oz_view_distance_mm(const OzView *view, const double a[3], const double b[3]);

/* `axis` is 0 across the screen and 1 down it. With a skew, columns are those of the middle row. */
double oz_view_screen_to_slice(const OzView *view, int axis, double screen);

/* The point lies in the middle of the slice on view, and can be beside the image. */
void oz_view_screen_to_point(const OzView *view, double x, double y, double point[3]);

/* Returns its slice, which is whole for a point in the middle of one. */
double oz_view_point_to_screen(const OzView *view, const double point[3], double screen[2]);

/* FALSE beside the image. */
gboolean oz_view_screen_to_voxel(const OzView *view, double x, double y, int voxel[3]);

/* Where the voxel's centre is drawn when its slice, which is returned, is shown. */
int oz_view_voxel_to_screen(const OzView *view, const int voxel[3], double screen[2]);

/* A unit vector in patient space as "R", or when it leans as "RA", with the nearest first. */
char *oz_direction_letters(const double direction[3]);

/* Those of the direction towards a side. Empty for an image without orientation. */
char *oz_view_side_letters(const OzView *view, OzSide side);

/* "Axial", or "Oblique axial" for a plane that leans; a number for an image without orientation. */
char *oz_view_describe_plane(const OzView *view);

/* How far along the patient's axis the slice's middle lies, such as "S 3.0 mm". Empty for an image
 * without orientation. */
char *oz_view_describe_slice(const OzView *view);

/* A voxel's place, such as "R 12.5  P 40.0  S 3.0 mm". Empty for an image without orientation. */
char *oz_view_describe_position(const OzView *view, const int voxel[3]);
