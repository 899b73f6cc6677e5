/* Names and colours for label numbers, in the files of ITK-SNAP, 3D Slicer and nnU-Net. A table is
 * an array of OzStructure by rising number. Every error's message starts with the file's path. */
#pragma once

#include "engine/volume/oz-mask.h"

GPtrArray *oz_label_table_load(const char *path, GError **error);

/* From a file's bytes. Its errors name no file. */
GPtrArray *oz_label_table_parse(const char *bytes, size_t size, GError **error);

/* The table's own entries for the structures that the mask has. */
GPtrArray *oz_label_table_select(const GPtrArray *table, const OzMask *mask);

/* Renames and recolours the mask's structures that the table lists, and returns their count. */
guint oz_label_table_apply(const GPtrArray *table, OzMask *mask);

/* Whether it lists one of the mask's named structures, but not under that number. */
gboolean oz_label_table_numbers_otherwise(const GPtrArray *table, const OzMask *mask);

/* Gives the structures that the table lists by name its numbers, names and colours, and returns
 * their count. The others keep clear of its numbers. The mask must not be shared yet. */
guint oz_label_table_renumber(const GPtrArray *table, OzMask *mask);

/* Loads a table and applies it, by number or by name as suits the file `path`, to the masks that
 * came from there. Doubts join the first mask's warnings. */
gboolean oz_label_table_name_masks(const char *table_path, const char *path, OzMask **masks,
                                   guint n_masks, GError **error);

/* Names the label "ignore" in a mask whose file lies among the labels of an nnU-Net data set. */
void oz_label_table_name_ignore(const char *path, OzMask *mask);
