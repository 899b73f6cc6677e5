#include "engine/segment/oz-body-part.h"

#include "engine/base/oz-statistics.h"

#define SIDE 64
#define MOST_SECTIONS 16

#define TISSUE_HU (-400)
#define BONE_HU 150
/* A CT that was clipped above this has fat as dark as its lungs. */
#define FAT_HU (-120)
/* In MR, tissue lies above this share of the way from the darkest to the brightest. */
#define TISSUE_SHARE 0.1

/* A row or a column with less tissue holds a table or a blanket. */
#define THINNEST_MM 20.0
/* A trunk is this wide, or a child's is that wide and so much wider than deep. */
#define ADULT_MM 230.0
#define CHILD_MM 150.0
#define TRUNK_ASPECT 1.2
/* A section through the chest has more than this share of air within its outline. In a
 * clipped CT some of the fat passes for air. */
#define LUNG_SHARE 0.15
#define CLIPPED_LUNG_SHARE 0.3
/* Of the depth at the sides, two thighs that touch have less than this in the middle. */
#define NOTCH 0.4
/* A part that most sections do not show counts from this length. */
#define LONG_MM 150.0
/* In a smaller field nothing has an outline. */
#define SMALLEST_FIELD_MM 100.0
/* A cine's stack is shorter, and its slices lie at least so far apart. */
#define LONGEST_CINE_MM 200.0
#define THINNEST_CINE_MM 4.0
#define OBLIQUE_DEGREES 20.0

typedef struct {
  float values[SIDE][SIDE];
  guint8 is_tissue[SIDE][SIDE];
  double cell_mm[2];
} Section;

typedef struct {
  int first, last;
} Range;

/* What a section shows. */
typedef struct {
  Range columns, rows;
  double width_mm, depth_mm;
  guint8 is_inside[SIDE][SIDE]; /* tissue lies on all four sides */
  int n_inside;
} Outline;

static int spread_index(int index, int count, int size) {
  return (int)((index + 0.5) * size / count);
}

static void read_section(Section *section, const OzImage *image, const OzAxes *axes, int z) {
  for (int axis = 0; axis < 2; axis++)
    section->cell_mm[axis] = axes->size[axis] * axes->spacing[axis] / SIDE;
  for (int y = 0; y < SIDE; y++) {
    for (int x = 0; x < SIDE; x++) {
      float *value = &section->values[y][x];
      oz_voxels_read(&image->voxels,
                     oz_axes_index(axes, spread_index(x, SIDE, axes->size[0]),
                                   spread_index(y, SIDE, axes->size[1]), z),
                     1, 1, value);
      if (!isfinite(*value))
        *value = (float)image->min;
    }
  }
}

static double find_threshold(const Section *middle, const OzImage *image, gboolean is_ct) {
  if (is_ct)
    return fmax(TISSUE_HU, image->min + 5);
  double values[SIDE * SIDE];
  for (int i = 0; i < SIDE * SIDE; i++)
    values[i] = middle->values[i / SIDE][i % SIDE];
  const double darkest = oz_quantile(values, G_N_ELEMENTS(values), 0.05);
  return darkest + TISSUE_SHARE * (oz_quantile(values, G_N_ELEMENTS(values), 0.98) - darkest);
}

/* The value at both ends of a row may be padding, which programs fill with 0 HU. */
static void mark_tissue(Section *section, double threshold) {
  for (int y = 0; y < SIDE; y++) {
    const float *row = section->values[y];
    for (int x = 0; x < SIDE; x++)
      section->is_tissue[y][x] =
          row[x] > threshold && (row[x] != row[0] || row[0] != row[SIDE - 1]);
  }
}

/* The heaviest stretch of lines that have enough tissue. It is empty where none has. */
static Range find_range(const int counts[SIDE], double least) {
  Range best = {0, -1};
  for (int i = 0, first = 0, sum = 0, most = 0; i < SIDE; i++) {
    if (counts[i] < least) {
      first = i + 1;
      sum = 0;
    } else if ((sum += counts[i]) > most) {
      most = sum;
      best = (Range){first, i};
    }
  }
  return best;
}

/* From the first tissue to the last, within the outline's box. */
static Range find_ends(const Section *section, const Outline *outline, int line, gboolean is_row) {
  const Range within = is_row ? outline->columns : outline->rows;
  Range ends = {SIDE, -1};
  for (int i = within.first; i <= within.last; i++)
    if (is_row ? section->is_tissue[line][i] : section->is_tissue[i][line])
      ends = (Range){MIN(ends.first, i), i};
  return ends;
}

