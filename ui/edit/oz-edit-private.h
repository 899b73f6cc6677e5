/* What the files of the editing tools share. */
#pragma once

#include "ui/core/oz-feature-host.h"
#include "ui/core/oz-services.h"
#include "ui/edit/oz-edit.h"

/* In the order of the tool bar. */
typedef enum {
  OZ_EDIT_PROMPT,
  OZ_EDIT_BRUSH,
  OZ_EDIT_ERASER,
  OZ_EDIT_POLYGON,
  OZ_EDIT_LASSO,
  OZ_EDIT_FILL,
  OZ_EDIT_REGION,
  OZ_EDIT_ISLAND,
  OZ_EDIT_INTERPOLATE,
  OZ_EDIT_RESHAPE,
  OZ_EDIT_THRESHOLD,
  OZ_EDIT_SMALL_ISLANDS,
  OZ_EDIT_COMBINE,
  OZ_EDIT_SCISSORS,
  OZ_EDIT_NONE,
} OzEditTool;

/* Such a tool needs no click, and gives way to the last other one when its preview ends. */
static inline gboolean oz_edit_tool_previews_at_once(OzEditTool tool) {
  return tool >= OZ_EDIT_INTERPOLATE && tool <= OZ_EDIT_COMBINE;
}

typedef struct {
  OzPaintOver over;
  guint16 label; /* for OZ_PAINT_OVER_ONE */
} OzOverChoice;

/* The row of controls above the panes, which holds the tools' settings. */
typedef struct {
  GtkBuilder *builder;
  GtkDropDown *structure, *over, *combination;
  GtkStringList *structure_names, *over_names;
  GArray *labels; /* guint16: of the structures in both lists */
  gboolean is_updating;
  OzOverChoice paints_over, erases, thresholds; /* the eraser and the threshold have their own */
  guint n_over_heads;                           /* entries before the structures */
  GtkAdjustment *diameter, *low, *high, *tolerance, *reach, *amount, *lowest, *highest, *least_ml;
  GtkToggleButton *sphere, *erase, *all_slices, *whole_island, *relabel, *grow, *shrink;
  GtkToggleButton *corrects, *all_frames;
  GtkCheckButton *limited;
  GtkLabel *status, *neighbours, *slices;
} OzEditOptions;

typedef struct _OzEditPreview OzEditPreview;
typedef struct _OzEditPartners OzEditPartners;
typedef struct _OzOutlineTool OzOutlineTool;
typedef struct _OzPromptTool OzPromptTool;

/* Whoever waits for pending edits. */
typedef struct {
  OzFinishedFunc finished; /* NULL when nobody does */
  gpointer data;
  OzAlert *question; /* weak */
  guint idle;
} OzEditWaiting;

typedef struct {
  OzFeatureHost *host;
  OzState *state;
  OzEditor *editor; /* the document's, or NULL */
  OzEditOptions options;
  OzEditTool tool;
  const char *last_tool; /* the id of the one to return to after a preview */
  gboolean has_worked;   /* the user has edited since a model last started */
  OzOutlineTool *polygon, *lasso;
  OzPromptTool *prompts;
  OzEditPartners *partners;
  OzEditWaiting waiting;
  OzLabelChange last_change; /* kept for its frame and box */
  int n_changes;             /* since an undo or redo began */
  OzEditPreview *preview;    /* waits for the user */
  OzEditTool preview_tool;   /* that started it, and may since have been left */
  const char *preview_tool_id;
  OzEditPreview *command;           /* is applied as soon as it is computed */
  GArray *islands;                  /* OzOperation: clicks that wait for `command` */
  const OzMaskLayer *islands_layer; /* that they were meant for */
  guint islands_idle;
  int seed_axis;  /* across the slice of the last click */
  OzJob *copying; /* makes a mask from the truth */
} OzEdit;

