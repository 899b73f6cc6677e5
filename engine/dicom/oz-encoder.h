/* Writes DICOM elements in explicit VR little endian. They must come in order of tag. */
#pragma once

#include "engine/dicom/oz-tags.h"

/* Takes UTF-8 of any length, and cuts it to what the tag's VR allows. */
void oz_encode_text(GByteArray *out, OzDicomTag tag, const char *text);

/* For the VRs DS, IS, US, UL, FD and AT. */
void oz_encode_numbers(GByteArray *out, OzDicomTag tag, const double *values, int count);
void oz_encode_number(GByteArray *out, OzDicomTag tag, double value);

/* An element's head alone. Its content, of an even length, must follow. */
void oz_encode_head(GByteArray *out, OzDicomTag tag, guint32 length);

void oz_encode_begin_sequence(GByteArray *out, OzDicomTag tag);
void oz_encode_end_sequence(GByteArray *out);
void oz_encode_begin_item(GByteArray *out);
void oz_encode_end_item(GByteArray *out);

/* A sequence of one item. */
void oz_encode_begin_single(GByteArray *out, OzDicomTag tag);
void oz_encode_end_single(GByteArray *out);

/* A whole sequence with one coded concept. */
void oz_encode_code(GByteArray *out, OzDicomTag tag, const char *value, const char *scheme,
                    const char *meaning);

/* The three elements of a coded concept, for an item that holds more. */
void oz_encode_concept(GByteArray *out, const char *value, const char *scheme, const char *meaning);

/* The preamble and meta information that start a file. */
void oz_encode_file_start(GByteArray *out, const char *class_uid, const char *instance_uid);

/* From a random UUID, which needs no registered root. */
char *oz_uid_new(void);
