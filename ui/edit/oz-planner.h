/* Plans an operation on a worker, shows the plan over the slices, and applies it when told to. */
#pragma once

#include "edit/oz-edit-private.h"

/* `changed` hears of every start, result and stop. */
OzPlanner *oz_planner_new(OzEdit *edit, void (*changed)(OzEdit *edit));
void oz_planner_free(OzPlanner *self);

/* Takes the place of any earlier one, unless it is the same and the mask has not changed. */
void oz_planner_start(OzPlanner *self, const OzOperation *operation);
void oz_planner_stop(OzPlanner *self);

/* At once, or else when the plan is ready. It then stops, and tells the user of any failure. */
void oz_planner_apply(OzPlanner *self);

gboolean oz_planner_is_started(const OzPlanner *self);
gboolean oz_planner_is_working(const OzPlanner *self);
/* Whether it has been told to apply the plan that it is working on. */
gboolean oz_planner_is_applying(const OzPlanner *self);
/* Whether it has a plan that changes something, or may yet come to one. */
gboolean oz_planner_has_change(const OzPlanner *self);
/* NULL until it has started. */
const OzOperation *oz_planner_get_operation(const OzPlanner *self);

/* For the user: the volume that would be added and removed, or why there is no plan. */
char *oz_planner_describe(const OzPlanner *self);

/* The plan, while it changes something and its mask is on view; else NULL. */
const GArray *oz_planner_get_plan(const OzPlanner *self);
/* The plane whose slices say best where that lies. */
const OzView *oz_planner_get_view(const OzPlanner *self);

/* An OzDrawFunc, whose data is the planner. */
void oz_planner_draw(gpointer data, const OzView *view, cairo_t *cr);
