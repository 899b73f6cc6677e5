/* An invented adult in the portal venous phase. The origin is in the midline, at the front of the
 * aorta and the height of the first lumbar vertebra. */
#include "engine/phantom/oz-anatomy.h"

#include <math.h>

/* Blobs and columns take a centre and three radii; tubes take knots, each a point and a radius. */
/* clang-format off */
#define SHAPES(...) .shapes = (const OzPhantomShape[]){__VA_ARGS__, {0}}
#define BLOB(x, y, z, ...) .kind = OZ_PHANTOM_SHAPE_BLOB, .centre = {x, y, z}, .radii = {__VA_ARGS__}
#define COLUMN(x, y, z, ...) .kind = OZ_PHANTOM_SHAPE_COLUMN, .centre = {x, y, z}, .radii = {__VA_ARGS__}
#define TUBE(...) .kind = OZ_PHANTOM_SHAPE_TUBE, .knots = (const OzKnot[]){__VA_ARGS__, {.radius = 0}}
#define K(x, y, z, radius) {{x, y, z}, radius}
#define LEVEL(z, size) {.scale = (size), .origin = {0, 40, z}}
#define RIB(z) {.scale = 1, .origin = {0, 0, z}}
#define PAIRED .paired = TRUE
#define CUT .cut = TRUE
#define SMALL_BOWEL(contents) .room = OZ_ROOM_ABDOMEN, .rounding = 5, \
    .tissue = &gut_wall, .layers = {{&(contents), 2.5F, 1.5F}}, .clearance = 1.5F, .lumps = 0.7F
#define TALL 300

/*                                     value  texture           mottle  speck  rareness */
static const OzTissue skin          = {   25, OZ_TEXTURE_CLOUD,   6,      0,   0};
static const OzTissue fat           = { -108, OZ_TEXTURE_FIBRE,   4,     80,   2.1F};
static const OzTissue visceral_fat  = {  -98, OZ_TEXTURE_FIBRE,   6,    120,   2.0F};
static const OzTissue fascia        = {  -25, OZ_TEXTURE_CLOUD,  32,      0,   0};
static const OzTissue muscle        = {   54, OZ_TEXTURE_FIBRE,   4,    -45,   1.7F};
static const OzTissue back_muscle   = {   52, OZ_TEXTURE_FIBRE,   6,    -75,   1.2F};
static const OzTissue cortical_bone = {  560, OZ_TEXTURE_CLOUD,  90,      0,   0};
static const OzTissue marrow        = {  165, OZ_TEXTURE_GRAIN,  24,      0,   0};
static const OzTissue cartilage     = {  105, OZ_TEXTURE_GRAIN,   8,    200,   1.8F};
static const OzTissue disc          = {   85, OZ_TEXTURE_CLOUD,   6,      0,   0};
static const OzTissue thecal_sac    = {   24, OZ_TEXTURE_CLOUD,   4,      0,   0};
static const OzTissue lung          = { -830, OZ_TEXTURE_GRAIN,  18,    160,   2.0F};
static const OzTissue myocardium    = {  102, OZ_TEXTURE_CLOUD,   4,      0,   0};
static const OzTissue heart_blood   = {  155, OZ_TEXTURE_CLOUD,   5,      0,   0};
static const OzTissue artery        = {  172, OZ_TEXTURE_CLOUD,   3,      0,   0};
static const OzTissue portal_blood  = {  170, OZ_TEXTURE_CLOUD,   4,      0,   0};
static const OzTissue vein          = {  132, OZ_TEXTURE_CLOUD,   7,      0,   0};
static const OzTissue small_vessel  = {  105, OZ_TEXTURE_CLOUD,  10,      0,   0};
static const OzTissue liver         = {  106, OZ_TEXTURE_GRAIN,   3,     14,   2.2F};
static const OzTissue spleen        = {  118, OZ_TEXTURE_CLOUD,   3,      0,   0};
static const OzTissue renal_cortex  = {  172, OZ_TEXTURE_CLOUD,   6,      0,   0};
static const OzTissue renal_medulla = {  112, OZ_TEXTURE_CLOUD,   9,      0,   0};
static const OzTissue pancreas      = {   92, OZ_TEXTURE_GRAIN,   8,    -55,   1.2F};
static const OzTissue adrenal       = {   78, OZ_TEXTURE_CLOUD,   5,      0,   0};
static const OzTissue gut_wall      = {   78, OZ_TEXTURE_CLOUD,  10,      0,   0};
static const OzTissue thin_wall     = {   42, OZ_TEXTURE_CLOUD,  10,      0,   0};
static const OzTissue fluid         = {   12, OZ_TEXTURE_CLOUD,   2,      0,   0};
static const OzTissue meal          = {   24, OZ_TEXTURE_GRAIN,  11,   -420,   1.9F};
static const OzTissue chyme         = {   52, OZ_TEXTURE_GRAIN,  20,   -700,   2.0F};
static const OzTissue oral_contrast = {  170, OZ_TEXTURE_GRAIN,  30,      0,   0};
static const OzTissue stool         = {    5, OZ_TEXTURE_GRAIN,  30,   -330,   0.5F};
static const OzTissue gas           = { -950, OZ_TEXTURE_CLOUD,   0,      0,   0};

