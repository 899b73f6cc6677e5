/* The DICOM attributes that we read or write: name, tag and value representation. Reading goes by
 * this table and not by the file, so implicit VR and VR UN need no dictionary. In order of tag. */
#pragma once

#include <glib.h>

#define OZ_FOR_EACH_TAG(X)                                                                         \
  X(META_LENGTH, 0x00020000, "UL")                                                                 \
  X(META_VERSION, 0x00020001, "OB")                                                                \
  X(META_CLASS, 0x00020002, "UI")                                                                  \
  X(META_INSTANCE, 0x00020003, "UI")                                                               \
  X(TRANSFER_SYNTAX, 0x00020010, "UI")                                                             \
  X(IMPLEMENTATION_CLASS, 0x00020012, "UI")                                                        \
  X(CHARACTER_SET, 0x00080005, "CS")                                                               \
  X(IMAGE_TYPE, 0x00080008, "CS")                                                                  \
  X(INSTANCE_CREATION_DATE, 0x00080012, "DA")                                                      \
  X(INSTANCE_CREATION_TIME, 0x00080013, "TM")                                                      \
  X(CLASS_UID, 0x00080016, "UI")                                                                   \
  X(INSTANCE_UID, 0x00080018, "UI")                                                                \
  X(STUDY_DATE, 0x00080020, "DA")                                                                  \
  X(SERIES_DATE, 0x00080021, "DA")                                                                 \
  X(ACQUISITION_DATE, 0x00080022, "DA")                                                            \
  X(CONTENT_DATE, 0x00080023, "DA")                                                                \
  X(ACQUISITION_DATE_TIME, 0x0008002a, "DT")                                                       \
  X(STUDY_TIME, 0x00080030, "TM")                                                                  \
  X(SERIES_TIME, 0x00080031, "TM")                                                                 \
  X(ACQUISITION_TIME, 0x00080032, "TM")                                                            \
  X(CONTENT_TIME, 0x00080033, "TM")                                                                \
  X(ACCESSION_NUMBER, 0x00080050, "SH")                                                            \
  X(QUERY_LEVEL, 0x00080052, "CS")                                                                 \
  X(MODALITY, 0x00080060, "CS")                                                                    \
  X(MODALITIES_IN_STUDY, 0x00080061, "CS")                                                         \
  X(CONVERSION_TYPE, 0x00080064, "CS")                                                             \
  X(MANUFACTURER, 0x00080070, "LO")                                                                \
  X(REFERRING_PHYSICIAN, 0x00080090, "PN")                                                         \
  X(CODE_VALUE, 0x00080100, "SH")                                                                  \
  X(CODING_SCHEME, 0x00080102, "SH")                                                               \
  X(CODE_MEANING, 0x00080104, "LO")                                                                \
  X(MAPPING_RESOURCE, 0x00080105, "CS")                                                            \
  X(STUDY_DESCRIPTION, 0x00081030, "LO")                                                           \
  X(SERIES_DESCRIPTION, 0x0008103e, "LO")                                                          \
  X(OPERATOR, 0x00081070, "PN")                                                                    \
  X(MODEL_NAME, 0x00081090, "LO")                                                                  \
  X(REFERENCED_STEPS, 0x00081111, "SQ")                                                            \
  X(REFERENCED_SERIES, 0x00081115, "SQ")                                                           \
  X(REFERENCED_INSTANCES, 0x0008114a, "SQ")                                                        \
  X(REFERENCED_CLASS, 0x00081150, "UI")                                                            \
  X(REFERENCED_INSTANCE, 0x00081155, "UI")                                                         \
  X(REFERENCED_FRAME, 0x00081160, "IS")                                                            \
  X(REFERENCED_SOPS, 0x00081199, "SQ")                                                             \
  X(SOURCE_IMAGES, 0x00082112, "SQ")                                                               \
  X(FRAME_TYPE, 0x00089007, "CS")                                                                  \
  X(DERIVATION_IMAGES, 0x00089124, "SQ")                                                           \
  X(DERIVATION_CODE, 0x00089215, "SQ")                                                             \
  X(GE_SCAN_DATE_TIME, 0x0009100d, "DT")                                                           \
  X(PATIENT_NAME, 0x00100010, "PN")                                                                \
  X(PATIENT_ID, 0x00100020, "LO")                                                                  \
  X(ISSUER_OF_PATIENT_ID, 0x00100021, "LO")                                                        \
  X(PATIENT_BIRTH_DATE, 0x00100030, "DA")                                                          \
  X(PATIENT_SEX, 0x00100040, "CS")                                                                 \
  X(PATIENT_WEIGHT, 0x00101030, "DS")                                                              \
  X(CONTRAST_AGENT, 0x00180010, "LO")                                                              \
  X(SEQUENCE_NAME, 0x00180024, "SH")                                                               \
  X(SLICE_THICKNESS, 0x00180050, "DS")                                                             \
  X(KVP, 0x00180060, "DS")                                                                         \
  X(REPETITION_TIME, 0x00180080, "DS")                                                             \
  X(ECHO_TIME, 0x00180081, "DS")                                                                   \
  X(INVERSION_TIME, 0x00180082, "DS")                                                              \
  X(ECHO_NUMBER, 0x00180086, "IS")                                                                 \
  X(SLICE_SPACING, 0x00180088, "DS")                                                               \
  X(SERIAL_NUMBER, 0x00181000, "LO")                                                               \
  X(SOFTWARE_VERSIONS, 0x00181020, "LO")                                                           \
  X(PROTOCOL_NAME, 0x00181030, "LO")                                                               \
  X(TRIGGER_TIME, 0x00181060, "DS")                                                                \
  X(FRAME_TIME, 0x00181063, "DS")                                                                  \
  X(INJECTION_TIME, 0x00181072, "TM")                                                              \
  X(INJECTED_DOSE, 0x00181074, "DS")                                                               \
  X(HALF_LIFE, 0x00181075, "DS")                                                                   \
  X(INJECTION_DATE_TIME, 0x00181078, "DT")                                                         \
  X(IMAGER_PIXEL_SPACING, 0x00181164, "DS")                                                        \
  X(KERNEL, 0x00181210, "SH")                                                                      \
  X(FRAME_DURATION, 0x00181242, "IS")                                                              \
  X(FLIP_ANGLE, 0x00181314, "DS")                                                                  \
  X(FRAME_DATE_TIME, 0x00189074, "DT")                                                             \
  X(GRADIENT, 0x00189076, "SQ")                                                                    \
  X(INVERSION_TIMES, 0x00189079, "FD")                                                             \
  X(EFFECTIVE_ECHO_TIME, 0x00189082, "FD")                                                         \
  X(B_VALUE, 0x00189087, "FD")                                                                     \
  X(GRADIENT_DIRECTION, 0x00189089, "FD")                                                          \
  X(MR_TIMING, 0x00189112, "SQ")                                                                   \
  X(MR_ECHO, 0x00189114, "SQ")                                                                     \
  X(MR_MODIFIER, 0x00189115, "SQ")                                                                 \
  X(MR_DIFFUSION, 0x00189117, "SQ")                                                                \
  X(CARDIAC_SYNCHRONIZATION, 0x00189118, "SQ")                                                     \
  X(MR_FRAME_TYPE, 0x00189226, "SQ")                                                               \
  X(CONTRAST_USAGE, 0x00189341, "SQ")                                                              \
  X(CONTRAST_GIVEN, 0x00189342, "CS")                                                              \
  X(SIEMENS_B_VALUE, 0x0019100c, "IS")                                                             \
  X(SIEMENS_GRADIENT, 0x0019100e, "FD")                                                            \
  X(GE_GRADIENT_X, 0x001910bb, "DS")                                                               \
  X(GE_GRADIENT_Y, 0x001910bc, "DS")                                                               \
  X(GE_GRADIENT_Z, 0x001910bd, "DS")                                                               \
  X(STUDY_UID, 0x0020000d, "UI")                                                                   \
  X(SERIES_UID, 0x0020000e, "UI")                                                                  \
  X(STUDY_ID, 0x00200010, "SH")                                                                    \
  X(SERIES_NUMBER, 0x00200011, "IS")                                                               \
  X(ACQUISITION_NUMBER, 0x00200012, "IS")                                                          \
  X(INSTANCE_NUMBER, 0x00200013, "IS")                                                             \
  X(POSITION, 0x00200032, "DS")                                                                    \
  X(ORIENTATION, 0x00200037, "DS")                                                                 \
  X(FRAME_OF_REFERENCE, 0x00200052, "UI")                                                          \
  X(TEMPORAL_POSITION, 0x00200100, "IS")                                                           \
  X(POSITION_REFERENCE, 0x00201040, "LO")                                                          \
  X(INSTANCES_IN_STUDY, 0x00201208, "IS")                                                          \
  X(INSTANCES_IN_SERIES, 0x00201209, "IS")                                                         \
  X(STACK_ID, 0x00209056, "SH")                                                                    \
  X(STACK_POSITION, 0x00209057, "UL")                                                              \
  X(FRAME_CONTENT, 0x00209111, "SQ")                                                               \
  X(PLANE_POSITION, 0x00209113, "SQ")                                                              \
  X(PLANE_ORIENTATION, 0x00209116, "SQ")                                                           \
  X(TEMPORAL_INDEX, 0x00209128, "UL")                                                              \
  X(TRIGGER_DELAY, 0x00209153, "FD")                                                               \
  X(FRAME_ACQUISITION_NUMBER, 0x00209156, "US")                                                    \
  X(DIMENSION_VALUES, 0x00209157, "UL")                                                            \
  X(DIMENSION_UID, 0x00209164, "UI")                                                               \
  X(DIMENSION_POINTER, 0x00209165, "AT")                                                           \
  X(GROUP_POINTER, 0x00209167, "AT")                                                               \
  X(DIMENSION_ORGANIZATION, 0x00209221, "SQ")                                                      \
  X(DIMENSIONS, 0x00209222, "SQ")                                                                  \
  X(CARDIAC_PERCENTAGE, 0x00209241, "FL")                                                          \
  X(RESPIRATORY_PERCENTAGE, 0x00209245, "FL")                                                      \
  X(RESPIRATORY_SYNCHRONIZATION, 0x00209253, "SQ")                                                 \
  X(SAMPLES, 0x00280002, "US")                                                                     \
  X(PHOTOMETRIC, 0x00280004, "CS")                                                                 \
  X(FRAMES, 0x00280008, "IS")                                                                      \
  X(ROWS, 0x00280010, "US")                                                                        \
  X(COLUMNS, 0x00280011, "US")                                                                     \
  X(PIXEL_SPACING, 0x00280030, "DS")                                                               \
  X(CORRECTIONS, 0x00280051, "CS")                                                                 \
  X(BITS_ALLOCATED, 0x00280100, "US")                                                              \
  X(BITS_STORED, 0x00280101, "US")                                                                 \
  X(HIGH_BIT, 0x00280102, "US")                                                                    \
  X(PIXEL_REPRESENTATION, 0x00280103, "US")                                                        \
  X(PADDING, 0x00280120, "US")                                                                     \
  X(PADDING_LIMIT, 0x00280121, "US")                                                               \
  X(BURNED_IN, 0x00280301, "CS")                                                                   \
  X(INTERCEPT, 0x00281052, "DS")                                                                   \
  X(SLOPE, 0x00281053, "DS")                                                                       \
  X(PALETTE_DESCRIPTOR, 0x00281101, "US")                                                          \
  X(PALETTE_RED, 0x00281201, "US")                                                                 \
  X(PALETTE_GREEN, 0x00281202, "US")                                                               \
  X(PALETTE_BLUE, 0x00281203, "US")                                                                \
  X(LOCATIONS_PRESERVED, 0x0028135a, "CS")                                                         \
  X(LOSSY, 0x00282110, "CS")                                                                       \
  X(LOSSY_RATIO, 0x00282112, "DS")                                                                 \
  X(LOSSY_METHOD, 0x00282114, "CS")                                                                \
  X(MODALITY_LUT, 0x00283000, "SQ")                                                                \
  X(LUT_DESCRIPTOR, 0x00283002, "US")                                                              \
  X(LUT_DATA, 0x00283006, "OB")                                                                    \
  X(PIXEL_MEASURES, 0x00289110, "SQ")                                                              \
  X(VALUE_TRANSFORMATION, 0x00289145, "SQ")                                                        \
  X(UNITS_CODE, 0x004008ea, "SQ")                                                                  \
  X(RELATIONSHIP, 0x0040a010, "CS")                                                                \
  X(VALUE_TYPE, 0x0040a040, "CS")                                                                  \
  X(CONCEPT_NAME, 0x0040a043, "SQ")                                                                \
  X(CONTINUITY, 0x0040a050, "CS")                                                                  \
  X(UID_VALUE, 0x0040a124, "UI")                                                                   \
  X(TEXT_VALUE, 0x0040a160, "UT")                                                                  \
  X(CONCEPT_CODE, 0x0040a168, "SQ")                                                                \
  X(PURPOSE_CODE, 0x0040a170, "SQ")                                                                \
  X(MEASURED_VALUE, 0x0040a300, "SQ")                                                              \
  X(NUMERIC_VALUE, 0x0040a30a, "DS")                                                               \
  X(PERFORMED_CODES, 0x0040a372, "SQ")                                                             \
  X(EVIDENCE, 0x0040a375, "SQ")                                                                    \
  X(COMPLETION, 0x0040a491, "CS")                                                                  \
  X(VERIFICATION, 0x0040a493, "CS")                                                                \
  X(TEMPLATE, 0x0040a504, "SQ")                                                                    \
  X(CONTENT, 0x0040a730, "SQ")                                                                     \
  X(TEMPLATE_ID, 0x0040db00, "CS")                                                                 \
  X(DOCUMENT_TITLE, 0x00420010, "ST")                                                              \
  X(DOCUMENT, 0x00420011, "OB")                                                                    \
  X(DOCUMENT_TYPE, 0x00420012, "LO")                                                               \
  X(SOURCE_INSTANCES, 0x00420013, "SQ")                                                            \
  X(DOCUMENT_LENGTH, 0x00420015, "UL")                                                             \
  X(GE_B_VALUE, 0x00431039, "IS")                                                                  \
  X(ENERGY_WINDOW_VECTOR, 0x00540010, "US")                                                        \
  X(TRACERS, 0x00540016, "SQ")                                                                     \
  X(DETECTOR_VECTOR, 0x00540020, "US")                                                             \
  X(DETECTORS, 0x00540022, "SQ")                                                                   \
  X(PHASE_VECTOR, 0x00540030, "US")                                                                \
  X(ROTATION_VECTOR, 0x00540050, "US")                                                             \
  X(RR_INTERVAL_VECTOR, 0x00540060, "US")                                                          \
  X(TIME_SLOT_VECTOR, 0x00540070, "US")                                                            \
  X(SLICE_VECTOR, 0x00540080, "US")                                                                \
  X(ANGULAR_VIEW_VECTOR, 0x00540090, "US")                                                         \
  X(TIME_SLICE_VECTOR, 0x00540100, "US")                                                           \
  X(PET_UNITS, 0x00541001, "CS")                                                                   \
  X(SUV_TYPE, 0x00541006, "CS")                                                                    \
  X(DECAY_CORRECTION, 0x00541102, "CS")                                                            \
  X(FRAME_REFERENCE_TIME, 0x00541300, "DS")                                                        \
  X(SEGMENTATION_TYPE, 0x00620001, "CS")                                                           \
  X(SEGMENTS, 0x00620002, "SQ")                                                                    \
  X(CATEGORY_CODE, 0x00620003, "SQ")                                                               \
  X(SEGMENT_NUMBER, 0x00620004, "US")                                                              \
  X(SEGMENT_LABEL, 0x00620005, "LO")                                                               \
  X(ALGORITHM_TYPE, 0x00620008, "CS")                                                              \
  X(ALGORITHM_NAME, 0x00620009, "LO")                                                              \
  X(SEGMENT_IDENTIFICATION, 0x0062000a, "SQ")                                                      \
  X(REFERENCED_SEGMENT, 0x0062000b, "US")                                                          \
  X(CIELAB, 0x0062000d, "US")                                                                      \
  X(FRACTION_MAXIMUM, 0x0062000e, "US")                                                            \
  X(TYPE_CODE, 0x0062000f, "SQ")                                                                   \
  X(MODIFIER_CODE, 0x00620011, "SQ")                                                               \
  X(SEGMENTS_OVERLAP, 0x00620013, "CS")                                                            \
  X(PRIVATE_CREATOR, 0x00630010, "LO")                                                             \
  X(PRIVATE_STRUCTURE, 0x00631001, "UT")                                                           \
  X(PRIVATE_FRAMES, 0x00631002, "UL")                                                              \
  X(PRIVATE_CAVEATS, 0x00631003, "UT")                                                             \
  X(UIH_B_VALUE, 0x00651009, "FD")                                                                 \
  X(UIH_GRADIENT, 0x00651037, "FD")                                                                \
  X(GRAPHIC_DATA, 0x00700022, "FL")                                                                \
  X(GRAPHIC_TYPE, 0x00700023, "CS")                                                                \
  X(CONTENT_LABEL, 0x00700080, "CS")                                                               \
  X(CONTENT_DESCRIPTION, 0x00700081, "LO")                                                         \
  X(CONTENT_CREATOR, 0x00700084, "PN")                                                             \
  X(PHILIPS_B_VALUE, 0x20011003, "FL")                                                             \
  X(PHILIPS_PHASE, 0x20011008, "IS")                                                               \
  X(PHILIPS_GRADIENT_X, 0x200510b0, "FL")                                                          \
  X(PHILIPS_GRADIENT_Y, 0x200510b1, "FL")                                                          \
  X(PHILIPS_GRADIENT_Z, 0x200510b2, "FL")                                                          \
  X(FRAME_OFFSETS, 0x3004000c, "DS")                                                               \
  X(DOSE_SCALING, 0x3004000e, "DS")                                                                \
  X(STRUCTURE_SET_LABEL, 0x30060002, "SH")                                                         \
  X(STRUCTURE_SET_DATE, 0x30060008, "DA")                                                          \
  X(STRUCTURE_SET_TIME, 0x30060009, "TM")                                                          \
  X(RT_FRAMES_OF_REFERENCE, 0x30060010, "SQ")                                                      \
  X(RT_STUDIES, 0x30060012, "SQ")                                                                  \
  X(RT_SERIES, 0x30060014, "SQ")                                                                   \
  X(CONTOUR_IMAGES, 0x30060016, "SQ")                                                              \
  X(ROIS, 0x30060020, "SQ")                                                                        \
  X(ROI_NUMBER, 0x30060022, "IS")                                                                  \
  X(ROI_FRAME_OF_REFERENCE, 0x30060024, "UI")                                                      \
  X(ROI_NAME, 0x30060026, "LO")                                                                    \
  X(ROI_COLOR, 0x3006002a, "IS")                                                                   \
  X(ROI_ALGORITHM, 0x30060036, "CS")                                                               \
  X(ROI_ALGORITHM_NAME, 0x30060038, "LO")                                                          \
  X(ROI_CONTOURS, 0x30060039, "SQ")                                                                \
  X(CONTOURS, 0x30060040, "SQ")                                                                    \
  X(CONTOUR_TYPE, 0x30060042, "CS")                                                                \
  X(CONTOUR_POINTS, 0x30060046, "IS")                                                              \
  X(CONTOUR_DATA, 0x30060050, "DS")                                                                \
  X(ROI_OBSERVATIONS, 0x30060080, "SQ")                                                            \
  X(OBSERVATION_NUMBER, 0x30060082, "IS")                                                          \
  X(REFERENCED_ROI, 0x30060084, "IS")                                                              \
  X(ROI_TYPE, 0x300600a4, "CS")                                                                    \
  X(ROI_INTERPRETER, 0x300600a6, "PN")                                                             \
  X(SHARED_GROUPS, 0x52009229, "SQ")                                                               \
  X(FRAME_GROUPS, 0x52009230, "SQ")                                                                \
  X(PHILIPS_SUV_FACTOR, 0x70531000, "DS")                                                          \
  X(PHILIPS_ACTIVITY_FACTOR, 0x70531009, "DS")                                                     \
  X(PIXEL_DATA, 0x7fe00010, "OB")

#define OZ_TAG_NAME(name, tag, vr) OZ_TAG_##name = (tag),
typedef enum { OZ_FOR_EACH_TAG(OZ_TAG_NAME) } OzDicomTag;
#undef OZ_TAG_NAME

/* The UIDs of SOP classes start so. */
#define OZ_STORAGE "1.2.840.10008.5.1.4.1.1."

/* Two letters, or NULL for a tag that is not in the table. */
static inline const char *oz_tag_vr(guint32 tag) {
  switch (tag) {
#define OZ_TAG_VR(name, number, vr)                                                                \
  case (number):                                                                                   \
    return (vr);
    OZ_FOR_EACH_TAG(OZ_TAG_VR) // NOLINT(bugprone-branch-clone)
#undef OZ_TAG_VR
  default:
    return NULL;
  }
}
