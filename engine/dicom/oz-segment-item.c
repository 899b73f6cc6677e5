#include "engine/dicom/oz-segment-item.h"

#include "engine/base/oz-json.h"
#include "engine/dicom/oz-cielab.h"
#include "engine/dicom/oz-encoder.h"

static const OzCode sides[] = {
    [OZ_LATERALITY_LEFT] = {"7771000", "Left"}, [OZ_LATERALITY_RIGHT] = {"24028007", "Right"}};
static const OzCode anatomy = {"123037004", "Anatomical Structure"},
                    abnormality = {"49755003", "Morphologically Abnormal Structure"},
                    lesion = {"52988006", "Lesion"}, tissue = {"85756007", "Tissue"};

/* Older files use SNOMED's retired identifiers, and are known by their meanings. */
static const OzTerm *coded_term(OzDataset item) {
  OzDataset type = oz_dataset_item(item, OZ_TAG_TYPE_CODE);
  OzDataset modifier = oz_dataset_item(type, OZ_TAG_MODIFIER_CODE);
  OzLaterality laterality = OZ_LATERALITY_NONE;
  for (OzLaterality side = OZ_LATERALITY_LEFT; side <= OZ_LATERALITY_RIGHT; side++)
    if (oz_dataset_has_value(modifier, OZ_TAG_CODE_VALUE, sides[side].value))
      laterality = side;
  const OzTerm *term = oz_term_find_code(oz_dataset_text(type, OZ_TAG_CODE_VALUE), laterality);
  g_autofree char *meaning = g_strjoin(" ", oz_dataset_text(modifier, OZ_TAG_CODE_MEANING),
                                       oz_dataset_text(type, OZ_TAG_CODE_MEANING), NULL);
  return term != NULL ? term : oz_term_find(meaning);
}

static OzStructure *read_private(OzDataset item) {
  const char *text = oz_dataset_text(item, OZ_TAG_PRIVATE_STRUCTURE);
  if (!oz_dataset_has_value(item, OZ_TAG_PRIVATE_CREATOR, OZ_SEG_PRIVATE))
    return NULL;
  g_autoptr(JsonObject) object = oz_json_parse(text, strlen(text), NULL);
  return object != NULL ? oz_structure_from_json(object, NULL) : NULL;
}

OzStructure *oz_segment_item_read(OzDataset item, guint16 number) {
  OzStructure *structure = read_private(item);
  if (structure != NULL)
    return structure;
  const char *label = oz_dataset_text(item, OZ_TAG_SEGMENT_LABEL);
  const OzTerm *named = oz_term_find(label), *term = coded_term(item);
  /* The code can add a side to the name; where they disagree, the name is what the user saw. */
  if (named != NULL && (term == NULL || named->laterality != OZ_LATERALITY_NONE ||
                        term->laterality == OZ_LATERALITY_NONE ||
                        g_strcmp0(named->code.value, term->code.value) != 0))
    term = named;
  structure = term != NULL ? oz_structure_new_for_term(number, term) : oz_structure_new(number);
  if (*label != '\0') {
    g_free(structure->name);
    structure->name = g_strdup(label);
  }
  double lab[3];
  if (oz_dataset_numbers(item, OZ_TAG_CIELAB, lab, 3) == 3)
    structure->color = oz_cielab_to_rgb(lab);
  return structure;
}

/* One value, without control characters. */
static char *as_label(const char *name) {
  char *label = g_strdup(name);
  for (char *at = label; *at != '\0'; at++)
    if (g_ascii_iscntrl(*at) || *at == '\\')
      *at = *at == '\\' ? '/' : ' ';
  return g_strstrip(label);
}

static void write_type(GByteArray *out, const OzTerm *term, gboolean is_lesion) {
  gboolean coded = term != NULL && term->code.value != NULL;
  const OzCode *type = coded ? &term->code : is_lesion ? &lesion : &tissue;
  oz_encode_begin_single(out, OZ_TAG_TYPE_CODE);
  oz_encode_concept(out, type->value, "SCT", type->meaning);
  if (coded && term->laterality != OZ_LATERALITY_NONE)
    oz_encode_code(out, OZ_TAG_MODIFIER_CODE, sides[term->laterality].value, "SCT",
                   sides[term->laterality].meaning);
  oz_encode_end_single(out);
}

/* A SEG numbers its segments from 1 without gaps, and cuts their names short. */
static void write_private(GByteArray *out, const OzStructure *structure) {
  g_autoptr(JsonNode) node = json_node_new(JSON_NODE_OBJECT);
  json_node_take_object(node, oz_structure_to_json(structure));
  g_autofree char *text = json_to_string(node, FALSE);
  oz_encode_text(out, OZ_TAG_PRIVATE_CREATOR, OZ_SEG_PRIVATE);
  oz_encode_text(out, OZ_TAG_PRIVATE_STRUCTURE, text);
}

void oz_segment_item_write(GByteArray *out, const OzMask *mask, const OzStructure *structure,
                           int number) {
  const OzTerm *term = oz_structure_term(structure);
  gboolean is_lesion = oz_structure_is_lesion(structure);
  const OzCode *category = is_lesion ? &abnormality : term != NULL ? &anatomy : &tissue;
  g_autofree char *label = as_label(structure->name != NULL ? structure->name : "");
  g_autofree char *unnamed = g_strdup_printf("Label %d", structure->number);
  g_autofree char *algorithm = as_label(mask->model != NULL ? mask->model : OZ_SEG_MAKER);
  guint16 lab[3];
  oz_cielab_from_rgb(structure->color, lab);

  oz_encode_code(out, OZ_TAG_CATEGORY_CODE, category->value, "SCT", category->meaning);
  oz_encode_number(out, OZ_TAG_SEGMENT_NUMBER, number);
  oz_encode_text(out, OZ_TAG_SEGMENT_LABEL, *label != '\0' ? label : unnamed);
  /* MANUAL would claim more than we know of a mask that was loaded. */
  oz_encode_text(out, OZ_TAG_ALGORITHM_TYPE,
                 mask->origin == OZ_ORIGIN_MODEL ? "AUTOMATIC" : "SEMIAUTOMATIC");
  oz_encode_text(out, OZ_TAG_ALGORITHM_NAME, algorithm);
  oz_encode_numbers(out, OZ_TAG_CIELAB, (double[]){lab[0], lab[1], lab[2]}, 3);
  write_type(out, term, is_lesion);
  write_private(out, structure);
}
