/* Between a slice's tensors and the points of Winograd's method. */
#include "engine/nn/cpu/oz-cpu-forms.h"
#include "engine/nn/cpu/oz-winograd-transforms.h"

#define PANEL ((size_t)OZ_PANEL)

__attribute__((flatten)) void OZ_FOR_LANES(oz_cpu_read_tiles)(const OzCpuCall *call,
                                                              const OzCpuTiles *tiles,
                                                              const float *zeros) {
  const int height = call->a_shape.size[1], width = call->a_shape.size[2];
  const int across = (width + OUT - 1) / OUT;
  const size_t inputs = call->a_shape.channels;
  for (int tile = 0, n = tiles->first; tile < tiles->count; tile++, n++) {
    const float *pixels[IN][IN];
    for (int i = 0, y = n / across * OUT - 1; i < IN; i++, y++)
      for (int j = 0, x = n % across * OUT - 1; j < IN; j++, x++)
        pixels[i][j] = y >= 0 && y < height && x >= 0 && x < width
                           ? call->a + ((size_t)y * width + x) * inputs
                           : zeros;
    float *out = tiles->points + tile * tiles->tile_step;
    for (size_t c = 0; c < inputs; c += OZ_LANES)
      transform_pixels(pixels, c, out + c / PANEL * tiles->block_step + c % PANEL,
                       tiles->point_step);
  }
}

static void write_tile(const OzCpuCall *call, size_t top, size_t left, const float *products,
                       size_t point_step) {
  const size_t width = call->a_shape.size[2], outputs = call->node->shape.channels;
  const size_t rows = call->a_shape.size[1] - top, columns = width - left;
  const OzSimd floor = (OzSimd){0} - (call->node->activation == OZ_RELU ? 0 : G_MAXFLOAT);
  const float *residual = call->b;
  float *out = call->out;
  for (size_t c = 0; c < outputs; c += OZ_LANES) {
    OzSimd result[OUT][OUT];
    transform_products(products + c, point_step, result);
    const OzSimd bias = oz_simd_load(call->node->bias + c);
    for (size_t i = 0; i < OUT && i < rows; i++) {
      size_t at = ((top + i) * width + left) * outputs + c;
      for (size_t j = 0; j < OUT; j++, at += outputs) {
        if (j >= columns)
          break;
        const OzSimd value = oz_simd_max(result[i][j] + bias, floor);
        oz_simd_store(out + at, residual != NULL ? value + oz_simd_load(residual + at) : value);
      }
    }
  }
}

__attribute__((flatten)) void OZ_FOR_LANES(oz_cpu_write_tiles)(const OzCpuCall *call,
                                                               const OzCpuTiles *tiles) {
  const size_t across = (call->a_shape.size[2] + OUT - 1) / OUT;
  for (size_t tile = 0, n = tiles->first; tile < (size_t)tiles->count; tile++, n++)
    write_tile(call, n / across * OUT, n % across * OUT, tiles->points + tile * tiles->tile_step,
               tiles->point_step);
}
