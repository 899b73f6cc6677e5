/* A plane through the patient, on a screen. This is the one place that converts between screen,
 * patient and voxel space.
 *
 * A view is an origin and two directions in patient space, along which its columns and rows lie.
 * Parallel slices follow one another in a third. It is *aligned* with a grid when its columns, rows
 * and slices are that grid's own, in whatever order.
 *
 * Screen positions are pixels from the top left corner. A point is in patient space, in
 * millimetres. Grid coordinates are on the grid of the view's image, whole at the centres of
 * voxels. */
#pragma once

#include "engine/volume/oz-box.h"
#include "engine/volume/oz-image.h"
#include "engine/volume/oz-vec3.h"

typedef enum { OZ_PLANE_AXIAL, OZ_PLANE_CORONAL, OZ_PLANE_SAGITTAL, OZ_N_PLANES } OzPlane;
typedef enum { OZ_SIDE_LEFT, OZ_SIDE_RIGHT, OZ_SIDE_TOP, OZ_SIDE_BOTTOM, OZ_N_SIDES } OzSide;

/* From column to column, from row to row, and from slice to slice. */
typedef enum { OZ_VIEW_ACROSS, OZ_VIEW_DOWN, OZ_VIEW_THROUGH, OZ_N_VIEW_AXES } OzViewAxis;

/* What a plane is called, where that is not the nearest anatomical one. */
typedef enum {
  OZ_VIEW_ANATOMICAL,
  OZ_VIEW_SHORT_AXIS,
  OZ_VIEW_LONG_AXIS,
  OZ_VIEW_FOUR_CHAMBER,
  OZ_VIEW_TWO_CHAMBER,
} OzViewName;

typedef enum { OZ_SLAB_NONE, OZ_SLAB_MAXIMUM, OZ_SLAB_MINIMUM, OZ_SLAB_MEAN } OzSlabMode;

/* Images are projected through a slab that has the slice in its middle. Labels stay those of the
 * slice. */
typedef struct {
  OzSlabMode mode;
  double mm; /* its thickness */
} OzViewSlab;

/* A view is a plain value, which can be copied. */
typedef struct {
  OzPlane plane; /* of its pane, which is the nearest anatomical one until it is rotated */
  OzViewName name;
  OzViewSlab slab;
  int slice;   /* counted towards the head, the back or the patient's left */
  int size[2]; /* in pixels, at least 1 */
  double zoom; /* at 1 the whole slice just fits */
  OzGrid grid; /* the image's */

  /* Only engine/render reads the rest. */
  OzVec3 origin;                /* the centre of the first column, row and slice */
  OzVec3 steps[OZ_N_VIEW_AXES]; /* from there to the next */
  int count[OZ_N_VIEW_AXES];
  double spacing[OZ_N_VIEW_AXES]; /* the lengths of the steps */
  double skew;
  double fitted[2];  /* the millimetres across and down that just fit at a zoom of 1 */
  double centre[2];  /* the position in the slice that is in the middle of the screen */
  gboolean oriented; /* as the image is */
  gboolean aligned;  /* with `grid` */
  OzAxes axes;       /* if so, its voxels by column, row and slice */
} OzView;

/* Shows the grid's own planes that are nearest to an anatomical one, as radiologists read them: the
 * patient's right on the screen's left, and the head or the front at the top. It is aligned with
 * the grid, also a sheared or oblique one, and starts on the middle slice, fitted. */
OzView oz_view_new(const OzImage *image, OzPlane plane, int width, int height);

/* Shows any plane through a point, with `right` pointing right on the screen and `down` as nearly
 * down as it can. The two must not be parallel. Columns, rows and slices cover the image at its
 * finest spacing. */
OzView oz_view_new_oblique(const OzImage *image, OzVec3 point, OzVec3 right, OzVec3 down, int width,
                           int height);

/* The plane in which the image was acquired, going by its spacing. It is axial when in doubt. */
OzPlane oz_view_acquired_plane(const OzImage *image);

/* Columns, rows and slices */

int oz_view_count(const OzView *view, OzViewAxis axis);
OzVec3 oz_view_get_step(const OzView *view, OzViewAxis axis);
double oz_view_get_spacing(const OzView *view, OzViewAxis axis);

/* The spacing across times the spacing down, in square millimetres. */
double oz_view_get_cell_area(const OzView *view);

/* How many pixels a column leans to the right for each one down. Only a sheared grid has any. */
double oz_view_get_skew(const OzView *view);

