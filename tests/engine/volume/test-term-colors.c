/* Colours stay apart for colour-blind readers. Distances are CIEDE2000, the least under normal
 * vision and under the protanopia, deuteranopia and tritanopia of Machado et al. 2009. */
#include <math.h>

#include "tests/support/oz-test.h"

/* About 2 is just noticeable. */
#define APART 9
#define FAR_APART 18
#define OTHER_HUE 20 /* under normal vision */

#define DEGREE (G_PI / 180)

/* On linear RGB. */
static const double visions[][3][3] = {
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    {{.152286, 1.052583, -.204868}, {.114503, .786281, .099216}, {-.003882, -.048116, 1.051998}},
    {{.367322, .860646, -.227968}, {.280085, .672501, .047413}, {-.011820, .042940, .968881}},
    {{1.255528, -.076749, -.178779}, {-.078411, .930809, .147602}, {.004733, .691367, .303900}},
};

static const double to_xyz[3][3] = {
    {.4124, .3576, .1805}, {.2126, .7152, .0722}, {.0193, .1192, .9505}};

static const char *const abdomen[] = {
    "spleen", "right_kidney", "left_kidney", "gallbladder", "esophagus", "liver", "stomach",
    "aorta",  "ivc",          "psv",         "pancreas",    "rag",       "lag",
};

/* The numbers of those that share a voxel's face in BTCV's scans, and the two sides of a pair. */
static const int neighbours[][2] = {
    {1, 3},  {1, 6},  {1, 7},  {1, 10}, {1, 13},  {2, 3},   {2, 6},   {2, 9},
    {2, 11}, {2, 12}, {3, 11}, {3, 13}, {4, 6},   {5, 6},   {5, 7},   {5, 8},
    {5, 9},  {6, 7},  {6, 9},  {6, 10}, {6, 11},  {6, 12},  {7, 10},  {7, 11},
    {7, 13}, {8, 9},  {9, 11}, {9, 12}, {10, 11}, {10, 13}, {11, 13}, {12, 13},
};

/* The first of each row touches the others. */
static const char *const other_neighbours[][5] = {
    {"myocardium", "left_ventricle", "right_ventricle"},
    {"left_ventricle", "right_ventricle"},
    {"liver_tumor", "liver"},
    {"tumor", "liver", "kidney", "pancreas", "lung"},
    {"kidney", "liver", "spleen", "kidney_tumor", "cyst"},
    {"kidney_tumor", "left_kidney", "right_kidney", "kidney_cyst"},
    {"kidney_cyst", "left_kidney", "right_kidney"},
    {"pancreas_tumor", "pancreas", "psv"},
    {"portal_vein", "liver", "pancreas", "ivc"},
    {"duodenum", "stomach", "pancreas", "liver", "gallbladder"},
    {"small_bowel", "duodenum", "left_kidney", "pancreas"},
    {"colon", "duodenum", "small_bowel", "liver", "stomach"},
    {"urinary_bladder", "small_bowel", "colon", "prostate"},
    {"heart", "liver", "aorta", "left_lung", "right_lung"},
    {"left_lung", "right_lung", "spleen", "aorta", "trachea"},
    {"right_lung", "liver", "esophagus", "trachea"},
};

typedef struct {
  double l, a, b;
} Lab;

static double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static Lab as_seen(guint32 color, const double vision[3][3]) {
  double linear[3], seen[3], f[3];
  for (int i = 0; i < 3; i++) {
    double value = (color >> (16 - 8 * i) & 0xff) / 255.0;
    linear[i] = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
  }
  for (int i = 0; i < 3; i++)
    seen[i] = CLAMP(dot(vision[i], linear), 0, 1);
  for (int i = 0; i < 3; i++) {
    double value = dot(to_xyz[i], seen) / dot(to_xyz[i], (double[]){1, 1, 1});
    f[i] = value > 216 / 24389.0 ? cbrt(value) : (24389 / 27.0 * value + 16) / 116;
  }
  return (Lab){116 * f[1] - 16, 500 * (f[0] - f[1]), 200 * (f[1] - f[2])};
}

static double saturation(double chroma) {
  return sqrt(pow(chroma, 7) / (pow(chroma, 7) + pow(25, 7)));
}

