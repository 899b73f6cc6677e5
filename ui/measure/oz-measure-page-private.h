/* What the Measure page's files share. */
#pragma once

#include "engine/measure/oz-follow-up.h"
#include "ui/core/oz-frame-results.h"
#include "ui/measure/oz-cine-panel.h"
#include "ui/measure/oz-figure-list.h"
#include "ui/measure/oz-measure-page.h"

struct _OzMeasurePage {
  GtkBox parent_instance;

  GtkStack *stack;
  OzCinePanel *cine_panel;
  GtkWidget *drawn_buttons, *key_image_buttons, *lesion_bar, *match_button, *erase_button;
  OzFigureList *measure_list, *lesion_list, *change_list, *drawn_list, *key_image_list;
  GtkLabel *note_label, *subject_label, *sum_label, *caution_label, *change_label, *lesion_label;
  GtkMenuButton *naming_button;

  OzFeatureHost *host;
  OzState *state;
  /* The current visit is that of the scan that is worked on, and the other that beside it. */
  OzFrameResults *results[OZ_N_VISITS];
  GArray *measurements; /* on show, or NULL */

  OzLesionList *lists[OZ_N_VISITS]; /* each can be NULL */
  OzFollowUp *follow_up;            /* NULL without the current list */
  GArray *change_rows;              /* guint places among its changes, in the order shown */
  OzVisit selected_visit;
  int selected; /* a place in that visit's list, or -1 */
  gboolean has_place, awaits_lesions;
  OzLesionPlace selected_place; /* by which it is found again after an edit */

  OzFindings *findings; /* that the two lists below show, or NULL */
  int selected_drawn;   /* a measurement's number */
  int selected_key_image;
};

static inline const OzMaskLayer *oz_measure_page_get_layer(OzMeasurePage *self) {
  return oz_frame_results_get_layer(self->results[OZ_VISIT_CURRENT]);
}

/* The lesions and their follow-up, in oz-measure-page-lesions.c */

void oz_measure_page_init_lesions(OzMeasurePage *self);
void oz_measure_page_clear_lesions(OzMeasurePage *self);
/* Lists them again if their figures, their findings or the prior have changed. */
void oz_measure_page_update_lesions(OzMeasurePage *self);
/* Selects one, and takes the crosshair to it. */
void oz_measure_page_go_to_lesion(OzMeasurePage *self, OzVisit visit, int index);
/* Whether the lists are of the masks and the frame as they are now. */
gboolean oz_measure_page_has_lesions(OzMeasurePage *self);

/* In oz-measure-page-commands.c */
void oz_measure_page_add_lesion_commands(OzMeasurePage *self);
/* Needs the lesions. */
void oz_measure_page_go_to_undecided(OzMeasurePage *self);

/* Measurements and key images, in oz-measure-page-findings.c */

void oz_measure_page_init_findings(OzMeasurePage *self);
void oz_measure_page_update_findings(OzMeasurePage *self);