/* The centres of the vertebral bodies, from the fourth lumbar to the eighth thoracic. */
static const OzPlacement vertebrae[] = {
    LEVEL(-102, 1.1F), LEVEL(-67, 1.08F), LEVEL(-33, 1.04F), LEVEL(0, 1), LEVEL(31.5F, 0.96F),
    LEVEL(61.5F, 0.91F), LEVEL(90, 0.87F), LEVEL(117.5F, 0.84F), LEVEL(144, 0.81F), {.scale = 0}};

/* The heads of the tenth to fifth ribs. */
static const OzPlacement ribs[] = {
    RIB(96), RIB(124), RIB(152), RIB(180), RIB(208), RIB(236), {.scale = 0}};

/* A kidney is described upright, with its hilum towards -x. */
static const OzPlacement left_kidney[] = {
    {.scale = 1, .origin = {74, 41, -36}, .tilt = -13, .turn = 32}, {.scale = 0}};
static const OzPlacement right_kidney[] = {
    {.scale = 0.98F, .origin = {-71, 38, -40}, .tilt = -12, .turn = 38, .mirrored = TRUE},
    {.scale = 0}};

static const OzPhantomShape kidney[] = {
    {BLOB(4, 0, 0, 28, 26, 50)},
    {BLOB(-4, 0, 29, 24, 22, 25), .blend = 6},
    {BLOB(-4, 0, -29, 23, 21, 25), .blend = 6},
    {BLOB(-6, 0, 0, 12, 7, 24), CUT, .blend = 4},
    {BLOB(0, 2, 15, 7, 7, 5), CUT, .blend = 3},
    {BLOB(1, -2, -13, 7, 7, 5), CUT, .blend = 3},
    {BLOB(-26, 0, 0, 21, 9, 15), CUT, .blend = 10},
    {0}};

static const OzPhantomShape renal_pyramids[] = {
    {TUBE(K(9, 0, 1, 4), K(19, 0, 2, 7.5F))},
    {TUBE(K(7, 0, 17, 4), K(15, 0, 23, 7))},
    {TUBE(K(7, 0, -16, 4), K(15, 0, -22, 7))},
    {TUBE(K(4, 7, 7, 4), K(9, 13, 10, 7))},
    {TUBE(K(4, -7, 8, 4), K(9, -13, 11, 7))},
    {TUBE(K(4, 7, -7, 4), K(9, 13, -10, 7))},
    {TUBE(K(4, -7, -6, 4), K(9, -13, -9, 7))},
    {TUBE(K(-5, 9, 0, 4), K(-6, 14, 0, 6))},
    {TUBE(K(-5, -9, 0, 4), K(-6, -14, -1, 6))},
    {TUBE(K(-4, 6, 20, 4), K(-5, 12, 27, 7))},
    {TUBE(K(-4, -6, 20, 4), K(-4, -12, 26, 7))},
    {TUBE(K(-4, 6, -20, 4), K(-5, 11, -27, 7))},
    {TUBE(K(-4, -6, -20, 4), K(-4, -11, -26, 7))},
    {TUBE(K(-4, 0, 28, 4), K(-3, 0, 41, 9))},
    {TUBE(K(-4, 0, -28, 4), K(-3, 0, -41, 8.5F))},
    {0}};

