/* An invented adult in the portal venous phase. The origin is in the midline, at the front of the
 * aorta and the height of the first lumbar vertebra. */
#include "demo/oz-anatomy.h"

#include <math.h>

/* clang-format off */
#define SHAPES(...) .shapes = (const OzShape[]){__VA_ARGS__, {0}}
#define BLOB(x, y, z, ...) .kind = OZ_SHAPE_BLOB, .centre = {x, y, z}, .radii = {__VA_ARGS__}
#define COLUMN(x, y, z, ...) .kind = OZ_SHAPE_COLUMN, .centre = {x, y, z}, .radii = {__VA_ARGS__}
#define TUBE(...) .kind = OZ_SHAPE_TUBE, .knots = (const OzKnot[]){__VA_ARGS__, {.radius = 0}}
#define K(x, y, z, radius) {{x, y, z}, radius}
#define LEVEL(z, size) {.scale = (size), .origin = {0, 40, z}}
#define RIB(z) {.scale = 1, .origin = {0, 0, z}}
#define PAIRED .paired = TRUE
#define CUT .cut = TRUE
#define TALL 300

/*                                     value  texture           mottle  speck  rareness */
static const OzTissue skin          = {   25, OZ_TEXTURE_CLOUD,   6,      0,   0};
static const OzTissue fat           = { -104, OZ_TEXTURE_FIBRE,   4,     70,   2.4F};
static const OzTissue visceral_fat  = {  -96, OZ_TEXTURE_FIBRE,   6,     90,   2.3F};
static const OzTissue fascia        = {  -25, OZ_TEXTURE_CLOUD,  32,      0,   0};
static const OzTissue muscle        = {   54, OZ_TEXTURE_FIBRE,   4,    -45,   1.7F};
static const OzTissue back_muscle   = {   52, OZ_TEXTURE_FIBRE,   6,    -75,   1.2F};
static const OzTissue cortical_bone = {  640, OZ_TEXTURE_CLOUD,  80,      0,   0};
static const OzTissue marrow        = {  185, OZ_TEXTURE_GRAIN,  24,      0,   0};
static const OzTissue cartilage     = {  105, OZ_TEXTURE_GRAIN,   8,    200,   1.8F};
static const OzTissue disc          = {   85, OZ_TEXTURE_CLOUD,   6,      0,   0};
static const OzTissue thecal_sac    = {   24, OZ_TEXTURE_CLOUD,   4,      0,   0};
static const OzTissue lung          = { -830, OZ_TEXTURE_GRAIN,  18,    160,   2.0F};
static const OzTissue myocardium    = {  102, OZ_TEXTURE_CLOUD,   4,      0,   0};
static const OzTissue artery        = {  172, OZ_TEXTURE_CLOUD,   3,      0,   0};
static const OzTissue portal_blood  = {  170, OZ_TEXTURE_CLOUD,   4,      0,   0};
static const OzTissue vein          = {  132, OZ_TEXTURE_CLOUD,   7,      0,   0};
static const OzTissue small_vessel  = {  105, OZ_TEXTURE_CLOUD,  10,      0,   0};
static const OzTissue liver         = {  106, OZ_TEXTURE_GRAIN,   3,     14,   2.2F};
static const OzTissue spleen        = {  118, OZ_TEXTURE_CLOUD,   3,      0,   0};
static const OzTissue renal_cortex  = {  178, OZ_TEXTURE_CLOUD,   6,      0,   0};
static const OzTissue renal_medulla = {  118, OZ_TEXTURE_CLOUD,   9,      0,   0};
static const OzTissue pancreas      = {   88, OZ_TEXTURE_GRAIN,   7,    -40,   1.5F};
static const OzTissue adrenal       = {   68, OZ_TEXTURE_CLOUD,   5,      0,   0};
static const OzTissue gut_wall      = {   78, OZ_TEXTURE_CLOUD,  10,      0,   0};
static const OzTissue thin_wall     = {   42, OZ_TEXTURE_CLOUD,  10,      0,   0};
static const OzTissue fluid         = {   12, OZ_TEXTURE_CLOUD,   2,      0,   0};
static const OzTissue meal          = {   30, OZ_TEXTURE_GRAIN,   9,   -300,   2.3F};
static const OzTissue chyme         = {   48, OZ_TEXTURE_GRAIN,  20,   -500,   2.4F};
static const OzTissue oral_contrast = {  190, OZ_TEXTURE_CLOUD,  35,      0,   0};
static const OzTissue stool         = {   10, OZ_TEXTURE_GRAIN,  35,   -520,   0.3F};
static const OzTissue gas           = { -950, OZ_TEXTURE_CLOUD,   0,      0,   0};

