/* Writes small classic DICOM files, and loads them again. */
#pragma once

#include "engine/dicom/oz-dicom.h"

#define OZ_SCANNER_COLUMNS 7
#define OZ_SCANNER_ROWS 5

typedef struct {
  const char *modality, *description, *image_type, *frame_of_reference;
  const char *character_set, *patient_name, *photometric;
  int series, instance, acquisition;
  int columns, rows;
  double position[3], orientation[6]; /* LPS */
  double trigger, echo, slope, intercept;
  int padding; /* written unless 0, and then the first pixel's value */
} OzScan;

/* An axial CT slice of 0.5 x 0.8 mm pixels. */
OzScan oz_scan_axial(int instance, double z);

/* What the scanner stores at a point in LPS, at a trigger time. It is linear, so that interpolation
 * between slices is exact but for rounding. */
double oz_scanner_value(const double point[3], double trigger);

/* Under a random name without a suffix. Returns the path, which lasts as long as the program. */
const char *oz_scanner_write(const char *folder, const OzScan *scan);

/* A new folder with axial slices at these heights, numbered from 1. NaN leaves one out. */
char *oz_scanner_series(const double *heights, int count);

OzImage *oz_scanner_load(const char *path, const char *series);

/* Asserts that each voxel holds the value of its place; frames are `interval` apart. */
void oz_scanner_check(const OzImage *image, double interval, double tolerance);

/* Whether one of the warnings contains this text. */
gboolean oz_has_warning(const GPtrArray *warnings, const char *text);
