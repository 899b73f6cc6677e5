#include "ui/compare/oz-score-item.h"

#include <glib/gi18n.h>
#include <math.h>

#include "engine/labels/oz-cut-off.h"

static guint changed_signal;

G_DEFINE_FINAL_TYPE(OzScoreItem, oz_score_item, G_TYPE_OBJECT)

static void oz_score_item_finalize(GObject *object) {
  g_free(OZ_SCORE_ITEM(object)->name);
  g_free(OZ_SCORE_ITEM(object)->labels);
  G_OBJECT_CLASS(oz_score_item_parent_class)->finalize(object);
}

static void oz_score_item_class_init(OzScoreItemClass *klass) {
  G_OBJECT_CLASS(klass)->finalize = oz_score_item_finalize;
  changed_signal = g_signal_new("changed", OZ_TYPE_SCORE_ITEM, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                NULL, G_TYPE_NONE, 0);
}

static void oz_score_item_init(OzScoreItem *self) {}

/* "6", or where the two sides differ "6 → 1+2". */
static char *describe_labels(const OzGroup *group) {
  if (group == NULL)
    return g_strdup("");
  g_autofree char *ours = oz_labels_to_string(group->labels[OZ_ROLE_MASK]);
  g_autofree char *theirs = oz_labels_to_string(group->labels[OZ_ROLE_TRUTH]);
  if (g_str_equal(ours, theirs))
    return g_steal_pointer(&ours);
  return g_strdup_printf("%s → %s", *ours != '\0' ? ours : "–", *theirs != '\0' ? theirs : "–");
}

static void take_figures(OzScoreItem *self, const OzScore *score) {
  self->score = *score;
  self->score.group = NULL;
  self->score.name = NULL;
  self->color = self->is_mean ? 0 : score->group->color;
}

OzScoreItem *oz_score_item_new(const OzScore *score) {
  OzScoreItem *self = g_object_new(OZ_TYPE_SCORE_ITEM, NULL);
  const OzGroup *group = score->group;
  self->is_mean = group == NULL;
  self->is_union = group != NULL && group->is_union;
  self->name = g_strdup(group != NULL ? group->name : _("Mean"));
  self->labels = describe_labels(group);
  for (OzRole role = 0; group != NULL && role < OZ_N_ROLES; role++)
    if (group->labels[role]->len > 0)
      self->first[role] = g_array_index(group->labels[role], guint16, 0);
  take_figures(self, score);
  return self;
}

gboolean oz_score_item_update(OzScoreItem *self, const OzScore *score) {
  g_autofree char *labels = describe_labels(score->group);
  if (score->frame != self->score.frame || !g_str_equal(labels, self->labels) ||
      (!self->is_mean && !g_str_equal(score->name, self->name)))
    return FALSE;
  take_figures(self, score);
  g_signal_emit(self, changed_signal, 0);
  return TRUE;
}

char *oz_score_item_format(OzScoreItem *self, int column) {
  switch (column) {
  case OZ_COLUMN_NAME:
    return self->score.left_out ? g_strdup_printf(_("Left out: %s"), self->name)
                                : g_strdup(self->name);
  case OZ_COLUMN_LABELS:
    return g_strdup(self->labels);
  case OZ_COLUMN_FRAME:
    return self->is_mean ? g_strdup("") : g_strdup_printf("%d", self->score.frame + 1);
  default: {
    const double value = oz_metric_get(&oz_metrics[column], &self->score);
    return isnan(value)
               ? g_strdup("–")
               : oz_cut_off_mark(g_strdup_printf("%.*f", oz_metrics[column].decimals, value),
                                 oz_metric_is_cut_off(&oz_metrics[column], &self->score));
  }
  }
}

static double sort_key(const OzScoreItem *self, int column) {
  switch (column) {
  case OZ_COLUMN_LABELS:
    return self->first[OZ_ROLE_MASK] != 0 ? self->first[OZ_ROLE_MASK]
                                          : G_MAXUINT16 + self->first[OZ_ROLE_TRUTH];
  case OZ_COLUMN_FRAME:
    return self->score.frame;
  default: {
    const double value = oz_metric_get(&oz_metrics[column], &self->score);
    return !isnan(value) ? value : oz_metrics[column].of_surfaces ? INFINITY : -INFINITY;
  }
  }
}

int oz_score_item_compare(const OzScoreItem *a, const OzScoreItem *b, int column) {
  if (column == OZ_COLUMN_NAME)
    return g_utf8_collate(a->name, b->name);
  const double first = sort_key(a, column), second = sort_key(b, column);
  return (first > second) - (first < second);
}