/* The unit vector at right angles to the slice, which points away from whoever looks at it. */
OzVec3 oz_view_get_normal(const OzView *view);

/* From one slice to the next along that. */
double oz_view_get_thickness(const OzView *view);

/* Whether two views show the very same plane in the same way, whatever their size, zoom and pan. */
gboolean oz_view_has_same_slice(const OzView *view, const OzView *other);

/* The slice nearest to a point. */
int oz_view_find_slice(const OzView *view, OzVec3 point);

/* Whether the slice on view goes through a box of the image's voxels. */
gboolean oz_view_crosses_box(const OzView *view, const OzBox *box);

/* Gives the screen positions of the corners, in order, of the polygon in which the slice cuts such
 * a box, and returns how many there are. */
#define OZ_VIEW_MOST_CORNERS 12
int oz_view_cut_box(const OzView *view, const OzBox *box, double corners[OZ_VIEW_MOST_CORNERS][2]);

/* Alignment */

gboolean oz_view_is_aligned(const OzView *view, const OzGrid *grid);

/* The axis of the image's grid that lies along one of the view's, or -1 if they are not aligned. */
int oz_view_get_grid_axis(const OzView *view, OzViewAxis axis);

/* These convert between an aligned view's slices and the indices along the grid's axis, which can
 * run the other way. */
int oz_view_slice_to_index(const OzView *view, int slice);
int oz_view_index_to_slice(const OzView *view, int index);

/* Moving */

void oz_view_fit(OzView *view);
void oz_view_set_slice(OzView *view, int slice);

/* Moves the picture by so many pixels, but never out of sight. */
void oz_view_pan(OzView *view, double dx, double dy);

/* What lies under the screen position stays there. */
void oz_view_zoom_at(OzView *view, double factor, double x, double y);

/* Takes them from another view of the same plane, and returns whether that changed anything. */
gboolean oz_view_copy_zoom_and_pan(OzView *view, const OzView *other);

/* Takes the zoom from a view of any plane, and pans so that a point is as far from the middle of
 * the screen as it is there. */
void oz_view_follow(OzView *view, const OzView *other, OzVec3 point);

/* Puts a point in the middle of the screen, and zooms in until so many millimetres fill it. */
void oz_view_close_in(OzView *view, OzVec3 point, double mm);

/* These go to its slice, and pan if it would be out of sight. */
void oz_view_show_point(OzView *view, OzVec3 point);
void oz_view_show_voxel(OzView *view, const int voxel[3]);

/* Converting */

double oz_view_pixels_per_mm(const OzView *view);

/* The longest round length, such as 20 or 50, that fits in so many pixels. */
double oz_view_scale_bar_mm(const OzView *view, double pixels);

/* These give a place in the middle of the slice on view, which can be beside the image. */
OzVec3 oz_view_screen_to_point(const OzView *view, double x, double y);
void oz_view_screen_to_grid(const OzView *view, double x, double y, double coordinates[3]);

/* FALSE beside the image. */
gboolean oz_view_screen_to_voxel(const OzView *view, double x, double y, int voxel[3]);

/* These give where a place is drawn when its slice is shown, and return that slice. It is whole for
 * a place in the middle of one. */
double oz_view_point_to_screen(const OzView *view, OzVec3 point, double screen[2]);
double oz_view_grid_to_screen(const OzView *view, const double coordinates[3], double screen[2]);
int oz_view_voxel_to_screen(const OzView *view, const int voxel[3], double screen[2]);

/* In words */

/* A unit vector in patient space as "R", or when it leans as "RA", with the nearest first. */
char *oz_direction_letters(OzVec3 direction);

/* Those of the direction towards a side. Empty for an image without orientation. */
char *oz_view_side_letters(const OzView *view, OzSide side);

/* "Axial", "Oblique axial" for a plane that leans, or its own name, such as "Short axis"; else a
 * number for an image without orientation. */
char *oz_view_describe_plane(const OzView *view);

/* "Thickness 2.5 mm", how far apart resliced slices are, or for a slab "Maximum of 20 mm". The
 * thickness is the voxels', unless the image's DICOM header states another. */
char *oz_view_describe_thickness(const OzView *view, const OzImage *image);

/* How far along the patient's axis the slice's middle lies, such as "S 3.0 mm". Empty for an image
 * without orientation. */
char *oz_view_describe_slice(const OzView *view);

/* A voxel's place, such as "R 12.5  P 40.0  S 3.0 mm". Empty for an image without orientation. */
char *oz_view_describe_position(const OzView *view, const int voxel[3]);