static void find_outline(Outline *outline, const Section *section) {
  int in_column[SIDE] = {0}, in_row[SIDE] = {0};
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      in_column[x] += section->is_tissue[y][x];
  *outline = (Outline){.columns = find_range(in_column, THINNEST_MM / section->cell_mm[1])};
  for (int y = 0; y < SIDE; y++)
    for (int x = outline->columns.first; x <= outline->columns.last; x++)
      in_row[y] += section->is_tissue[y][x];
  outline->rows = find_range(in_row, THINNEST_MM / section->cell_mm[0]);
  outline->width_mm = (outline->columns.last - outline->columns.first + 1) * section->cell_mm[0];
  outline->depth_mm = (outline->rows.last - outline->rows.first + 1) * section->cell_mm[1];

  Range of_columns[SIDE];
  for (int x = 0; x < SIDE; x++)
    of_columns[x] = find_ends(section, outline, x, FALSE);
  for (int y = outline->rows.first; y <= outline->rows.last; y++) {
    const Range ends = find_ends(section, outline, y, TRUE);
    for (int x = ends.first; x <= ends.last; x++)
      outline->n_inside += outline->is_inside[y][x] =
          y >= of_columns[x].first && y <= of_columns[x].last;
  }
}

static gboolean is_wide(const Outline *outline) {
  const gboolean is_whole = outline->columns.first > 0 || outline->columns.last < SIDE - 1;
  return outline->width_mm >= ADULT_MM || (is_whole && outline->width_mm >= CHILD_MM &&
                                           outline->width_mm >= TRUNK_ASPECT * outline->depth_mm);
}

/* A trunk has its spine in the middle, and two thighs have their bones apart and a notch between.
 */
static gboolean is_two_limbs(const Section *section, const Outline *outline, gboolean is_ct) {
  const Range columns = outline->columns;
  int thickest = 0, thinnest_in_middle = SIDE, bone[2] = {0};
  for (int x = columns.first; x <= columns.last; x++) {
    const gboolean is_middle =
        4 * abs(2 * x - columns.first - columns.last) <= columns.last - columns.first;
    int thickness = 0;
    for (int y = 0; y < SIDE; y++) {
      thickness += outline->is_inside[y][x];
      bone[is_middle] += outline->is_inside[y][x] && section->values[y][x] > BONE_HU;
    }
    thickest = MAX(thickest, thickness);
    thinnest_in_middle = is_middle ? MIN(thinnest_in_middle, thickness) : thinnest_in_middle;
  }
  return is_ct ? bone[TRUE] == 0 && bone[FALSE] > 0 : thinnest_in_middle < NOTCH * thickest;
}

static gboolean has_lungs(const Section *section, const Outline *outline, double share) {
  int air = 0;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      air += outline->is_inside[y][x] && !section->is_tissue[y][x];
  return air > share * outline->n_inside;
}

/* An axial section is wider than deep, alike on both sides, and has air before and behind it unless
 * it was cropped. A cine's plane runs along the body, which leaves the picture. */
static gboolean is_axial(const Section *section, const Outline *outline) {
  int sum = 0, matched = 0, at_edges[2] = {0}, lopsided = 0;
  for (int y = 0; y < SIDE; y++)
    for (int x = 0; x < SIDE; x++)
      sum += outline->is_inside[y][x] * x;
  const int twice_middle = (int)lround(2.0 * sum / outline->n_inside);
  for (int x = 0; x < SIDE; x++) {
    for (int y = 0; y < SIDE && twice_middle - x >= 0 && twice_middle - x < SIDE; y++)
      matched += outline->is_inside[y][x] && outline->is_inside[y][twice_middle - x];
    /* Scanners leave the outermost pixels blank. */
    at_edges[0] += section->is_tissue[1][x];
    at_edges[1] += section->is_tissue[SIDE - 2][x];
    lopsided += section->is_tissue[x][1] - section->is_tissue[x][SIDE - 2];
  }
  const gboolean leaves = MAX(at_edges[0], at_edges[1]) > 0.3 * SIDE;
  if (abs(lopsided) > 0.25 * SIDE)
    return FALSE;
  if (!is_wide(outline))
    return !leaves;
  return outline->width_mm > 1.1 * outline->depth_mm &&
         matched > (leaves ? 0.965 : 0.94) * outline->n_inside;
}

