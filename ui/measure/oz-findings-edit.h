/* Changing the findings from the window. All of these need a case. */
#pragma once

#include "ui/core/oz-feature-host.h"

const OzFindings *oz_findings_edit_get(OzFeatureHost *host);

/* Gives a copy to change, which the second function takes as a step that can be undone. That
 * refuses, with a toast, what would make a list too long. */
OzFindings *oz_findings_edit_begin(OzFeatureHost *host);
void oz_findings_edit_commit(OzFeatureHost *host, const char *title, OzFindings *findings);

/* A question around a form of resources/measure/oz-findings-forms.ui, whose fields the caller fills
 * before presenting it. Unless it is cancelled, `accepted` gets the form's builder and `data`,
 * which the question takes. */
typedef void (*OzFormAcceptedFunc)(OzFeatureHost *host, GtkBuilder *form, gpointer data);
OzAlert *oz_findings_edit_new_form(OzFeatureHost *host, const char *heading, const char *id,
                                   OzFormAcceptedFunc accepted, gpointer data,
                                   GtkBuilder **builder);

/* For a form's entry. NULL is empty. */
const char *oz_findings_edit_read_entry(GtkBuilder *form, const char *id);
void oz_findings_edit_fill_entry(GtkBuilder *form, const char *id, const char *text);

/* Asks for one line of text, in the entry "name". */
void oz_findings_edit_ask_name(OzFeatureHost *host, const char *heading, const char *name,
                               OzFormAcceptedFunc accepted, gpointer data);

/* Takes the crosshair to a point, and turns the planes if no pane shows that one. Returns its pane.
 */
OzPlane oz_findings_edit_go_to(OzFeatureHost *host, const OzPlaneAxes *axes, OzVec3 point,
                               int frame);
