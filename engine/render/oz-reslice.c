#include "engine/render/oz-reslice-private.h"

/* From so many cells on, labels that are slow to read are worth a thread. */
#define MANY_CELLS 100000
#define PIXELS_PER_THREAD 50000
#define MOST_THREADS 4

int oz_reslice_count_threads(const OzView *view) {
  const gint64 worth = (gint64)view->size[0] * view->size[1] / PIXELS_PER_THREAD;
  return (int)CLAMP(worth, 1, MIN(g_get_num_processors(), MOST_THREADS));
}

/* One label map in one place. It is read once, however many layers draw it. */
typedef struct {
  const guint16 *labels;
  OzLabelCells *cells;
  gboolean is_read;
} Source;

struct _OzResliceCache {
  guint32 *images; /* the pixels of the layers before the first that is not an image, or NULL */
  GArray *sources;
};

static void source_clear(gpointer source) {
  oz_label_cells_free(((Source *)source)->cells);
}

OzResliceCache *oz_reslice_cache_new(void) {
  OzResliceCache *cache = g_new0(OzResliceCache, 1);
  cache->sources = g_array_new(FALSE, FALSE, sizeof(Source));
  g_array_set_clear_func(cache->sources, source_clear);
  return cache;
}

void oz_reslice_cache_free(OzResliceCache *cache) {
  g_free(cache->images);
  g_array_unref(cache->sources);
  g_free(cache);
}

/* The layer's grid in the view's patient space. */
static OzGrid place_grid(const OzResliceLayer *layer) {
  return layer->transform != NULL ? oz_transform_grid(layer->transform, layer->grid) : *layer->grid;
}

/* Gives the label maps that a layer draws, and returns how many. */
static int list_labels(const OzResliceLayer *layer, const guint16 *labels[2]) {
  switch (layer->kind) {
  case OZ_RESLICE_LABELS:
    labels[0] = layer->labels.overlay.labels;
    return labels[0] != NULL;
  case OZ_RESLICE_SELECTION:
    labels[0] = layer->selection.overlay.labels;
    return labels[0] != NULL;
  case OZ_RESLICE_ERRORS:
    labels[0] = layer->errors.mask.labels;
    labels[1] = layer->errors.truth.labels;
    return 2;
  default:
    return 0;
  }
}

static gboolean draws(const OzResliceLayer *layers, guint n_layers, const guint16 *wanted) {
  const guint16 *labels[2];
  for (guint i = 0; i < n_layers; i++)
    for (int n = list_labels(&layers[i], labels); n-- > 0;)
      if (labels[n] == wanted)
        return TRUE;
  return FALSE;
}

/* An edit can move a label map, and an undo can take it away, so what no layer draws is dropped. */
void oz_reslice_cache_update(OzResliceCache *cache, const OzResliceLayer *layers, guint n_layers,
                             const OzBox *box) {
  for (guint i = cache->sources->len; i-- > 0;) {
    Source *source = &g_array_index(cache->sources, Source, i);
    if (!draws(layers, n_layers, source->labels))
      g_array_remove_index_fast(cache->sources, i);
    else if (source->labels != NULL)
      oz_label_cells_read(source->cells, source->labels, box);
  }
}

/* Adds them, not yet read, if the cache lacks them. */
static const OzLabelCells *find_cells(OzResliceCache *cache, const OzView *view, const OzGrid *grid,
                                      const guint16 *labels) {
  for (guint i = 0; i < cache->sources->len; i++) {
    const Source *source = &g_array_index(cache->sources, Source, i);
    if (source->labels == labels && oz_grid_equal(&source->cells->grid, grid))
      return source->cells;
  }
  const Source source = {labels, oz_label_cells_new(view, grid), .is_read = labels == NULL};
  g_array_append_val(cache->sources, source);
  return source.cells;
}

/* The cells of one layer's label maps. */
typedef struct {
  const OzLabelCells *cells[2];
} LayerCells;

static LayerCells *find_all_cells(OzResliceCache *cache, const OzView *view,
                                  const OzResliceLayer *layers, guint n_layers) {
  LayerCells *all = g_new0(LayerCells, n_layers);
  for (guint i = 0; i < n_layers; i++) {
    const OzGrid grid = place_grid(&layers[i]);
    const guint16 *labels[2];
    for (int n = list_labels(&layers[i], labels); n-- > 0;)
      all[i].cells[n] = find_cells(cache, view, &grid, labels[n]);
  }
  return all;
}

static gpointer read_worker(gpointer data) {
  GArray *sources = data;
  for (guint i = 0; i < sources->len; i++) {
    Source *source = &g_array_index(sources, Source, i);
    const OzBox whole = oz_box_of_grid(&source->cells->grid);
    if (!source->is_read)
      oz_label_cells_read(source->cells, source->labels, &whole);
    source->is_read = TRUE;
  }
  return NULL;
}

/* A large slice across the order of storage waits on memory, and a second core waits on it just as
 * fast. A grid that is not aligned has threads of its own. */
static gboolean is_slow_to_read(const GArray *sources) {
  for (guint i = 0; i < sources->len; i++) {
    const Source *source = &g_array_index(sources, Source, i);
    if (!source->is_read && oz_label_cells_count(source->cells) > MANY_CELLS &&
        source->cells->aligned && ABS(source->cells->axes.stride[0]) > 1)
      return TRUE;
  }
  return FALSE;
}

static void draw_layer(const OzView *view, const OzResliceLayer *layer, const LayerCells *found,
                       int scale, guint32 *pixels) {
  const OzGrid grid = place_grid(layer);
  if (layer->kind == OZ_RESLICE_IMAGE)
    oz_reslice_image(view, layer, &grid, pixels);
  else if (layer->kind == OZ_RESLICE_ERRORS)
    oz_reslice_errors(layer, found->cells[0], found->cells[1], scale, pixels);
  else if (layer->kind == OZ_RESLICE_LABELS && found->cells[0] != NULL)
    oz_reslice_labels(layer, found->cells[0], scale, pixels);
  else if (found->cells[0] != NULL)
    oz_reslice_selection(layer, found->cells[0], scale, pixels);
}

void oz_reslice(const OzView *view, const OzResliceLayer *layers, guint n_layers, int scale,
                OzResliceCache *cache, guint32 *pixels) {
  g_autoptr(OzResliceCache) own = cache == NULL ? oz_reslice_cache_new() : NULL;
  OzResliceCache *used = cache != NULL ? cache : own;
  g_autofree LayerCells *cells = find_all_cells(used, view, layers, n_layers);
  const size_t n_pixels = (size_t)view->size[0] * view->size[1];
  guint n_images = 0;
  while (n_images < n_layers && layers[n_images].kind == OZ_RESLICE_IMAGE)
    n_images++;

  GThread *reader = NULL;
  if (used->images != NULL) {
    memcpy(pixels, used->images, n_pixels * sizeof *pixels);
  } else {
    if (is_slow_to_read(used->sources))
      reader = g_thread_try_new("read-labels", read_worker, used->sources, NULL);
    for (size_t i = 0; i < n_pixels; i++)
      pixels[i] = OZ_BLACK;
    for (guint i = 0; i < n_images; i++)
      draw_layer(view, &layers[i], &cells[i], scale, pixels);
    if (cache != NULL)
      cache->images = g_memdup2(pixels, n_pixels * sizeof *pixels);
  }
  if (reader != NULL)
    g_thread_join(reader);
  else
    read_worker(used->sources);
  for (guint i = n_images; i < n_layers; i++)
    draw_layer(view, &layers[i], &cells[i], scale, pixels);
}