static OzBodyPart classify(const Section *section, const OzImage *image, gboolean is_ct,
                           gboolean may_be_cine) {
  Outline outline;
  find_outline(&outline, section);
  if (outline.n_inside == 0)
    return 0;
  if (may_be_cine && !is_axial(section, &outline))
    return OZ_BODY_HEART;
  if (!is_wide(&outline) || is_two_limbs(section, &outline, is_ct))
    return OZ_BODY_HEAD_OR_LIMB;
  const double share = image->min < TISSUE_HU ? LUNG_SHARE : CLIPPED_LUNG_SHARE;
  return is_ct && image->min <= FAT_HU && has_lungs(section, &outline, share) ? OZ_BODY_CHEST
                                                                              : OZ_BODY_ABDOMEN;
}

/* `parts` are those of the sections, from below. */
static OzBodyPart sum_up(const OzBodyPart *parts, int count, double step_mm) {
  int n_sections[OZ_BODY_ABDOMEN + 1] = {0}, most = 0;
  for (int i = 0; i < count; i++) {
    /* Shoulders have no lungs either, but lie above them. */
    const gboolean is_shoulders =
        parts[i] == OZ_BODY_ABDOMEN && n_sections[OZ_BODY_CHEST] > n_sections[OZ_BODY_ABDOMEN];
    const OzBodyPart part = is_shoulders ? OZ_BODY_CHEST : parts[i];
    n_sections[part]++;
    most = part != 0 ? MAX(most, n_sections[part]) : most;
  }
  /* Some of a cine's planes pass for axial ones, but hardly the other way round. */
  if (4 * n_sections[OZ_BODY_HEART] > count)
    return OZ_BODY_HEART;
  OzBodyPart shown = 0;
  for (guint part = 1; part <= OZ_BODY_ABDOMEN && most > 0; part <<= 1)
    if (n_sections[part] == most || n_sections[part] * step_mm >= LONG_MM)
      shown |= part;
  return shown;
}

/* The axis of `axes` across thick slices, or -1. */
static int find_thick_axis(const OzAxes *axes) {
  for (int axis = 2; axis >= 0; axis--) {
    const double pixel = fmax(axes->spacing[(axis + 1) % 3], axes->spacing[(axis + 2) % 3]);
    if (axes->size[axis] == 1 || axes->spacing[axis] >= fmax(2 * pixel, THINNEST_CINE_MM))
      return axis;
  }
  return -1;
}

static gboolean is_oblique(const OzGrid *grid, const OzAxes *axes, int across) {
  const OzVec3 normal =
      oz_vec3_unit(oz_vec3_cross(oz_vec3_of_grid(grid, axes->grid_axis[(across + 1) % 3]),
                                 oz_vec3_of_grid(grid, axes->grid_axis[(across + 2) % 3])));
  return fabs(oz_vec3_get(normal, across)) < cos(OBLIQUE_DEGREES * G_PI / 180);
}

OzBodyPart oz_body_part_find(const OzImage *image, gboolean is_ct) {
  const OzAxes axes = oz_grid_patient_axes(&image->grid);
  const int across = is_ct ? -1 : find_thick_axis(&axes);
  const gboolean may_be_cine =
      across >= 0 && axes.size[across] * axes.spacing[across] <= LONGEST_CINE_MM;
  const gboolean is_small =
      fmin(axes.size[0] * axes.spacing[0], axes.size[1] * axes.spacing[1]) < SMALLEST_FIELD_MM;
  /* Heads and joints are scanned obliquely too, but near to axial or in a small field. */
  const int down = across == 2 ? 1 : 2;
  if (may_be_cine && is_oblique(&image->grid, &axes, across) &&
      (image->n_frames > 1 || (across != 2 && axes.size[down] * axes.spacing[down] >= ADULT_MM)))
    return OZ_BODY_HEART;
  if (is_small && is_ct)
    return 0;
  if (is_small)
    return may_be_cine ? 0 : OZ_BODY_HEAD_OR_LIMB;

  const int count = MIN(axes.size[2], MOST_SECTIONS);
  g_autofree Section *section = g_new(Section, 1);
  read_section(section, image, &axes, axes.size[2] / 2);
  const double threshold = find_threshold(section, image, is_ct);
  OzBodyPart parts[MOST_SECTIONS];
  for (int i = 0; i < count; i++) {
    read_section(section, image, &axes, spread_index(i, count, axes.size[2]));
    mark_tissue(section, threshold);
    /* Many files of cines state no true orientation, and so seem to be axial. */
    parts[i] = classify(section, image, is_ct, may_be_cine && across == 2);
  }
  return sum_up(parts, count, axes.size[2] * axes.spacing[2] / count);
}
