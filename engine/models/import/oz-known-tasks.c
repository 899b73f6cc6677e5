#include "engine/models/import/oz-known-tasks.h"

#define FOLDER(trainer) "nnUNetTrainer" trainer "NoMirroring__nnUNetPlans__3d_fullres"

/* Its data sets have other names for 16 ribs, which it has corrected without training again. */
static const char ct_keys[] =
    "spleen right_kidney left_kidney gallbladder liver stomach pancreas right_adrenal_gland "
    "left_adrenal_gland left_upper_lung_lobe left_lower_lung_lobe right_upper_lung_lobe "
    "right_middle_lung_lobe right_lower_lung_lobe esophagus trachea thyroid_gland small_bowel "
    "duodenum colon urinary_bladder prostate left_kidney_cyst right_kidney_cyst sacrum s1_vertebra "
    "l5_vertebra l4_vertebra l3_vertebra l2_vertebra l1_vertebra t12_vertebra t11_vertebra "
    "t10_vertebra t9_vertebra t8_vertebra t7_vertebra t6_vertebra t5_vertebra t4_vertebra "
    "t3_vertebra t2_vertebra t1_vertebra c7_vertebra c6_vertebra c5_vertebra c4_vertebra "
    "c3_vertebra c2_vertebra c1_vertebra heart aorta pulmonary_vein brachiocephalic_trunk "
    "right_subclavian_artery left_subclavian_artery right_common_carotid_artery "
    "left_common_carotid_artery left_brachiocephalic_vein right_brachiocephalic_vein "
    "left_atrial_appendage superior_vena_cava inferior_vena_cava portal_and_splenic_vein "
    "left_iliac_artery right_iliac_artery left_iliac_vein right_iliac_vein left_humerus "
    "right_humerus left_scapula right_scapula left_clavicle right_clavicle left_femur right_femur "
    "left_hip_bone right_hip_bone spinal_cord left_gluteus_maximus right_gluteus_maximus "
    "left_gluteus_medius right_gluteus_medius left_gluteus_minimus right_gluteus_minimus "
    "left_autochthon right_autochthon left_iliopsoas right_iliopsoas brain skull left_rib_1 "
    "left_rib_2 left_rib_3 left_rib_4 left_rib_5 left_rib_6 left_rib_7 left_rib_8 left_rib_9 "
    "left_rib_10 left_rib_11 left_rib_12 right_rib_1 right_rib_2 right_rib_3 right_rib_4 "
    "right_rib_5 right_rib_6 right_rib_7 right_rib_8 right_rib_9 right_rib_10 right_rib_11 "
    "right_rib_12 sternum costal_cartilages";

static const char mr_keys[] =
    "spleen right_kidney left_kidney gallbladder liver stomach pancreas right_adrenal_gland "
    "left_adrenal_gland left_lung right_lung esophagus small_bowel duodenum colon urinary_bladder "
    "prostate sacrum vertebrae intervertebral_discs spinal_cord heart aorta inferior_vena_cava "
    "portal_and_splenic_vein left_iliac_artery right_iliac_artery left_iliac_vein right_iliac_vein "
    "left_humerus right_humerus left_scapula right_scapula left_clavicle right_clavicle left_femur "
    "right_femur left_hip_bone right_hip_bone left_gluteus_maximus right_gluteus_maximus "
    "left_gluteus_medius right_gluteus_medius left_gluteus_minimus right_gluteus_minimus "
    "left_autochthon right_autochthon left_iliopsoas right_iliopsoas brain";

const OzKnownTask oz_known_tasks[] = {
    {"total", "TotalSegmentator", "CT", FOLDER(""), 1.5, ct_keys,
     .parts = {{"Dataset291_TotalSegmentator_part1_organs_1559subj", "organs", 0, 24},
               {"Dataset292_TotalSegmentator_part2_vertebrae_1532subj", "vertebrae", 24, 26},
               {"Dataset293_TotalSegmentator_part3_cardiac_1559subj", "cardiac", 50, 18},
               {"Dataset294_TotalSegmentator_part4_muscles_1559subj", "muscles", 68, 23},
               {"Dataset295_TotalSegmentator_part5_ribs_1559subj", "ribs", 91, 26}},
     .locators = {"total_fastest", "total_fast"}},
    {"total_fast", "TotalSegmentator, fast", "CT", FOLDER("_4000epochs_"), 3, ct_keys,
     .parts = {{"Dataset297_TotalSegmentator_total_3mm_1559subj", .count = 117}},
     .locators = {"total_fastest"}},
    {"total_fastest", "TotalSegmentator, fastest", "CT", FOLDER("_4000epochs_"), 6, ct_keys,
     .parts = {{"Dataset298_TotalSegmentator_total_6mm_1559subj", .count = 117}},
     .is_only_locator = TRUE},
    {"total_mr", "TotalSegmentator MR", "MR", FOLDER("_2000epochs_"), 1.5, mr_keys,
     .parts = {{"Dataset850_TotalSegMRI_part1_organs_1088subj", "organs", 0, 29},
               {"Dataset851_TotalSegMRI_part2_muscles_1088subj", "muscles", 29, 21}},
     .locators = {"total_mr_fast"}},
    {"total_mr_fast", "TotalSegmentator MR, fast", "MR", FOLDER("_2000epochs_"), 3, mr_keys,
     .parts = {{"Dataset852_TotalSegMRI_total_3mm_1088subj", .count = 50}}},
    {"total_mr_fastest", "TotalSegmentator MR, fastest", "MR", FOLDER("_2000epochs_"), 6, mr_keys,
     .parts = {{"Dataset853_TotalSegMRI_total_6mm_1088subj", .count = 50}},
     .is_only_locator = TRUE},
    {.id = NULL},
};

const OzKnownTask *oz_known_tasks_find(const char *id) {
  for (const OzKnownTask *task = oz_known_tasks; task->id != NULL; task++)
    if (g_strcmp0(task->id, id) == 0)
      return task;
  return NULL;
}
