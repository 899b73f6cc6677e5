/* The choice among the models that answer prompts. It shows only while there are several. */
#pragma once

#include <gtk/gtk.h>

typedef struct _OzPromptModelChoice OzPromptModelChoice;

/* Fills `drop_down`, which has a GtkStringList. `chosen` is called with `data` whenever another
 * model takes the place of the last. */
OzPromptModelChoice *oz_prompt_model_choice_new(GtkDropDown *drop_down, void (*chosen)(gpointer),
                                                gpointer data);
void oz_prompt_model_choice_free(OzPromptModelChoice *self);

/* Looks for the models again, on a worker. */
void oz_prompt_model_choice_refresh(OzPromptModelChoice *self);

/* A preview needs its room in the row of options. */
void oz_prompt_model_choice_set_hidden(OzPromptModelChoice *self, gboolean hidden);

/* NULL for the bundled model. */
const char *oz_prompt_model_choice_get_path(const OzPromptModelChoice *self);
