/* The phantom's body, as a list of parts. Each is pressed into the room that those before it left,
 * so that organs mould to their neighbours as real ones do. */
#pragma once

#include "engine/phantom/oz-phantom-shape.h"

/* As the abdomen-ct model numbers them. */
typedef enum {
  OZ_ORGAN_NONE,
  OZ_ORGAN_SPLEEN,
  OZ_ORGAN_RIGHT_KIDNEY,
  OZ_ORGAN_LEFT_KIDNEY,
  OZ_ORGAN_GALLBLADDER,
  OZ_ORGAN_ESOPHAGUS,
  OZ_ORGAN_LIVER,
  OZ_ORGAN_STOMACH,
  OZ_ORGAN_AORTA,
  OZ_ORGAN_VENA_CAVA,
  OZ_ORGAN_PORTAL_VEIN,
  OZ_ORGAN_PANCREAS,
  OZ_ORGAN_RIGHT_ADRENAL,
  OZ_ORGAN_LEFT_ADRENAL,
} OzOrgan;

typedef enum {
  OZ_ROOM_ANYWHERE,
  OZ_ROOM_CAVITY,  /* inside the body wall; the chest, once the abdomen has been taken out */
  OZ_ROOM_ABDOMEN, /* below the diaphragm */
  OZ_ROOM_HOST,    /* inside the last part that was not itself in a host */
  OZ_N_ROOMS,
} OzRoom;

typedef enum {
  OZ_TEXTURE_GRAIN, /* a few millimetres each way */
  OZ_TEXTURE_FIBRE, /* as fine, but drawn out from head to foot */
  OZ_TEXTURE_CLOUD, /* about a centimetre */
  OZ_N_TEXTURES,
} OzTexture;

/* In Hounsfield units. */
typedef struct {
  float value;
  OzTexture texture;
  float mottle;          /* standard deviation of the texture */
  float speck, rareness; /* added where the texture is over `rareness` standard deviations */
} OzTissue;

typedef struct {
  const OzTissue *tissue;
  float depth;      /* below the part's surface, where it starts */
  float unevenness; /* how much deeper than that it typically starts */
} OzStratum;

#define OZ_MAX_LAYERS 2

typedef struct {
  const OzPhantomShape *shapes;
  const OzPlacement *placements;   /* or NULL */
  const OzTissue *tissue;          /* at its surface, or NULL if it only marks out a room */
  OzStratum layers[OZ_MAX_LAYERS]; /* beneath that, from the outside in */
  OzOrgan organ;                   /* a part in a host belongs to the host's instead */
  OzRoom room;
  OzRoom opens;    /* the room that its inside becomes, if any */
  float rounding;  /* of the edges where it meets the limits of its room */
  float clearance; /* that later parts leave around it */
  float lumps;     /* standard deviation of the bumps on its surface */
  float gas_level; /* if not 0, its layers are gas in front of this y */
} OzPart;

extern const OzPart oz_anatomy[];
extern const int oz_anatomy_n_parts;

/* The parts describe a straight trunk, which is then bent and narrowed along its height. */
typedef struct {
  float backward; /* mm */
  float width;    /* factor */
} OzPosture;

OzPosture oz_anatomy_posture(float z);
