/* Small cases on disk. Names are relative to the test's scratch folder; their folders are made. */
#pragma once

#include "engine/io/oz-io.h"
#include "tests/support/oz-test.h"

/* It lasts as long as the program. */
const char *oz_cases_path(const char *name);

/* Of a tiny random model, which draws the labels 4 and 300. */
const char *oz_cases_model(const char *fixture);

/* 24 x 24 x 4 voxels of noise in Hounsfield units. */
void oz_cases_write_scan(const char *name, guint seed, int n_frames);

/* On the same grid: label 4 in the first `width` columns. */
void oz_cases_write_bar(const char *name, int width);

void oz_cases_write_text(const char *name, const char *text);
char *oz_cases_read_text(const char *name);
