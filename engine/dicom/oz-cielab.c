#include "engine/dicom/oz-cielab.h"

#include <math.h>

#define KNEE (6.0 / 29)

static const double white[3] = {0.95047, 1, 1.08883};
static const double rgb_to_xyz[3][3] = {{0.4124564, 0.3575761, 0.1804375},
                                        {0.2126729, 0.7151522, 0.0721750},
                                        {0.0193339, 0.1191920, 0.9503041}};
static const double xyz_to_rgb[3][3] = {{3.2404542, -1.5371385, -0.4985314},
                                        {-0.9692660, 1.8760108, 0.0415560},
                                        {0.0556434, -0.2040259, 1.0572252}};

static double dot(const double a[3], const double b[3]) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

guint32 oz_cielab_to_rgb(const double scaled[3]) {
  double y = (scaled[0] * 100 / 65535 + 16) / 116;
  double xyz[3] = {y + (scaled[1] / 257 - 128) / 500, y, y - (scaled[2] / 257 - 128) / 200};
  for (int i = 0; i < 3; i++)
    xyz[i] = white[i] * (xyz[i] > KNEE ? pow(xyz[i], 3) : 3 * KNEE * KNEE * (xyz[i] - 4.0 / 29));
  guint32 color = 0;
  for (int i = 0; i < 3; i++) {
    double light = fmin(fmax(dot(xyz_to_rgb[i], xyz), 0), 1);
    double value = light > 0.0031308 ? 1.055 * pow(light, 1 / 2.4) - 0.055 : 12.92 * light;
    color = color << 8 | (guint32)round(255 * value);
  }
  return color;
}

void oz_cielab_from_rgb(guint32 color, guint16 scaled[3]) {
  double light[3], f[3];
  for (int i = 0; i < 3; i++) {
    double value = (color >> (16 - 8 * i) & 0xff) / 255.0;
    light[i] = value > 0.04045 ? pow((value + 0.055) / 1.055, 2.4) : value / 12.92;
  }
  for (int i = 0; i < 3; i++) {
    double share = dot(rgb_to_xyz[i], light) / white[i];
    f[i] = share > pow(KNEE, 3) ? cbrt(share) : share / (3 * KNEE * KNEE) + 4.0 / 29;
  }
  const double lab[3] = {(116 * f[1] - 16) * 655.35, (500 * (f[0] - f[1]) + 128) * 257,
                         (200 * (f[1] - f[2]) + 128) * 257};
  for (int i = 0; i < 3; i++)
    scaled[i] = (guint16)round(fmin(fmax(lab[i], 0), 65535));
}