static double ciede2000(Lab p, Lab q) {
  const double stretch = 1.5 - saturation((hypot(p.a, p.b) + hypot(q.a, q.b)) / 2) / 2;
  const double c1 = hypot(p.a * stretch, p.b), c2 = hypot(q.a * stretch, q.b);
  const double h1 = atan2(p.b, p.a * stretch);
  const double turn = remainder(atan2(q.b, q.a * stretch) - h1, 2 * G_PI);
  const double h = fmod(h1 + turn / 2 + 2 * G_PI, 2 * G_PI), c = (c1 + c2) / 2;
  const double l2 = pow((p.l + q.l) / 2 - 50, 2);
  const double t = 1 - .17 * cos(h - 30 * DEGREE) + .24 * cos(2 * h) +
                   .32 * cos(3 * h + 6 * DEGREE) - .2 * cos(4 * h - 63 * DEGREE);
  const double dl = (q.l - p.l) / (1 + .015 * l2 / sqrt(20 + l2)), dc = (c2 - c1) / (1 + .045 * c);
  const double dh = 2 * sqrt(c1 * c2) * sin(turn / 2) / (1 + .015 * c * t);
  const double rotation =
      -2 * saturation(c) * sin(60 * DEGREE * exp(-pow((h / DEGREE - 275) / 25, 2)));
  return sqrt(dl * dl + dc * dc + dh * dh + rotation * dc * dh);
}

static double distance(guint32 a, guint32 b) {
  double least = INFINITY;
  for (size_t i = 0; i < G_N_ELEMENTS(visions); i++)
    least = fmin(least, ciede2000(as_seen(a, visions[i]), as_seen(b, visions[i])));
  return least;
}

static double between_terms(const char *a, const char *b) {
  return distance(oz_term_find(a)->color, oz_term_find(b)->color);
}

static double between_numbers(int a, int b) {
  g_autoptr(OzStructure) first = oz_structure_new(a), second = oz_structure_new(b);
  return distance(first->color, second->color);
}

/* Two of Sharma, Wu and Dalal's test pairs, and a red and a green that look alike to many. */
static void test_method(void) {
  g_assert_cmpfloat_with_epsilon(ciede2000((Lab){50, 2.6772, -79.7751}, (Lab){50, 0, -82.7485}),
                                 2.0425, 1e-4);
  g_assert_cmpfloat_with_epsilon(ciede2000((Lab){50, 2.5, 0}, (Lab){73, 25, -18}), 27.1492, 1e-4);
  g_assert_cmpfloat(distance(0xd62728, 0x2ca02c), <, APART);
}

/* Those that do not touch are still in one picture, and in one list. */
static void test_abdomen(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(abdomen); i++)
    for (size_t n = 0; n < i; n++)
      g_assert_cmpfloat(ciede2000(as_seen(oz_term_find(abdomen[i])->color, visions[0]),
                                  as_seen(oz_term_find(abdomen[n])->color, visions[0])),
                        >=, OTHER_HUE);
}

static void test_terms(void) {
  for (size_t i = 0; i < G_N_ELEMENTS(abdomen); i++)
    for (size_t n = 0; n < i; n++)
      g_assert_cmpfloat(between_terms(abdomen[i], abdomen[n]), >=, APART);
  for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++)
    g_assert_cmpfloat(between_terms(abdomen[neighbours[i][0] - 1], abdomen[neighbours[i][1] - 1]),
                      >=, FAR_APART);
  for (size_t i = 0; i < G_N_ELEMENTS(other_neighbours); i++) {
    const char *const *row = other_neighbours[i];
    for (size_t n = 1; n < G_N_ELEMENTS(other_neighbours[i]) && row[n] != NULL; n++)
      g_assert_cmpfloat(between_terms(row[0], row[n]), >=, FAR_APART);
  }
}

/* In a file without names, the first few labels, consecutive ones and BTCV's neighbours touch. */
static void test_palette(void) {
  for (int a = 2; a <= 16; a++)
    for (int b = 1; b < a; b++)
      g_assert_cmpfloat(between_numbers(a, b), >=, a <= 4 ? FAR_APART : APART);
  for (int a = 1; a < 40; a++)
    g_assert_cmpfloat(between_numbers(a, a + 1), >=, FAR_APART);
  for (size_t i = 0; i < G_N_ELEMENTS(neighbours); i++)
    g_assert_cmpfloat(between_numbers(neighbours[i][0], neighbours[i][1]), >=, FAR_APART);
}

int main(int argc, char **argv) {
  oz_test_init(&argc, &argv);
  g_test_add_func("/term-colors/method", test_method);
  g_test_add_func("/term-colors/abdomen", test_abdomen);
  g_test_add_func("/term-colors/terms", test_terms);
  g_test_add_func("/term-colors/palette", test_palette);
  return g_test_run();
}