/* The centres of the vertebral bodies, from the fourth lumbar to the eighth thoracic. */
static const OzPlacement vertebrae[] = {
    LEVEL(-102, 1.1F), LEVEL(-67, 1.08F), LEVEL(-33, 1.04F), LEVEL(0, 1), LEVEL(31.5F, 0.96F),
    LEVEL(61.5F, 0.91F), LEVEL(90, 0.87F), LEVEL(117.5F, 0.84F), LEVEL(144, 0.81F), {.scale = 0}};

/* The heads of the tenth to fifth ribs. */
static const OzPlacement ribs[] = {RIB(96), RIB(124), RIB(152), RIB(180), RIB(208), RIB(236), {.scale = 0}};

/* A kidney is described upright, with its hilum towards -x. */
static const OzPlacement left_kidney[] = {
    {.scale = 1, .origin = {72, 43, -34}, .tilt = -13, .turn = 32}, {.scale = 0}};
static const OzPlacement right_kidney[] = {
    {.scale = 0.98F, .origin = {-71, 42, -44}, .tilt = -12, .turn = 38, .mirrored = TRUE}, {.scale = 0}};

static const OzShape kidney[] = {
    {BLOB(4, 0, 0, 27, 25, 49)},
    {BLOB(-4, 0, 29, 24, 22, 25), .blend = 6},
    {BLOB(-4, 0, -29, 23, 21, 25), .blend = 6},
    {BLOB(-4, 0, 0, 12, 7, 26), CUT, .blend = 4},
    {BLOB(-24, 0, 0, 20, 8, 13), CUT, .blend = 7},
    {0}};

static const OzShape renal_pyramids[] = {
    {TUBE(K(9, 0, 1, 3), K(19, 0, 2, 6.5F))},
    {TUBE(K(7, 0, 17, 3), K(15, 0, 23, 6))},
    {TUBE(K(7, 0, -16, 3), K(15, 0, -22, 6))},
    {TUBE(K(4, 7, 7, 3), K(9, 13, 10, 6))},
    {TUBE(K(4, -7, 8, 3), K(9, -13, 11, 6))},
    {TUBE(K(4, 7, -7, 3), K(9, 13, -10, 6))},
    {TUBE(K(4, -7, -6, 3), K(9, -13, -9, 6))},
    {TUBE(K(-5, 9, 0, 3), K(-6, 14, 0, 5))},
    {TUBE(K(-5, -9, 0, 3), K(-6, -14, -1, 5))},
    {TUBE(K(-4, 6, 20, 3), K(-5, 12, 27, 6))},
    {TUBE(K(-4, -6, 20, 3), K(-4, -12, 26, 6))},
    {TUBE(K(-4, 6, -20, 3), K(-5, 11, -27, 6))},
    {TUBE(K(-4, -6, -20, 3), K(-4, -11, -26, 6))},
    {TUBE(K(-4, 0, 28, 3), K(-3, 0, 41, 8))},
    {TUBE(K(-4, 0, -28, 3), K(-3, 0, -41, 7.5F))},
    {0}};

static const OzShape renal_pelvis[] = {
    {TUBE(K(-2, 1, 20, 2.5F), K(-8, 2, 2, 3), K(-20, 3, -8, 4), K(-31, 0, -24, 2))},
    {TUBE(K(0, 0, -20, 2.5F), K(-10, 2, -5, 3))},
    {0}};