/* oz-edit.c */
OzEdit *oz_edit_get(OzFeatureHost *host);
OzMaskLayer *oz_edit_get_mask(OzEdit *self);
guint16 oz_edit_get_selected(OzEdit *self);
/* 0xRRGGBB; white for 0. */
guint32 oz_edit_get_color(OzEdit *self, guint16 label);
/* Tells the user, if there is an error, and returns whether there was none. */
gboolean oz_edit_report(OzEdit *self, const GError *error);
/* Sees to it that there is a mask, or else asks the user for one and returns FALSE. */
gboolean oz_edit_need_mask(OzEdit *self);
/* The same for a structure to paint with; 0 after telling the user why there is none. */
guint16 oz_edit_need_label(OzEdit *self, const OzPointer *pointer);
/* What a tool paints: `label`, or 0 when it erases, over `from` as in a label edit. */
gboolean oz_edit_choose_paint(OzEdit *self, const OzPointer *pointer, gboolean erase, guint16 *from,
                              guint16 *label);
/* For a tool that has changed nothing: says why, if the default rule may be the cause. */
void oz_edit_explain_no_change(OzEdit *self, gboolean erases);
/* The label at a place on the grid, which can lie beside the image. */
guint16 oz_edit_label_at(OzEdit *self, int frame, const double point[3]);
void oz_edit_set_tool(OzEdit *self, OzEditTool tool, gboolean active);
gboolean oz_edit_can_edit(gpointer self);

/* oz-edit-options.c */
void oz_edit_init_options(OzEdit *self);
void oz_edit_clear_options(OzEditOptions *options);
GtkWidget *oz_edit_get_widget(OzEdit *self, const char *id);
/* Sets the options for a new case, and keeps them in step with the state from then on. */
void oz_edit_follow_state_in_options(OzEdit *self);
void oz_edit_show_options(OzEdit *self);
/* Puts Erase and its like back, so that they do not carry over into another tool or case. */
void oz_edit_reset_modes(OzEdit *self);
OzPaintOver oz_edit_get_over(OzEdit *self);
/* By the Erase button, or the reverse while Shift is held. */
gboolean oz_edit_wants_erasing(OzEdit *self, const OzPointer *pointer);

/* Each in the file of its name */
void oz_edit_add_brushes(OzEdit *self);
void oz_edit_add_outlines(OzEdit *self);
void oz_edit_add_operations(OzEdit *self);
void oz_edit_add_scissors(OzEdit *edit);
void oz_edit_add_structure_commands(OzEdit *self);

/* oz-edit-operations.c. Follows the settings and the selection. */
void oz_edit_update_preview(OzEdit *self);
void oz_edit_show_preview_in_3d(OzEdit *self);
void oz_edit_cancel_preview(OzEdit *self);

/* oz-edit-prompts.c */
void oz_edit_add_prompts(OzEdit *edit);
void oz_edit_free_prompts(OzEdit *edit);
gboolean oz_edit_has_prompts(OzEdit *self);
/* Follows the settings, the selection and the structure that is being corrected. */
void oz_edit_update_prompts(OzEdit *edit);
/* Starts the answer's next stage, if it has one. The last stage's preview is ready. */
void oz_edit_continue_prompts(OzEdit *edit);
void oz_edit_undo_prompt(OzEdit *edit);
/* For when the preview has stopped. */
void oz_edit_forget_prompts(OzEdit *edit);
void oz_edit_draw_prompts(gpointer edit, const OzView *view, cairo_t *cr);

/* oz-edit-partners.c */
void oz_edit_init_partners(OzEdit *edit);
void oz_edit_free_partners(OzEdit *edit);
void oz_edit_list_partners(OzEdit *edit);
void oz_edit_forget_partner(OzEdit *edit);
/* Completes an operation that combines. FALSE until the user has chosen. */
gboolean oz_edit_read_partner(OzEdit *edit, OzOperation *operation);

/* oz-edit-outline.c */
gboolean oz_edit_has_outline(OzEdit *self);
/* One with enough corners to enclose something. */
gboolean oz_edit_has_polygon(OzEdit *self);
void oz_edit_end_polygon(OzEdit *self, gboolean applies);

/* oz-edit-unfinished.c */
gboolean oz_edit_finish_edits(OzFeatureHost *host, OzFinishedFunc finished, gpointer data);
void oz_edit_check_waiting(OzEdit *self);
void oz_edit_stop_waiting(OzEdit *self);

/* The grid's axis across the pointer's slice, or -1 where that is resliced. */
static inline int oz_pointer_get_axis(const OzPointer *pointer) {
  return oz_view_get_grid_axis(pointer->view, OZ_VIEW_THROUGH);
}
