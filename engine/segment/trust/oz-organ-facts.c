#include "engine/segment/trust/oz-organ-facts.h"

#define ABDOMEN OZ_BODY_ABDOMEN
#define CHEST OZ_BODY_CHEST

/* The places and usual volumes of the first thirteen are those of the 18 training scans of the
 * Synapse set. The others are round figures. Tubes that run on beyond most scans get a wide spread
 * along the body. */
static const OzOrganFacts table[] = {
    {"spleen", ABDOMEN, .least_ml = 25, 220, 4000, {-93, -34, 22}, {12, 14, 14}, {97, 96, 99}},
    {"right_kidney", ABDOMEN, .least_ml = 35, 155, 900, {78, -29, -45}, {12, 9, 15}, {65, 70, 105}},
    {"left_kidney", ABDOMEN, .least_ml = 35, 160, 900, {-66, -30, -40}, {10, 9, 17}, {67, 66, 105}},
    {"gallbladder", ABDOMEN, .least_ml = 1.5, 25, 300, {78, 48, -16}, {16, 20, 21}, {50, 50, 44}},
    {"esophagus", ABDOMEN | CHEST, .least_ml = 2, 15, 200, {-3, -6, 88}, {6, 11, 40}, {32, 44, 89}},
    {"liver",
     ABDOMEN,
     .least_ml = 450,
     1650,
     6000,
     {73, 22, 24},
     {12, 11, 14},
     {221, 180, 178},
     .enhanced_hu = 80,
     .is_widest_above = TRUE},
    {"stomach", ABDOMEN, .least_ml = 45, 400, 2500, {-38, 42, 19}, {17, 13, 16}, {144, 134, 113}},
    {"aorta", ABDOMEN | CHEST, .least_ml = 12, 95, 1000, {-6, -9, 43}, {6, 12, 50}, {48, 83, 241}},
    {"inferior_vena_cava", ABDOMEN, .least_ml = 10, 75, 300, {27, 4, 4}, {6, 7, 25}, {45, 41, 216}},
    {"portal_and_splenic_vein",
     ABDOMEN,
     .least_ml = 4,
     30,
     200,
     {15, 26, 9},
     {12, 8, 8},
     {188, 100, 63}},
    {"pancreas", ABDOMEN, .least_ml = 15, 75, 300, {-6, 28, -16}, {10, 8, 8}, {134, 70, 83}},
    {"right_adrenal_gland",
     ABDOMEN,
     .least_ml = 0.5,
     4,
     60,
     {40, -21, 18},
     {9, 11, 10},
     {20, 34, 32}},
    {"left_adrenal_gland", ABDOMEN, .least_ml = 0.5, 5, 60, {-29, -9, 6}, {6, 7, 9}, {23, 37, 39}},

    {"kidney", ABDOMEN, .least_ml = 35, 310, 1800},
    {"adrenal_gland", ABDOMEN, .least_ml = 0.5, 9, 120},
    {"portal_vein", ABDOMEN, .least_ml = 2, 25, 200},
    {"duodenum", ABDOMEN, .least_ml = 10, 60, 300, {20, 20, -40}, {15, 12, 15}, {100, 60, 90}},
    {"small_bowel", ABDOMEN, .least_ml = 0, 700, 0},
    {"colon", ABDOMEN, .least_ml = 0, 700, 0},
    {"urinary_bladder",
     ABDOMEN,
     .least_ml = 10,
     180,
     2000,
     {5, 20, -260},
     {10, 25, 35},
     {80, 80, 60}},
    {"prostate", ABDOMEN, .least_ml = 5, 35, 350, {5, 0, -300}, {10, 25, 35}, {45, 40, 40}},

    {"heart", CHEST, .least_ml = 200, 650, 2000, {-15, 45, 125}, {12, 15, 20}, {130, 110, 100}},
    {"lung", CHEST, .least_ml = 500, 4500, 11000},
    {"right_lung", CHEST, .least_ml = 300, 2400, 6000, {80, 0, 175}, {12, 15, 30}, {130, 180, 240}},
    {"left_lung",
     CHEST,
     .least_ml = 300,
     2100,
     6000,
     {-70, -10, 175},
     {12, 15, 30},
     {120, 180, 240}},
    {"trachea", CHEST, .least_ml = 5, 35, 150, {5, 5, 265}, {10, 20, 35}, {50, 50, 120}},

    {"right_ventricle", OZ_BODY_HEART, .least_ml = 8, 110, 600, .size = {70, 70, 70}},
    {"myocardium", OZ_BODY_HEART, .least_ml = 25, 130, 500, .size = {70, 70, 70}},
    {"left_ventricle", OZ_BODY_HEART, .least_ml = 4, 110, 700, .size = {70, 70, 70}},
};

const OzOrganFacts *oz_organ_facts_of_term(const OzTerm *term) {
  for (size_t i = 0; term != NULL && i < G_N_ELEMENTS(table); i++)
    if (g_str_equal(table[i].key, term->key))
      return &table[i];
  return NULL;
}

const OzOrganFacts *oz_organ_facts_of_structure(const OzStructure *structure) {
  return oz_organ_facts_of_term(oz_structure_term(structure));
}

OzBodyPart oz_organ_facts_find_parts(const GPtrArray *structures) {
  OzBodyPart alone = 0, shared = 0;
  for (guint i = 0; i < structures->len; i++) {
    const OzTerm *term = oz_structure_term(structures->pdata[i]);
    const OzOrganFacts *facts = oz_organ_facts_of_term(
        term != NULL && term->organ != NULL ? oz_term_find(term->organ) : term);
    if (facts == NULL)
      continue;
    /* The aorta does not make a model of the abdomen one of the chest. */
    if ((facts->part & (facts->part - 1)) == 0)
      alone |= facts->part;
    shared |= facts->part;
  }
  return alone != 0 ? alone : shared;
}