const OzPart oz_anatomy[] = {
    /* Skin and subcutaneous fat */
    {SHAPES({COLUMN(0, -6, 0, 168, 120, TALL)},
            {COLUMN(60, 50, 0, 84, 68, TALL), PAIRED, .blend = 18}),
     .layers = {{0, &skin}, {2, &fat}}},
    /* The muscle wall, in sheets */
    {SHAPES({COLUMN(0, -6, 0, 156, 103, TALL)},
            {COLUMN(64, 42, 0, 72, 59, TALL), PAIRED, .blend = 14}),
     .layers = {{0, &muscle}, {4.5F, &fascia}, {6.5F, &muscle}}, .lumps = 0.5F},
    /* The cavity within */
    {SHAPES({COLUMN(0, -10, 0, 143, 96, TALL)},
            {COLUMN(62, 38, 0, 62, 47, TALL), PAIRED, .blend = 14}),
     .layers = {{0, &visceral_fat}}, .opens = OZ_ROOM_CAVITY},
    /* Rectus abdominis */
    {SHAPES({COLUMN(38, -104, 0, 33, 6, TALL), .turn = 11, PAIRED}),
     .layers = {{0, &muscle}}, .clearance = 1},
    /* Erector spinae and multifidus */
    {SHAPES({COLUMN(36, 90, 0, 25, 17, TALL), .turn = -12, PAIRED},
            {BLOB(40, 82, -90, 30, 24, 130), PAIRED, .blend = 4}),
     .layers = {{0, &fascia}, {1.5F, &back_muscle}}, .lumps = 0.4F},
    {SHAPES({COLUMN(12, 86, 0, 12, 21, TALL), PAIRED}),
     .layers = {{0, &fascia}, {1.5F, &back_muscle}}, .lumps = 0.5F},
    /* Psoas and quadratus lumborum */
    {SHAPES({TUBE(K(22, 47, 15, 3), K(28, 46, -30, 10), K(36, 43, -75, 15), K(43, 39, -130, 19)),
             PAIRED},
            {BLOB(62, 68, -100, 27, 9, 85), .turn = -12, PAIRED}),
     .layers = {{0, &muscle}}, .clearance = 2},

    /* Intervertebral discs */
    {SHAPES({COLUMN(0, -1, 16, 22, 17, 5)}), .placements = vertebrae, .layers = {{0, &disc}}},
    /* The spinal canal */
    {SHAPES({COLUMN(0, 64, 0, 13, 11, TALL)}), .layers = {{0, &fascia}, {3, &thecal_sac}}},
    /* Vertebrae: the arch with its processes and joints, then the waisted body */
    {SHAPES({TUBE(K(12, 10, 4, 4), K(14, 22, 4, 3.6F), K(10, 33, -1, 3.6F), K(0, 39, -5, 3.6F)),
             .taller = 1, PAIRED},
            {TUBE(K(0, 39, -5, 3.4F), K(0, 52, -10, 2.6F), K(0, 63, -13, 3.6F)), .taller = 1.6F},
            {TUBE(K(15, 26, 4, 4), K(26, 31, 4, 3.2F), K(36, 35, 5, 2.8F)), .taller = 0.4F, PAIRED},
            {BLOB(15, 34, -15, 6, 6, 11), PAIRED, .blend = 2},
            {COLUMN(0, -1, 0, 19.5F, 15.5F, 12), .blend = 3},
            {BLOB(0, -1, 9.5F, 22, 17.5F, 3), .blend = 3},
            {BLOB(0, -1, -9.5F, 22, 17.5F, 3), .blend = 3},
            {COLUMN(0, 23, 0, 10, 10, 16), CUT, .blend = 3}),
     .placements = vertebrae, .layers = {{0, &cortical_bone}, {1.8F, &marrow}}, .clearance = 1},
    /* Ribs, the floating ribs and the sternum's tip */
    {SHAPES({TUBE(K(21, 54, 0, 4.5F), K(34, 73, -1, 4), K(50, 86, -7, 4.2F), K(73, 89, -17, 4.2F),
                  K(101, 79, -35, 4.2F), K(125, 57, -57, 4), K(141, 23, -80, 3.8F),
                  K(147, -12, -99, 3.8F), K(136, -48, -116, 3.6F), K(116, -72, -126, 3.6F)),
             .taller = 0.7F, PAIRED}),
     .placements = ribs, .layers = {{0, &cortical_bone}, {1.9F, &marrow}}},
    {SHAPES({TUBE(K(22, 55, 67, 4.5F), K(36, 74, 65, 4), K(52, 86, 58, 4), K(74, 89, 47, 4),
                  K(101, 79, 28, 4), K(125, 57, 4, 3.6F), K(141, 23, -24, 3.2F),
                  K(146, -2, -42, 2.5F)), .taller = 0.6F, PAIRED},
            {TUBE(K(23, 56, 36, 4.2F), K(38, 73, 31, 3.8F), K(56, 85, 20, 3.6F),
                  K(80, 87, 1, 3.4F), K(103, 77, -24, 2.5F)), .taller = 0.5F, PAIRED},
            {BLOB(0, -108, 135, 13, 5, 45)}),
     .layers = {{0, &cortical_bone}, {1.9F, &marrow}}},
    /* Costal cartilages */
    {SHAPES({TUBE(K(113, -75, -29, 3.5F), K(97, -85, -8, 4), K(72, -96, 30, 4.5F),
                  K(42, -104, 68, 4.5F), K(13, -107, 102, 4.5F)), .taller = 0.6F, PAIRED},
            {TUBE(K(113, -75, 25, 4), K(96, -85, 24, 4), K(70, -97, 38, 4)), PAIRED},
            {TUBE(K(113, -75, 53, 4), K(88, -89, 50, 4.5F), K(48, -103, 66, 4)), PAIRED},
            {TUBE(K(113, -75, 81, 4), K(80, -93, 78, 4.5F), K(45, -104, 94, 4.5F),
                  K(16, -107, 120, 4.5F)), .taller = 0.4F, PAIRED},
            {TUBE(K(113, -75, 109, 4), K(75, -95, 108, 4.5F), K(18, -107, 140, 4.5F)),
             .taller = 0.4F, PAIRED}),
     .layers = {{0, &cartilage}}},

    /* Arteries: coeliac, splenic, hepatic, superior mesenteric and renal */
    {SHAPES({TUBE(K(9, 4, 22, 4), K(10, -14, 19, 3.5F), K(12, -24, 20, 3), K(30, -24, 25, 2.6F),
                  K(46, -6, 20, 2.6F), K(62, 12, 25, 2.5F), K(80, 22, 19, 2.4F),
                  K(100, 36, 28, 2))},
            {TUBE(K(11, -22, 20, 2.6F), K(-4, -36, 19, 2.3F), K(-22, -45, 22, 2),
                  K(-34, -42, 30, 1.6F))},
            {TUBE(K(9, 4, 4, 4), K(10, -14, -3, 3.6F), K(10, -27, -22, 3.4F), K(10, -35, -55, 3),
                  K(8, -44, -90, 2.4F), K(0, -48, -125, 2))},
            {TUBE(K(10, 11, -18, 3), K(30, 19, -21, 2.6F), K(50, 31, -26, 2.4F),
                  K(68, 42, -24, 1.8F))},
            {TUBE(K(4, 10, -18, 3), K(-14, 18, -24, 2.5F), K(-38, 23, -32, 2.4F),
                  K(-66, 40, -35, 1.8F))}),
     .layers = {{0, &artery}}, .clearance = 1},
    {SHAPES({TUBE(K(22, 24, 140, 12.5F), K(17, 17, 95, 12), K(11, 11, 50, 11.5F), K(9, 10, 0, 10.5F),
                  K(8, 11, -55, 9.2F), K(6, 11, -125, 8.5F))}),
     .layers = {{0, &artery}}, .organ = OZ_ORGAN_AORTA, .clearance = 1.5F},
    /* The crura of the diaphragm */
    {SHAPES({TUBE(K(-25, 42, 35, 1.5F), K(-18, 23, 30, 3), K(-8, 10, 30, 3.8F), K(0, -3, 48, 2.5F)),
             .taller = 8},
            {TUBE(K(28, 44, 38, 1.5F), K(26, 24, 34, 2.6F), K(25, 6, 40, 2.6F), K(12, -4, 50, 2)),
             .taller = 8}),
     .room = OZ_ROOM_CAVITY, .layers = {{0, &muscle}}, .clearance = 1.5F},
    /* The domes of the diaphragm */
    {SHAPES({COLUMN(0, 0, -TALL, 200, 200, TALL)},
            {BLOB(-58, -18, -20, 112, 116, 124), .blend = 10},
            {BLOB(64, -8, -24, 106, 114, 114), .blend = 10},
            {BLOB(0, -58, 20, 95, 72, 66), .blend = 10}),
     .room = OZ_ROOM_CAVITY, .opens = OZ_ROOM_ABDOMEN},

    /* Renal veins */
    {SHAPES({TUBE(K(68, 38, -36, 2.5F), K(52, 26, -32, 4.5F), K(33, 5, -27, 4.5F),
                  K(10, -6, -24, 3.4F), K(-18, 3, -23, 5)), .taller = 0.3F},
            {TUBE(K(-67, 36, -45, 2.5F), K(-50, 22, -40, 4), K(-28, 8, -32, 5))}),
     .layers = {{0, &vein}}, .clearance = 1},
    {SHAPES({TUBE(K(-19, 11, -125, 10), K(-22, 8, -60, 11), K(-25, 4, -15, 12), K(-28, -1, 30, 11.5F),
                  K(-28, -6, 70, 12), K(-26, -13, 104, 13))}),
     .layers = {{0, &vein}}, .organ = OZ_ORGAN_VENA_CAVA, .clearance = -0.8F},
    {SHAPES({TUBE(K(3, 8, 140, 7), K(3, 2, 108, 7.5F), K(7, -8, 84, 8), K(16, -14, 68, 8.5F))}),
     .layers = {{0, &thin_wall}}, .organ = OZ_ORGAN_ESOPHAGUS, .clearance = 2, .lumps = 0.4F},
    {SHAPES({TUBE(K(3, 8, 140, 2.5F), K(3, 3, 112, 2), K(5, -2, 97, 0.5F))}),
     .room = OZ_ROOM_HOST, .layers = {{0, &gas}}},

    /* The heart in its fat, then its chambers */
    {SHAPES({BLOB(30, -52, 122, 68, 47, 50), .turn = -35},
            {BLOB(-25, -36, 128, 27, 32, 38), .blend = 12}),
     .room = OZ_ROOM_CAVITY, .rounding = 8, .layers = {{0, &visceral_fat}, {3, &myocardium}}},
    {SHAPES({BLOB(46, -42, 126, 36, 19, 24), .turn = -42},
            {BLOB(12, -72, 124, 38, 16, 28), .turn = -28},
            {BLOB(-25, -34, 128, 22, 27, 33)}),
     .room = OZ_ROOM_HOST, .layers = {{0, &artery}}, .lumps = 0.9F},
    /* The lungs, lined by pleura and diaphragm, then their vessels */
    {SHAPES({COLUMN(-84, 8, 0, 82, 125, TALL)}, {COLUMN(96, 18, 0, 76, 112, TALL)}),
     .room = OZ_ROOM_CAVITY, .rounding = 5, .layers = {{0, &thin_wall}, {2.2F, &lung}}},
    {SHAPES({TUBE(K(48, 30, 150, 3), K(62, 50, 110, 2.2F), K(74, 70, 70, 1.2F)), .branches = 2,
             PAIRED},
            {TUBE(K(60, 15, 150, 3), K(98, 28, 120, 2.2F), K(122, 30, 88, 1.2F)), .branches = 2,
             PAIRED},
            {TUBE(K(70, -10, 150, 2.5F), K(105, -28, 128, 2), K(122, -40, 100, 1.2F)),
             .branches = 2, PAIRED}),
     .room = OZ_ROOM_HOST, .layers = {{0, &thin_wall}}},

    /* The superior mesenteric vein, which is not labelled, and the veins that it joins */
    {SHAPES({TUBE(K(-7, -35, -8, 6), K(-7, -38, -35, 5.2F), K(-6, -44, -65, 4),
                  K(-12, -52, -100, 3), K(-24, -50, -125, 2))}),
     .layers = {{0, &portal_blood}}, .clearance = 1},
    {SHAPES({TUBE(K(104, 34, 16, 3), K(80, 18, 8, 3.8F), K(52, -4, 3, 4), K(25, -26, 2, 4.2F),
                  K(-5, -34, -1, 5.5F))},
            {TUBE(K(-7, -35, -6, 6.5F), K(-13, -33, 6, 7), K(-26, -30, 20, 6.8F),
                  K(-42, -28, 31, 6.2F))}),
     .layers = {{0, &portal_blood}}, .organ = OZ_ORGAN_PORTAL_VEIN},

    {SHAPES({TUBE(K(-32, 14, 26, 2.8F), K(-36, 24, 24, 2.6F), K(-43, 36, 20, 1.8F)), .taller = 4.5F},
            {TUBE(K(-34, 19, 26, 2.4F), K(-31, 35, 22, 1.8F)), .taller = 4.5F}),
     .layers = {{0, &adrenal}}, .organ = OZ_ORGAN_RIGHT_ADRENAL, .clearance = 3},
    {SHAPES({TUBE(K(35, 5, 12, 3), K(37, 14, 14, 3.4F), K(35, 29, 16, 2)), .taller = 3.5F},
            {TUBE(K(37, 13, 12, 3), K(49, 24, 10, 2)), .taller = 3.5F}),
     .layers = {{0, &adrenal}}, .organ = OZ_ORGAN_LEFT_ADRENAL, .clearance = 3},

    {.shapes = kidney, .placements = left_kidney, .room = OZ_ROOM_ABDOMEN, .rounding = 3,
     .layers = {{0, &renal_cortex}}, .organ = OZ_ORGAN_LEFT_KIDNEY, .clearance = 5},
    {.shapes = renal_pyramids, .placements = left_kidney, .room = OZ_ROOM_HOST,
     .layers = {{0, &renal_medulla}}, .lumps = 0.6F},
    {.shapes = renal_pelvis, .placements = left_kidney, .layers = {{0, &fluid}}},
    {.shapes = kidney, .placements = right_kidney, .room = OZ_ROOM_ABDOMEN, .rounding = 3,
     .layers = {{0, &renal_cortex}}, .organ = OZ_ORGAN_RIGHT_KIDNEY, .clearance = 4},
    {.shapes = renal_pyramids, .placements = right_kidney, .room = OZ_ROOM_HOST,
     .layers = {{0, &renal_medulla}}, .lumps = 0.6F},
    {.shapes = renal_pelvis, .placements = right_kidney, .layers = {{0, &fluid}}},

    {SHAPES({TUBE(K(-12, -22, -36, 7), K(-25, -28, -27, 12.5F), K(-22, -40, -12, 11.5F),
                  K(-4, -49, -1, 7.5F), K(24, -41, 3, 10.5F), K(54, -19, 4, 10.5F),
                  K(80, 3, 7, 10), K(100, 15, 10, 7)), .taller = 0.35F}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 2, .layers = {{0, &pancreas}},
     .organ = OZ_ORGAN_PANCREAS, .clearance = 3, .lumps = 0.8F},
    {SHAPES({TUBE(K(-46, -42, 18, 5), K(-56, -52, 8, 12.5F), K(-66, -65, -5, 15.5F),
                  K(-72, -72, -14, 14))}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 4, .layers = {{0, &thin_wall}, {1.5F, &fluid}},
     .organ = OZ_ORGAN_GALLBLADDER, .clearance = 0.5F},
    {SHAPES({TUBE(K(22, -14, 64, 9), K(42, -8, 58, 15))},
            {TUBE(K(68, 2, 57, 28), K(76, -22, 48, 32), K(74, -52, 28, 29), K(50, -72, 6, 22),
                  K(14, -76, -6, 17), K(-16, -66, -4, 12))},
            {BLOB(62, 4, 58, 30, 28, 25), .blend = 8}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 8, .layers = {{0, &gut_wall}, {4.5F, &meal}},
     .organ = OZ_ORGAN_STOMACH, .clearance = 2.5F, .lumps = 0.4F, .gas_level = -64},
    {SHAPES({BLOB(108, 46, 32, 58, 31, 56), .turn = -52},
            {BLOB(84, 20, 18, 24, 20, 34), .turn = -52, CUT, .blend = 12}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 10, .layers = {{0, &spleen}}, .organ = OZ_ORGAN_SPLEEN,
     .clearance = 3},
    /* The duodenum */
    {SHAPES({TUBE(K(-28, -60, -2, 9), K(-41, -44, -4, 10), K(-48, -26, -20, 9.5F),
                  K(-44, -17, -46, 9.5F), K(-22, -15, -62, 9), K(10, -13, -58, 8.5F),
                  K(33, -14, -44, 9), K(44, -26, -26, 9.5F)), .pinch = 0.1F}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 4, .layers = {{0, &gut_wall}, {3.5F, &chyme}},
     .clearance = 2, .lumps = 0.5F},

    /* The liver's right lobe and tip, its medial, lateral and caudate segments, then the porta
     * and the fissures of the round and venous ligaments */
    {SHAPES({BLOB(-88, -4, 50, 68, 86, 64)},
            {BLOB(-116, 0, -4, 30, 58, 58), .blend = 20},
            {BLOB(-46, -60, 60, 50, 46, 48), .blend = 14},
            {BLOB(18, -66, 62, 62, 36, 33), .tilt = -14, .blend = 14},
            {BLOB(-12, -19, 50, 17, 13, 24), .blend = 8},
            {BLOB(-24, -38, 12, 27, 17, 22), CUT, .blend = 8},
            {BLOB(-12, -84, 30, 2.5F, 34, 30), .turn = 8, CUT, .blend = 6},
            {BLOB(0, -33, 46, 28, 1.8F, 24), .turn = 18, CUT, .blend = 4}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 9, .layers = {{0, &liver}}, .organ = OZ_ORGAN_LIVER,
     .clearance = 3},
    /* Hepatic veins and portal branches */
    {SHAPES({TUBE(K(-36, -4, 82, 5), K(-66, 8, 74, 4.2F), K(-96, 18, 48, 3.2F), K(-116, 18, 8, 1.8F)),
             .branches = 2},
            {TUBE(K(-32, -16, 84, 4.5F), K(-52, -40, 74, 3.8F), K(-72, -58, 50, 2.6F),
                  K(-86, -64, 28, 1.6F)), .branches = 2},
            {TUBE(K(-22, -18, 84, 4), K(0, -46, 76, 3.2F), K(36, -66, 68, 1.8F)), .branches = 2},
            {TUBE(K(-64, -22, 35, 4.5F), K(-86, -32, 48, 3.4F), K(-102, -34, 74, 1.8F)),
             .branches = 2},
            {TUBE(K(-64, -22, 35, 4.5F), K(-80, 4, 34, 3.4F), K(-92, 40, 42, 2)), .branches = 2},
            {TUBE(K(-70, -22, 34, 3.4F), K(-102, -24, 16, 2.6F), K(-122, -12, -18, 1.5F)),
             .branches = 2},
            {TUBE(K(-20, -58, 50, 3.8F), K(4, -72, 52, 2.8F), K(32, -82, 54, 1.6F)),
             .branches = 1}),
     .room = OZ_ROOM_HOST, .layers = {{0, &portal_blood}}},
    {SHAPES({TUBE(K(-42, -28, 31, 6.2F), K(-54, -25, 34, 5.5F), K(-65, -22, 35, 4.6F))},
            {TUBE(K(-40, -29, 31, 5), K(-30, -42, 44, 4.8F), K(-20, -58, 50, 4.2F))}),
     .layers = {{0, &portal_blood}}, .organ = OZ_ORGAN_PORTAL_VEIN},

    /* The colon, ascending to descending */
    {SHAPES({TUBE(K(-102, 2, -130, 23), K(-102, -14, -90, 22), K(-88, -46, -60, 20),
                  K(-54, -74, -52, 18), K(-6, -82, -62, 17), K(48, -78, -54, 17),
                  K(94, -60, -28, 16), K(120, -34, 4, 15), K(126, -10, -16, 13),
                  K(122, 10, -58, 12), K(114, 22, -130, 11)), .pinch = 0.28F}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 5, .layers = {{0, &thin_wall}, {2.5F, &stool}},
     .clearance = 3, .lumps = 0.7F, .gas_level = -80},
    /* Loops of jejunum and ileum */
    {SHAPES({TUBE(K(48, -32, -24, 10), K(72, -30, -20, 11), K(96, -18, -26, 10.5F),
                  K(98, -8, -48, 10), K(72, -8, -52, 10.5F), K(52, -30, -56, 11),
                  K(62, -52, -44, 10), K(90, -40, -54, 10.5F), K(106, -26, -76, 10)),
             .pinch = 0.14F}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 4, .layers = {{0, &gut_wall}, {4, &chyme}},
     .clearance = 2, .lumps = 0.6F, .gas_level = -54},
    {SHAPES({TUBE(K(104, -28, -84, 10), K(84, -4, -88, 10.5F), K(58, -10, -82, 10),
                  K(62, -40, -80, 11), K(84, -56, -84, 10.5F), K(92, -38, -108, 10),
                  K(70, -14, -112, 10), K(42, -26, -106, 10), K(36, -56, -90, 10.5F)),
             .pinch = 0.14F}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 4, .layers = {{0, &gut_wall}, {3.2F, &chyme}},
     .clearance = 2, .lumps = 0.6F, .gas_level = -58},
    {SHAPES({TUBE(K(40, -64, -92, 10), K(52, -78, -110, 10), K(18, -82, -102, 10.5F),
                  K(-16, -76, -106, 10), K(-46, -66, -92, 10), K(-56, -40, -84, 9.5F),
                  K(-40, -30, -104, 9.5F), K(-62, -48, -118, 10)), .pinch = 0.14F}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 4, .layers = {{0, &gut_wall}, {2.5F, &oral_contrast}},
     .clearance = 2, .lumps = 0.6F, .gas_level = -82},
    /* Mesenteric and gastric vessels, in the fat that is left */
    {SHAPES({TUBE(K(8, -34, -36, 2.6F), K(34, -44, -44, 2.2F), K(70, -36, -38, 1.6F)),
             .branches = 2},
            {TUBE(K(4, -42, -62, 2.6F), K(30, -42, -72, 2.2F), K(74, -26, -96, 1.6F)),
             .branches = 2},
            {TUBE(K(-8, -42, -52, 2.6F), K(-38, -44, -68, 2.2F), K(-76, -20, -96, 1.6F)),
             .branches = 2},
            {TUBE(K(12, -22, 24, 2), K(26, -26, 42, 1.8F), K(38, -44, 26, 1.5F)), .branches = 1},
            {TUBE(K(108, 14, 30, 2), K(116, -22, 36, 1.8F), K(104, -66, 8, 1.8F),
                  K(50, -90, -24, 1.8F), K(-10, -72, -30, 2)), .branches = 1},
            {TUBE(K(42, 20, -58, 2), K(40, 16, -90, 2), K(42, 12, -125, 2)), PAIRED}),
     .room = OZ_ROOM_ABDOMEN, .layers = {{0, &small_vessel}}},
};
/* clang-format on */

const int oz_anatomy_n_parts = G_N_ELEMENTS(oz_anatomy);

/* The lumbar spine arches forward, and the trunk is widest over the lower ribs. */
OzPosture oz_anatomy_posture(float z) {
  return (OzPosture){.backward = 10 * sinf(z / 85), .width = 0.97F + 0.03F * cosf((z - 35) / 45)};
}
