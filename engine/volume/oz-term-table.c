/* Colours were chosen by their distances under simulated colour blindness, which
 * tests/engine/volume/test-term-colors.c measures again. */
#include <glib/gi18n-lib.h>

#include "engine/volume/oz-term.h"

#define KIDNEY .code = {"64033007", "Kidney"}
#define ADRENAL_GLAND .code = {"23451007", "Adrenal gland"}
#define LUNG .code = {"39607008", "Lung"}
#define NEOPLASM .code = {"108369006", "Neoplasm"}, .is_lesion = TRUE
#define LEFT .laterality = OZ_LATERALITY_LEFT
#define RIGHT .laterality = OZ_LATERALITY_RIGHT

const OzTerm oz_terms[] = {
    {"spleen", N_("Spleen"), 0xcc99ee, .code = {"78961009", "Spleen"}},
    {"kidney", N_("Kidney"), 0xd8ff4e, KIDNEY, .whole = N_("Whole kidney")},
    {"right_kidney", N_("Right kidney"), 0xaa3388, KIDNEY, RIGHT, .broader = "kidney",
     .synonyms = "rkid"},
    {"left_kidney", N_("Left kidney"), 0x007700, KIDNEY, LEFT, .broader = "kidney",
     .synonyms = "lkid"},
    {"gallbladder", N_("Gallbladder"), 0xccffaa, .code = {"28231008", "Gallbladder"},
     .synonyms = "gall bladder,gall"},
    {"esophagus", N_("Esophagus"), 0xaaddff, .code = {"32849002", "Esophagus"}, .synonyms = "eso"},
    {"liver", N_("Liver"), 0xd87614, .code = {"10200004", "Liver"}, .whole = N_("Whole liver"),
     .synonyms = "liver parenchyma"},
    {"stomach", N_("Stomach"), 0xffee00, .code = {"69695003", "Stomach"}, .synonyms = "sto"},
    {"aorta", N_("Aorta"), 0xd80000, .code = {"15825003", "Aorta"}},
    {"inferior_vena_cava", N_("Inferior vena cava"), 0x4488ff,
     .code = {"64131007", "Inferior vena cava"}, .synonyms = "ivc,postcava,v venacava i"},
    {"portal_vein", N_("Portal vein"), 0x117766, .code = {"32764006", "Portal vein"}},
    {"portal_and_splenic_vein", N_("Portal and splenic vein"), 0x77aa88,
     .code = {"32764006", "Portal vein"}, .broader = "portal_vein", .synonyms = "psv"},
    {"pancreas", N_("Pancreas"), 0x66ffee, .code = {"15776009", "Pancreas"},
     .whole = N_("Whole pancreas")},
    {"adrenal_gland", N_("Adrenal gland"), 0xc4274e, ADRENAL_GLAND, .synonyms = "suprarenal"},
    {"right_adrenal_gland", N_("Right adrenal gland"), 0xffbbcc, ADRENAL_GLAND, RIGHT,
     .broader = "adrenal_gland", .synonyms = "right suprarenal,rag"},
    {"left_adrenal_gland", N_("Left adrenal gland"), 0x4444ff, ADRENAL_GLAND, LEFT,
     .broader = "adrenal_gland", .synonyms = "left suprarenal,lag"},
    {"duodenum", N_("Duodenum"), 0xaa88aa, .code = {"38848004", "Duodenum"}},
    {"small_bowel", N_("Small bowel"), 0x44aa33, .code = {"30315005", "Small intestine"},
     .synonyms = "small intestine,smallintestin"},
    {"colon", N_("Colon"), 0x894eff, .code = {"71854001", "Colon"}},
    {"urinary_bladder", N_("Urinary bladder"), 0x89ffff, .code = {"89837001", "Bladder"},
     .synonyms = "bladder"},
    {"prostate", N_("Prostate"), 0xb1763b, .code = {"41216001", "Prostate"}},

    {"heart", N_("Heart"), 0x9debc4, .code = {"80891009", "Heart"}},
    {"right_ventricle", N_("Right ventricle"), 0x00b1ff, .code = {"53085002", "Right ventricle"},
     .synonyms = "rv,rvc,rv cavity,rv blood pool,right ventricle cavity,heart right ventricle"},
    {"myocardium", N_("Myocardium"), 0xffeb00, .code = {"49848007", "Left Ventricle Myocardium"},
     .synonyms = "myo,mlv,lvm,lv myo,lv myocardium,left ventricle myocardium,heart myocardium"},
    {"left_ventricle", N_("Left ventricle"), 0xd83b62, .code = {"87878005", "Left ventricle"},
     .synonyms = "lv,lvc,lv cavity,lv blood pool,left ventricle cavity,heart left ventricle"},
    {"lung", N_("Lung"), 0xff9d00, LUNG},
    {"right_lung", N_("Right lung"), 0x9988bb, LUNG, RIGHT, .broader = "lung"},
    {"left_lung", N_("Left lung"), 0xff9d00, LUNG, LEFT, .broader = "lung"},
    {"trachea", N_("Trachea"), 0x89ffc4, .code = {"44567001", "Trachea"}},

    {"tumor", N_("Tumor"), 0x009d89, NEOPLASM},
    {"liver_tumor", N_("Liver tumor"), 0xc4ff89, NEOPLASM, .broader = "tumor", .organ = "liver",
     .synonyms = "hcc"},
    {"kidney_tumor", N_("Kidney tumor"), 0x89b1ff, NEOPLASM, .broader = "tumor", .organ = "kidney"},
    {"pancreas_tumor", N_("Pancreas tumor"), 0x337777, NEOPLASM, .broader = "tumor",
     .organ = "pancreas"},
    {"cyst", N_("Cyst"), 0x9d14d8, .code = {"367643001", "Cyst"}, .is_lesion = TRUE},
    {"kidney_cyst", N_("Kidney cyst"), 0xee6699, .code = {"367643001", "Cyst"}, .is_lesion = TRUE,
     .broader = "cyst", .organ = "kidney"},
};

const size_t oz_n_terms = G_N_ELEMENTS(oz_terms);