static const OzPhantomShape renal_pelvis[] = {
    {TUBE(K(-2, 1, 20, 2.5F), K(-8, 2, 2, 3), K(-20, 3, -8, 4), K(-31, 0, -24, 2))},
    {TUBE(K(0, 0, -20, 2.5F), K(-10, 2, -5, 3))},
    {0}};

const OzPart oz_anatomy[] = {
    /* Skin and subcutaneous fat */
    {SHAPES({COLUMN(0, -6, 0, 168, 120, TALL)},
            {COLUMN(60, 50, 0, 84, 68, TALL), PAIRED, .blend = 18}),
     .tissue = &skin, .layers = {{&fat, 2, 0}}},
    /* The muscle wall, in sheets */
    {SHAPES({COLUMN(0, -6, 0, 156, 103, TALL)},
            {COLUMN(64, 42, 0, 72, 59, TALL), PAIRED, .blend = 14}),
     .tissue = &muscle, .layers = {{&fascia, 5, 0}, {&muscle, 6, 0.8F}}, .lumps = 0.5F},
    /* The cavity within */
    {SHAPES({COLUMN(0, -10, 0, 143, 96, TALL)},
            {COLUMN(62, 38, 0, 62, 47, TALL), PAIRED, .blend = 14}),
     .tissue = &visceral_fat, .opens = OZ_ROOM_CAVITY},
    /* Rectus abdominis */
    {SHAPES({COLUMN(38, -104, 0, 33, 6, TALL), .turn = 11, PAIRED}),
     .tissue = &muscle, .clearance = 1},
    /* Erector spinae and multifidus */
    {SHAPES({COLUMN(36, 90, 0, 25, 17, TALL), .turn = -12, PAIRED},
            {BLOB(38, 86, -90, 31, 24, 130), PAIRED, .blend = 4}),
     .tissue = &fascia, .layers = {{&back_muscle, 1.5F, 0}}, .lumps = 0.4F},
    {SHAPES({COLUMN(12, 86, 0, 12, 21, TALL), PAIRED}),
     .tissue = &fascia, .layers = {{&back_muscle, 1.5F, 0}}, .lumps = 0.5F},
    /* Psoas and quadratus lumborum */
    {SHAPES({TUBE(K(22, 47, 15, 3), K(28, 46, -30, 10), K(35, 43, -75, 14), K(43, 39, -130, 19)),
             PAIRED},
            {BLOB(63, 73, -110, 26, 9, 85), .turn = -14, PAIRED}),
     .tissue = &muscle, .clearance = 2},

    /* Intervertebral discs */
    {SHAPES({COLUMN(0, -1, 16, 21.5F, 17, 7)}), .placements = vertebrae, .tissue = &disc},
    /* The spinal canal */
    {SHAPES({COLUMN(0, 64, 0, 13, 11, TALL)}), .tissue = &fascia, .layers = {{&thecal_sac, 3, 0}}},
    /* Vertebrae: the arch with its processes and joints, then the waisted body */
    {SHAPES({TUBE(K(12, 10, 4, 4), K(14, 22, 4, 3.6F), K(10, 33, -1, 3.6F), K(0, 39, -5, 3.6F)),
             .taller = 1, PAIRED},
            {TUBE(K(0, 39, -5, 3.4F), K(0, 52, -10, 2.6F), K(0, 63, -13, 3.6F)), .taller = 1.6F},
            {TUBE(K(15, 26, 4, 4), K(26, 31, 4, 3.2F), K(32, 34, 5, 2.8F)), .taller = 0.4F, PAIRED},
            {BLOB(15, 34, -15, 6, 6, 11), PAIRED, .blend = 2},
            {COLUMN(0, -1, 0, 19.5F, 15.5F, 11), .blend = 3},
            {BLOB(0, -1, 8.5F, 22, 17.5F, 3), .blend = 3},
            {BLOB(0, -1, -8.5F, 22, 17.5F, 3), .blend = 3},
            {COLUMN(0, 23, 0, 10, 10, 16), CUT, .blend = 3}),
     .placements = vertebrae, .tissue = &cortical_bone, .layers = {{&marrow, 1.2F, 0.6F}},
     .clearance = 1},
    /* Ribs, the floating ribs and the sternum's tip */
    {SHAPES({TUBE(K(21, 54, 0, 4.2F), K(34, 73, -1, 3.6F), K(50, 86, -7, 4), K(73, 89, -17, 4),
                  K(101, 79, -35, 4), K(125, 57, -57, 3.8F), K(141, 23, -80, 3.6F),
                  K(147, -12, -99, 3.5F), K(136, -48, -116, 3.4F), K(116, -72, -126, 3.4F)),
             .taller = 0.5F, PAIRED}),
     .placements = ribs, .tissue = &cortical_bone, .layers = {{&marrow, 1.6F, 0}}},
    {SHAPES({TUBE(K(22, 55, 67, 4.5F), K(36, 74, 65, 4), K(52, 86, 58, 4), K(74, 89, 47, 4),
                  K(101, 79, 28, 4), K(125, 57, 4, 3.6F), K(141, 23, -24, 3.2F),
                  K(146, -2, -42, 2.5F)), .taller = 0.6F, PAIRED},
            {TUBE(K(23, 56, 36, 4.2F), K(38, 73, 31, 3.8F), K(56, 85, 20, 3.6F),
                  K(80, 87, 1, 3.4F), K(103, 77, -24, 2.5F)), .taller = 0.5F, PAIRED},
            {BLOB(0, -108, 135, 13, 5, 45)}),
     .tissue = &cortical_bone, .layers = {{&marrow, 1.6F, 0}}},
    /* Costal cartilages */
    {SHAPES({TUBE(K(113, -75, -29, 3.5F), K(97, -85, -8, 4), K(72, -96, 30, 4.5F),
                  K(42, -104, 68, 4.5F), K(13, -107, 102, 4.5F)), .taller = 0.6F, PAIRED},
            {TUBE(K(113, -75, 25, 4), K(96, -85, 24, 4), K(70, -97, 38, 4)), PAIRED},
            {TUBE(K(113, -75, 53, 4), K(88, -89, 50, 4.5F), K(48, -103, 66, 4)), PAIRED},
            {TUBE(K(113, -75, 81, 4), K(80, -93, 78, 4.5F), K(45, -104, 94, 4.5F),
                  K(16, -107, 120, 4.5F)), .taller = 0.4F, PAIRED},
            {TUBE(K(113, -75, 109, 4), K(75, -95, 108, 4.5F), K(18, -107, 140, 4.5F)),
             .taller = 0.4F, PAIRED}),
     .tissue = &cartilage},

    /* Arteries: coeliac, splenic, hepatic, superior mesenteric and renal */
    {SHAPES({TUBE(K(9, 4, 22, 4), K(10, -14, 19, 3.5F), K(12, -24, 20, 3), K(30, -24, 25, 2.6F),
                  K(46, -6, 20, 2.6F), K(62, 12, 25, 2.5F), K(80, 22, 19, 2.4F),
                  K(100, 36, 28, 2))},
            {TUBE(K(11, -22, 20, 2.6F), K(-4, -36, 19, 2.3F), K(-22, -45, 22, 2),
                  K(-34, -42, 30, 1.6F))},
            {TUBE(K(9, 4, 4, 4), K(10, -14, -3, 3.6F), K(10, -27, -22, 3.4F), K(10, -35, -55, 3),
                  K(8, -44, -90, 2.4F), K(0, -48, -125, 2))},
            {TUBE(K(10, 11, -18, 3), K(30, 19, -21, 2.6F), K(50, 28, -28, 2.4F),
                  K(70, 40, -29, 1.8F))},
            {TUBE(K(4, 10, -18, 3), K(-14, 18, -24, 2.5F), K(-40, 23, -32, 2.4F),
                  K(-66, 37, -34, 1.8F))}),
     .tissue = &artery, .clearance = 1},
    {SHAPES({TUBE(K(22, 24, 140, 12.5F), K(17, 17, 95, 12), K(11, 11, 50, 11.5F),
                  K(9, 10, 0, 10.5F), K(8, 11, -55, 9.2F), K(6, 11, -125, 8.5F))}),
     .tissue = &artery, .organ = OZ_ORGAN_AORTA, .clearance = 1.5F},
    /* The crura of the diaphragm */
    {SHAPES({TUBE(K(-25, 42, 35, 1.5F), K(-18, 23, 30, 3), K(-8, 10, 30, 3.8F), K(0, -3, 48, 2.5F)),
             .taller = 8},
            {TUBE(K(24, 44, 32, 1.5F), K(25, 25, 32, 2.6F), K(24, 5, 40, 2.6F), K(12, -4, 48, 2)),
             .taller = 7}),
     .room = OZ_ROOM_CAVITY, .tissue = &muscle, .clearance = 1.5F},
    /* The domes of the diaphragm */
    {SHAPES({COLUMN(0, 0, -TALL, 200, 200, TALL)},
            {BLOB(-58, -18, -20, 112, 116, 124), .blend = 10},
            {BLOB(64, -8, -24, 106, 114, 114), .blend = 10},
            {BLOB(0, -58, 20, 95, 72, 66), .blend = 10}),
     .room = OZ_ROOM_CAVITY, .opens = OZ_ROOM_ABDOMEN},

    /* Renal veins */
    {SHAPES({TUBE(K(70, 38, -38, 2.5F), K(53, 26, -34, 4.5F), K(33, 5, -27, 4.5F),
                  K(10, -6, -24, 3.4F), K(-18, 3, -23, 5)), .taller = 0.3F},
            {TUBE(K(-67, 36, -42, 2.5F), K(-50, 21, -39, 4), K(-28, 8, -32, 5))}),
     .tissue = &vein, .clearance = 1},
    /* The esophagus, and the air in it */
    {SHAPES({TUBE(K(3, 8, 140, 7.5F), K(3, 2, 108, 8), K(7, -8, 84, 8), K(16, -14, 68, 8.5F))}),
     .tissue = &thin_wall, .organ = OZ_ORGAN_ESOPHAGUS, .clearance = 2, .lumps = 0.4F},
    {SHAPES({TUBE(K(3, 8, 140, 2.5F), K(3, 3, 112, 2), K(5, -2, 97, 0.5F))}),
     .room = OZ_ROOM_HOST, .tissue = &gas},

    /* The heart in its fat, then its chambers */
    {SHAPES({BLOB(30, -52, 126, 68, 47, 50), .turn = -35},
            {BLOB(-25, -36, 128, 27, 32, 38), .blend = 12}),
     .room = OZ_ROOM_CAVITY, .rounding = 8, .tissue = &visceral_fat,
     .layers = {{&myocardium, 3, 0}}},
    {SHAPES({BLOB(48, -44, 126, 34, 19, 25), .turn = -42},
            {BLOB(12, -71, 122, 38, 17, 30), .turn = -28},
            {BLOB(-25, -34, 128, 21, 26, 33), .blend = 4}),
     .room = OZ_ROOM_HOST, .tissue = &heart_blood, .lumps = 0.9F},
    {SHAPES({TUBE(K(-19, 11, -125, 10), K(-22, 8, -60, 11), K(-25, 4, -15, 12),
                  K(-28, -1, 30, 11.5F), K(-28, -7, 70, 12), K(-26, -14, 92, 12.5F),
                  K(-25, -21, 104, 12))}),
     .tissue = &vein, .organ = OZ_ORGAN_VENA_CAVA, .clearance = -0.8F},
    /* The lungs, lined by pleura and diaphragm, then their vessels */
    {SHAPES({COLUMN(-84, 8, 0, 82, 125, TALL)}, {COLUMN(96, 18, 0, 76, 112, TALL)}),
     .room = OZ_ROOM_CAVITY, .rounding = 5, .tissue = &thin_wall, .layers = {{&lung, 2.6F, 0}}},
    {SHAPES({TUBE(K(48, 30, 150, 3), K(62, 50, 110, 2.2F), K(74, 70, 70, 1.2F)), .branches = 2,
             PAIRED},
            {TUBE(K(60, 15, 150, 3), K(98, 28, 120, 2.2F), K(122, 30, 88, 1.2F)), .branches = 2,
             PAIRED},
            {TUBE(K(70, -10, 150, 2.5F), K(105, -28, 128, 2), K(122, -40, 100, 1.2F)),
             .branches = 2, PAIRED}),
     .room = OZ_ROOM_HOST, .tissue = &artery},

    /* The superior mesenteric vein, which is not labelled, and the veins that it joins */
    {SHAPES({TUBE(K(-7, -35, -8, 6), K(-7, -38, -35, 5.2F), K(-6, -44, -65, 4),
                  K(-12, -52, -100, 3), K(-24, -50, -125, 2))}),
     .tissue = &portal_blood, .clearance = 1},
    {SHAPES({TUBE(K(106, 32, 22, 3), K(82, 20, 10, 4), K(56, -4, 6, 4.4F), K(28, -27, 4, 4.6F),
                  K(-5, -34, 0, 6))},
            {TUBE(K(-7, -35, -6, 7), K(-13, -32, 6, 7.5F), K(-26, -28, 20, 7.2F),
                  K(-42, -28, 31, 6.5F))}),
     .tissue = &portal_blood, .organ = OZ_ORGAN_PORTAL_VEIN},

    {SHAPES({TUBE(K(-32, 14, 26, 2.8F), K(-36, 24, 24, 2.8F), K(-43, 35, 21, 2.1F)),
             .taller = 4.5F},
            {TUBE(K(-34, 19, 26, 2.4F), K(-31, 35, 22, 1.8F)), .taller = 4.5F}),
     .tissue = &adrenal, .organ = OZ_ORGAN_RIGHT_ADRENAL, .clearance = 3},
    {SHAPES({TUBE(K(35, 4, 14, 3.2F), K(37, 13, 15, 3.6F), K(35, 28, 17, 2.2F)), .taller = 3.5F},
            {TUBE(K(37, 12, 14, 3), K(48, 21, 13, 2.2F)), .taller = 3.5F}),
     .tissue = &adrenal, .organ = OZ_ORGAN_LEFT_ADRENAL, .clearance = 3},

    {.shapes = kidney, .placements = left_kidney, .room = OZ_ROOM_ABDOMEN, .rounding = 3,
     .tissue = &renal_cortex, .organ = OZ_ORGAN_LEFT_KIDNEY, .clearance = 5},
    {.shapes = renal_pyramids, .placements = left_kidney, .room = OZ_ROOM_HOST,
     .tissue = &renal_medulla, .lumps = 0.7F},
    {.shapes = renal_pelvis, .placements = left_kidney, .tissue = &fluid},
    {.shapes = kidney, .placements = right_kidney, .room = OZ_ROOM_ABDOMEN, .rounding = 3,
     .tissue = &renal_cortex, .organ = OZ_ORGAN_RIGHT_KIDNEY, .clearance = 4},
    {.shapes = renal_pyramids, .placements = right_kidney, .room = OZ_ROOM_HOST,
     .tissue = &renal_medulla, .lumps = 0.7F},
    {.shapes = renal_pelvis, .placements = right_kidney, .tissue = &fluid},

    {SHAPES({TUBE(K(-10, -22, -34, 7), K(-26, -26, -25, 13.5F), K(-25, -37, -10, 13),
                  K(-6, -49, 2, 7.5F), K(22, -44, 6, 11), K(50, -27, 7, 11.5F), K(70, -4, 9, 10),
                  K(88, 8, 12, 10), K(104, 14, 16, 6.5F)), .taller = 0.35F}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 2, .tissue = &pancreas,
     .organ = OZ_ORGAN_PANCREAS, .clearance = 2.5F, .lumps = 1.1F},
    {SHAPES({TUBE(K(-44, -42, 20, 5), K(-53, -51, 13, 12.5F), K(-62, -64, 3, 16),
                  K(-68, -72, -6, 14.5F))}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 4, .tissue = &thin_wall, .layers = {{&fluid, 1.5F, 0}},
     .organ = OZ_ORGAN_GALLBLADDER, .clearance = 0.5F},
    {SHAPES({TUBE(K(22, -14, 64, 9), K(42, -8, 58, 15))},
            {TUBE(K(68, 2, 57, 28), K(76, -22, 48, 32), K(74, -52, 28, 29), K(50, -72, 6, 22),
                  K(14, -76, -6, 17), K(-16, -66, -4, 12))},
            {BLOB(62, 8, 60, 34, 31, 26), .blend = 14}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 8, .tissue = &gut_wall, .layers = {{&meal, 3, 1.6F}},
     .organ = OZ_ORGAN_STOMACH, .clearance = 2.5F, .lumps = 0.4F, .gas_level = -66},
    {SHAPES({BLOB(108, 46, 30, 56, 30, 54), .turn = -52},
            {BLOB(92, 48, 54, 48, 28, 28), .turn = -35, .blend = 12},
            {BLOB(84, 18, 16, 24, 20, 30), .turn = -52, CUT, .blend = 14}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 10, .tissue = &spleen, .organ = OZ_ORGAN_SPLEEN,
     .clearance = 3},
    /* The duodenum */
    {SHAPES({TUBE(K(-26, -62, 0, 10), K(-43, -42, -2, 11), K(-50, -24, -20, 11),
                  K(-44, -15, -46, 11), K(-22, -15, -60, 10.5F), K(10, -13, -56, 9.5F),
                  K(33, -14, -44, 9), K(44, -26, -26, 9.5F)), .pinch = 0.1F}),
     SMALL_BOWEL(chyme)},

    /* The liver's right lobe and tip, its medial, lateral and caudate segments, then the porta,
     * the kidney's bed and the fissures of the round and venous ligaments */
    {SHAPES({BLOB(-86, -4, 54, 66, 86, 60)},
            {BLOB(-112, -6, 4, 32, 62, 64), .tilt = 14, .blend = 26},
            {BLOB(-46, -60, 60, 50, 46, 48), .blend = 14},
            {BLOB(14, -66, 60, 68, 36, 36), .tilt = -20, .blend = 14},
            {BLOB(-12, -19, 50, 17, 13, 24), .blend = 8},
            {BLOB(-24, -38, 12, 27, 17, 22), CUT, .blend = 8},
            {BLOB(-58, 38, -26, 32, 32, 38), CUT, .blend = 28},
            {BLOB(-14, -84, 24, 3, 30, 28), .turn = -12, CUT, .blend = 10},
            {BLOB(0, -33, 46, 28, 1.8F, 24), .turn = 18, CUT, .blend = 4}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 9, .tissue = &liver, .organ = OZ_ORGAN_LIVER,
     .clearance = 3},
    /* Hepatic veins and portal branches */
    {SHAPES({TUBE(K(-36, -4, 82, 5), K(-66, 8, 74, 4.2F), K(-96, 18, 48, 3.2F),
                  K(-116, 18, 8, 1.8F)), .branches = 2},
            {TUBE(K(-32, -16, 84, 4.5F), K(-52, -40, 74, 3.8F), K(-72, -58, 50, 2.6F),
                  K(-86, -64, 28, 1.6F)), .branches = 2},
            {TUBE(K(-22, -18, 84, 4), K(0, -46, 76, 3.2F), K(36, -66, 68, 1.8F)), .branches = 2},
            {TUBE(K(-64, -22, 35, 4.5F), K(-86, -32, 48, 3.4F), K(-102, -34, 74, 1.8F)),
             .branches = 2},
            {TUBE(K(-64, -22, 35, 4.5F), K(-80, 4, 34, 3.4F), K(-92, 40, 42, 2)), .branches = 2},
            {TUBE(K(-70, -22, 34, 3.4F), K(-102, -24, 16, 2.6F), K(-122, -12, -18, 1.5F)),
             .branches = 2},
            {TUBE(K(-20, -58, 50, 3.8F), K(2, -76, 48, 2.8F), K(32, -80, 60, 1.6F)),
             .branches = 1}),
     .room = OZ_ROOM_HOST, .tissue = &portal_blood},
    {SHAPES({TUBE(K(-42, -28, 31, 6.5F), K(-54, -25, 34, 5.5F), K(-65, -22, 35, 4.6F))},
            {TUBE(K(-40, -29, 31, 5), K(-30, -42, 44, 4.8F), K(-20, -58, 50, 4.2F))}),
     .tissue = &portal_blood, .organ = OZ_ORGAN_PORTAL_VEIN},

    /* The colon, ascending to descending */
    {SHAPES({TUBE(K(-102, 2, -130, 24), K(-102, -14, -88, 23), K(-86, -44, -52, 21),
                  K(-50, -72, -42, 19), K(-6, -82, -50, 18), K(48, -80, -44, 18),
                  K(94, -62, -20, 17), K(118, -36, 16, 16), K(126, -12, -12, 13),
                  K(122, 12, -58, 12), K(114, 24, -130, 12)), .pinch = 0.28F}),
     .room = OZ_ROOM_ABDOMEN, .rounding = 5, .tissue = &thin_wall, .layers = {{&stool, 2, 0}},
     .clearance = 3, .lumps = 0.9F, .gas_level = -80},
    /* Loops of jejunum, then of ileum */
    {SHAPES({TUBE(K(48, -30, -24, 11), K(70, -38, -14, 12), K(96, -22, -14, 12),
                  K(100, -6, -36, 11.5F), K(74, -6, -42, 11.5F), K(52, -18, -62, 12),
                  K(40, -44, -52, 11.5F), K(62, -54, -46, 11.5F)), .pinch = 0.14F}),
     SMALL_BOWEL(chyme), .gas_level = -60},
    {SHAPES({TUBE(K(62, -54, -46, 12), K(76, -34, -40, 12.5F), K(102, -36, -44, 12),
                  K(108, -16, -66, 12), K(84, -2, -70, 12), K(72, -28, -68, 12),
                  K(90, -52, -68, 12), K(66, -68, -74, 12)), .pinch = 0.14F}),
     SMALL_BOWEL(chyme), .gas_level = -72},
    {SHAPES({TUBE(K(66, -68, -74, 11), K(50, -46, -82, 12), K(54, -14, -90, 11.5F),
                  K(80, 4, -98, 12), K(104, -14, -94, 11.5F), K(82, -32, -94, 12),
                  K(94, -54, -100, 11.5F), K(66, -60, -108, 11), K(44, -30, -114, 11)),
             .pinch = 0.14F}),
     SMALL_BOWEL(chyme), .gas_level = -72},
    {SHAPES({TUBE(K(52, -78, -104, 11), K(30, -66, -88, 11.5F), K(22, -84, -78, 11),
                  K(-8, -76, -82, 11), K(-40, -74, -78, 11), K(-56, -48, -76, 11),
                  K(-40, -30, -88, 10.5F), K(-62, -14, -98, 10.5F), K(-64, -46, -104, 11),
                  K(-38, -70, -106, 11), K(-4, -80, -108, 11), K(18, -58, -114, 11)),
             .pinch = 0.14F}),
     SMALL_BOWEL(oral_contrast), .gas_level = -92},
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
     .room = OZ_ROOM_ABDOMEN, .tissue = &small_vessel},
};
/* clang-format on */

const int oz_anatomy_n_parts = G_N_ELEMENTS(oz_anatomy);

/* The lumbar spine arches forward, and the trunk is widest over the lower ribs. */
OzPosture oz_anatomy_posture(float z) {
  return (OzPosture){.backward = 10 * sinf(z / 85), .width = 0.97F + 0.03F * cosf((z - 35) / 45)};
}
