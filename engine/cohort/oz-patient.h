/* Telling whether a file's name or a message names a patient, by name or by ID, however it is
 * spelt. A patient never changes, so threads share it. */
#pragma once

#include <glib.h>

typedef struct {
  char *key; /* a hash of the name and the ID, in hexadecimal */
  char *id;  /* private, as are the others */
  GPtrArray *spellings;
} OzPatient;

/* From DICOM's texts, which can be empty. */
OzPatient *oz_patient_new(const char *name, const char *id);
OzPatient *oz_patient_ref(OzPatient *self);
void oz_patient_unref(OzPatient *self);

/* The first OzPatient whom the text names, or NULL. */
const OzPatient *oz_patients_find_named(const GPtrArray *patients, const char *text);

/* A message, with "…" for each folder or file in it that is named after one of them. */
char *oz_patients_hide_in_message(const GPtrArray *patients, const char *message);
/* The same in place, for an array of strings. */
void oz_patients_hide_in_messages(const GPtrArray *patients, GPtrArray *messages);

/* "liver" for "Doe_Jane_liver". NULL when nothing else is left. */
char *oz_patients_remove_from_name(const GPtrArray *patients, const char *name);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(OzPatient, oz_patient_unref)
