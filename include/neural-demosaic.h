/* SPDX-License-Identifier: GPL-3.0-or-later */
/* libneural-demosaic: a Bayer mosaic in, a clean RGB picture out.
 *
 * Wrap the sensor's numbers in an NdMosaic, let nd_analyse () turn it into an NdRecipe, and hand
 * that to nd_render () with an NdEngine. No function exits or prints.
 *
 * Structs that a caller fills end in reserved space, so that later releases can add fields. Start
 * from the struct's init function, or from zeros where it has none.
 *
 * Recipes and patches never change, nor does a mosaic once analysed: any thread may use them. An
 * engine may be shared between threads too, and their renders take turns. Callbacks run on the
 * thread that made the call.
 */

#pragma once

#include <gio/gio.h>

G_BEGIN_DECLS

#if defined(__GNUC__) && !defined(_WIN32)
#define ND_API __attribute__ ((visibility ("default")))
#elif !defined(ND_API)
#define ND_API
#endif

#define ND_MAX_SIDE (1 << 17)
#define ND_MAX_PIXELS ((gint64) 1 << 30)

ND_API const char *nd_version (void);

/* Errors. A cancelled call sets G_IO_ERROR_CANCELLED. */

#define ND_ERROR (nd_error_quark ())
ND_API GQuark nd_error_quark (void);

typedef enum
{
  ND_ERROR_SETTINGS,    /* a setting is out of range, or contradicts another */
  ND_ERROR_INPUT,       /* the picture is damaged or is no Bayer mosaic */
  ND_ERROR_OUTPUT,      /* the result cannot be written */
  ND_ERROR_MODEL,       /* the model is missing or damaged */
  ND_ERROR_UNSUPPORTED, /* the file or model is sound, but this release or engine cannot use it */
  ND_ERROR_DEVICE,      /* the device is missing or has failed */
  ND_ERROR_MEMORY,
} NdError;

/* The sensor */

typedef enum
{
  ND_PATTERN_RGGB, /* bit 0 is red's column in the top left 2×2 pixels, bit 1 its row */
  ND_PATTERN_GRBG,
  ND_PATTERN_GBRG,
  ND_PATTERN_BGGR,
} NdPattern;

#define ND_MAX_PERIOD 12

/* A colour filter: the smallest cell that repeats over the picture from its top left pixel.
 * Colours are 0 for red, 1 for green and 2 for blue; a monochrome sensor is one green pixel. Read
 * it freely, but make it with the functions below. */
typedef struct
{
  int width, height;
  guint8 colours[ND_MAX_PERIOD][ND_MAX_PERIOD]; /* by row and column */
} NdCfa;

/* A kind holds its cell at any crop, flip or turn. */
typedef enum
{
  ND_CFA_BAYER,      /* RG/GB */
  ND_CFA_XTRANS,     /* GGRGGB/GGBGGR/BRGRBG/GGBGGR/GGRGGB/RBGBRG */
  ND_CFA_QUAD_BAYER, /* RRGG/RRGG/GGBB/GGBB */
  ND_CFA_MONO,
  ND_CFA_OTHER, /* nd_analyse () refuses it */
} NdCfaKind;

/* From `width` by `height` colours, row by row. FALSE if a colour or the period is out of range. */
ND_API gboolean nd_cfa_init (NdCfa *cfa, int width, int height, const guint8 *colours);
/* Reads "mono", rows of R, G and B with slashes between them, or a square's letters in one run, as
 * in "RGGB". Case does not matter. */
ND_API gboolean nd_cfa_parse (NdCfa *cfa, const char *text, GError **error);
/* "mono", four letters for a 2×2 cell, or else the rows. Free it with g_free (). */
ND_API char *nd_cfa_format (const NdCfa *cfa);
ND_API NdCfa nd_cfa_from_pattern (NdPattern pattern);
/* The cell that stands beside the kind above. */
ND_API NdCfa nd_cfa_from_kind (NdCfaKind kind);
ND_API NdCfaKind nd_cfa_get_kind (const NdCfa *cfa);
/* For the user to read: "X-Trans". */
ND_API const char *nd_cfa_kind_name (NdCfaKind kind);
ND_API gboolean nd_cfa_equal (const NdCfa *a, const NdCfa *b);
/* At any pixel, left of or above the picture too. */
ND_API int nd_cfa_colour (const NdCfa *cfa, int x, int y);
/* The filter of a crop that starts at this pixel. */
ND_API NdCfa nd_cfa_shift (const NdCfa *cfa, int x, int y);
/* The filter after reversing `width` columns and `height` rows; 0 leaves that axis as it is. */
ND_API NdCfa nd_cfa_flip (const NdCfa *cfa, int width, int height);
/* Rows become columns. With a flip, that is a quarter turn. */
ND_API NdCfa nd_cfa_transpose (const NdCfa *cfa);
ND_API NdCfa nd_cfa_swap_red_and_blue (const NdCfa *cfa);

/* How a picture lies on the networks' grid. Pixel (x, y) is at (x + shift_x, y + shift_y) there,
 * and the grid's filter is the kind's cell shifted by the phase. */
typedef struct
{
  int shift_x, shift_y; /* 0 or 1 */
  int phase_x, phase_y; /* even, and 0 for Bayer */
} NdCfaGrid;

/* Zeros for ND_CFA_OTHER. */
ND_API NdCfaGrid nd_cfa_get_grid (const NdCfa *cfa);

typedef enum
{
  ND_ENCODING_LINEAR,
  ND_ENCODING_SRGB,
} NdEncoding;

typedef enum
{
  ND_FIELD_PATTERN = 1 << 0,
  ND_FIELD_BLACK = 1 << 1,
  ND_FIELD_WHITE = 1 << 2,
  ND_FIELD_ENCODING = 1 << 3,
  ND_FIELD_WB = 1 << 4,
  ND_FIELD_MATRIX = 1 << 5,
  ND_FIELD_NOISE = 1 << 6,
  ND_FIELD_BASELINE = 1 << 7,
} NdField;

typedef enum
{
  ND_NOISE_BY_PLACE = 1 << 0,
  ND_NOISE_BY_BRIGHTNESS = 1 << 1,
} NdNoiseVaries;

/* What is known of a sensor. A field counts only if its NdField bit is set in `known`. */
typedef struct
{
  guint known;
  NdPattern pattern; /* RGGB if the filter is not Bayer's: see nd_sensor_get_cfa () */
  NdEncoding encoding;
  /* In the samples' units, by site. A pixel's site is 2 * (y % 2) + x % 2 under every filter, as
   * offsets come from the readout. Only under Bayer's has a site one colour. */
  double black[4];
  double white;
  double wb[3];     /* as-shot gains for red, green and blue; the network works with these */
  double matrix[9]; /* white-balanced camera RGB to linear sRGB, row by row */
  double shot;      /* variance = shot * x + read, with black 0 and white 1 */
  double read;
  double baseline; /* stops that ND_LOOK_STANDARD adds to the exposure */
  /* The gains for D65 light, or zeros. They count as part of ND_FIELD_MATRIX. */
  double daylight[3];
  /* The ratio of sigmas up to which a file's noise wins over the measured one; 0 is 1.12. */
  double noise_tolerance;
  guint8 cell[40]; /* private: a filter other than Bayer's, or zeros; part of ND_FIELD_PATTERN */
  /* NdNoiseVaries bits, part of ND_FIELD_NOISE. With given noise, those ways in which it departs
   * from the line are measured in each picture. */
  gint32 noise_varies;
  gint32 spare;
  gint64 reserved[6];
} NdSensor;

ND_API NdCfa nd_sensor_get_cfa (const NdSensor *sensor);
/* It marks ND_FIELD_PATTERN as known. */
ND_API void nd_sensor_set_cfa (NdSensor *sensor, const NdCfa *cfa);

/* Copies those of `fields`, a set of NdField bits, that `from` knows. */
ND_API void nd_sensor_copy_fields (NdSensor *to, const NdSensor *from, guint fields);

typedef struct
{
  int x, y, width, height;
} NdRect;

/* The mosaic */

typedef enum
{
  ND_SAMPLE_U16,
  ND_SAMPLE_FLOAT, /* NaN and infinity mark dead pixels */
} NdSampleType;

/* Gains that undo vignetting or a flat field, applied above black. Between and beyond the grid's
 * points they are interpolated and extended. */
typedef struct
{
  int columns, rows;
  double x, y;           /* the pixel at which the first point lies */
  double step_x, step_y; /* pixels between points */
  GBytes *gains;         /* floats [rows][columns][4], by site like NdSensor.black, not by colour */
} NdGainMap;

typedef struct NdMosaic NdMosaic;

/* Takes a reference to `samples`, whose rows lie `stride` bytes apart. `sensor` is what the file
 * records, or NULL. */
ND_API NdMosaic *nd_mosaic_new (GBytes *samples, NdSampleType type, int width, int height,
                                gsize stride, const NdSensor *sensor, GError **error);
ND_API NdMosaic *nd_mosaic_ref (NdMosaic *mosaic);
ND_API void nd_mosaic_unref (NdMosaic *mosaic);
/* Call it before the mosaic is analysed. Takes a reference to the gains. */
ND_API gboolean nd_mosaic_set_gain_map (NdMosaic *mosaic, const NdGainMap *map, GError **error);
/* Pixels that are known to be hot or dead, as x and y in turn, which are copied. The repair of hot
 * pixels takes them on far less evidence. Call it before the mosaic is analysed. */
ND_API void nd_mosaic_set_suspects (NdMosaic *mosaic, const int *places, gsize count);
ND_API const int *nd_mosaic_get_suspects (const NdMosaic *mosaic, gsize *count);
ND_API int nd_mosaic_get_width (const NdMosaic *mosaic);
ND_API int nd_mosaic_get_height (const NdMosaic *mosaic);
ND_API NdSampleType nd_mosaic_get_sample_type (const NdMosaic *mosaic);
ND_API const void *nd_mosaic_get_row (const NdMosaic *mosaic, int y);
ND_API const NdSensor *nd_mosaic_get_sensor (const NdMosaic *mosaic);
/* NULL if there is none. */
ND_API const NdGainMap *nd_mosaic_get_gain_map (const NdMosaic *mosaic);

/* What a file or a database knows of the lens that made a mosaic. */

typedef enum
{
  ND_LENS_FRINGES = 1 << 0,
  ND_LENS_DISTORTION = 1 << 1,
  ND_LENS_VIGNETTING = 1 << 2,
} NdLensField;

#define ND_LENS_KNOTS 97
#define ND_LENS_REACH 1.5
#define ND_LENS_GRID 33

/* Pairs are x and y, in the mosaic's pixels. What a perfect lens would put at centre + radius * p,
 * this one puts at centre + radius * (scale * p + (p·p) * tilt + 2 * (p·tilt) * p). */
typedef struct
{
  guint known;          /* NdLensField bits */
  char source[124];     /* for the user, in UTF-8: "DNG opcodes" */
  NdRect frame;         /* the part that is the picture, which must stay filled */
  gboolean keeps_scale; /* the frame is not widened to all that the mosaic holds */
  float centre[2], radius[2], tilt[2];
  /* For each colour, at lengths of p evenly from 0 to ND_LENS_REACH. */
  float scales[3][ND_LENS_KNOTS];
  /* By row, column and colour. The grid's corners are the mosaic's corner pixels. */
  float gains[ND_LENS_GRID][ND_LENS_GRID][3];
  gint32 reserved[16];
} NdLens;

/* Another mosaic of the same samples, with a copy of `lens`, which may be NULL. NdSettings say
 * what is corrected. */
ND_API NdMosaic *nd_mosaic_with_lens (const NdMosaic *mosaic, const NdLens *lens, GError **error);
/* NULL if there is none. */
ND_API const NdLens *nd_mosaic_get_lens (const NdMosaic *mosaic);

/* Settings */

typedef enum
{
  ND_WB_CAMERA,      /* the sensor's gains */
  ND_WB_AUTO,        /* estimated from the picture */
  ND_WB_CUSTOM,      /* NdDevelop.wb; the network gets them too if the sensor's are not known */
  ND_WB_TEMPERATURE, /* NdDevelop.wb holds kelvin and tint; see nd_wb_from_temperature () */
} NdWbMode;

typedef enum
{
  ND_LOOK_NONE,
  ND_LOOK_STANDARD, /* baseline exposure and a tone curve that rolls off the highlights */
} NdLook;

typedef enum
{
  ND_SPACE_SRGB,
  ND_SPACE_LINEAR_SRGB,
  ND_SPACE_REC2020,
  ND_SPACE_PROPHOTO,
  /* The input's own scale (black 0, white 1) and encoding: no white balance, matrix, exposure,
   * highlight repair or look. */
  ND_SPACE_CAMERA,
  ND_SPACE_CAMERA_LINEAR, /* the same, in linear light whatever the input's encoding */
  ND_SPACE_ADOBE_RGB,
  ND_SPACE_DISPLAY_P3,
} NdSpace;

/* Pixels are red, green and blue, interleaved. Floats are not clipped. */
typedef enum
{
  ND_DEPTH_16,
  ND_DEPTH_8,
  ND_DEPTH_FLOAT,
} NdDepth;

/* How the network's result becomes a picture. */
typedef struct
{
  double strength; /* 0 only demosaics, 100 removes the measured noise, at most 200 */
  double grain;    /* per cent of the removed luminance noise to put back */
  NdWbMode wb_mode;
  double wb[3];
  double exposure; /* stops */
  NdLook look;
  gboolean repair_highlights;
  NdSpace space;
  NdDepth depth;
  double pedestal; /* camera spaces put black here and keep white at 1, to hold noise under black */
  /* At strength 0, gives each colour the light that the sensor counted, for photometry. */
  gboolean keep_flux;
  gboolean dither; /* at 8 bits, by a pixel's place in the picture */
  double sharpen;  /* 100 undoes the softness as far as the noise allows; at most 200 */
  /* The sigma of the lens's blur in pixels, in the mosaic's centre and in its corners. With 0 for
   * the centre, a recipe that sharpens has the measured ones. */
  double softness[2];
  /* From -100 to 100, and 0 changes nothing. They keep the hue. Not in the camera spaces. */
  double highlights, shadows, contrast, saturation;
  /* The standard look keeps the hue, compresses colours into the gamut, and fades those to white
   * that are too bright. Without it, the look bends and clips each channel alone. */
  gboolean roll_off;
  gint64 reserved[7];
} NdDevelop;

typedef enum
{
  ND_FRINGES_NO,
  ND_FRINGES_AUTO,  /* measured; with too few edges, the mosaic's NdLens has them or nothing does */
  ND_FRINGES_GIVEN, /* NdFringes.corner and .shape */
} NdFringeMode;

#define ND_MAX_FRINGE 10

/* Where the lens puts red, and then blue. Let p run from the mosaic's centre to a pixel, with
 * length 1 in a corner. The colour lies away from green by
 *   (corner + bend * (p·p - 1)) * p + offset + (p·p) * tilt + 2 * (p·tilt) * p. */
typedef struct
{
  double corner[2]; /* pixels */
  struct
  {
    float bend;
    float offset[2], tilt[2]; /* x and y; a decentred lens has them */
  } shape[2];
} NdFringes;

typedef struct
{
  NdSensor sensor; /* what the user gives; it overrides the file and the analysis */
  NdDevelop develop;
  gboolean repair_hot_pixels;
  int threads; /* for the analysis; 0 uses every processor that the process may */
  /* In a recipe's settings, these say what is done: the fringes are given or off, and a correction
   * that the mosaic's NdLens lacks is off. */
  NdFringeMode fringe_mode;
  gboolean distortion, vignetting;
  NdFringes fringes;
  const char *lens;      /* interned, or NULL: the name that a front end looks up in Lensfun */
  const char *lens_data; /* in a recipe's, NdLens.source if any of that is used; else NULL */
  /* Stripes, unequal greens and focus pixels, where the picture has them. */
  gboolean repair_patterns;
  gint32 spare;
  gint64 reserved[4];
} NdSettings;

ND_API void nd_settings_init (NdSettings *settings);
/* Checks the ranges that do not depend on a mosaic. nd_analyse () does so too. */
ND_API gboolean nd_settings_check (const NdSettings *settings, GError **error);
ND_API gsize nd_pixel_size (NdDepth depth);

/* The table of settings. A setting has the name of the command's flag, and is written as the flag
 * is, in every locale. */

typedef enum
{
  ND_SETTING_NUMBERS, /* `count` of them, or one of the words */
  ND_SETTING_INTEGER,
  ND_SETTING_CHOICE, /* one of the words; its index is the enum's value */
  ND_SETTING_SWITCH, /* no or yes */
  ND_SETTING_TEXT,   /* the words, if any, are only the usual values */
} NdSettingType;

/* What a change invalidates, besides the finished pixels. */
typedef enum
{
  ND_REDO_DENOISING = 1 << 0, /* a patch's denoising pass */
  ND_REDO_NETWORK = 1 << 1,   /* all of a patch */
  ND_REDO_ANALYSIS = 1 << 2,  /* the recipe: nd_recipe_adjust () is not enough */
} NdRedo;

/* What a picture is made from and for. Some defaults depend on it. */
typedef enum
{
  ND_FOR_PHOTOGRAPH = 1 << 0, /* a camera's raw, developed to a picture outside the camera spaces */
  ND_FOR_DISPLAY = 1 << 1,    /* a photograph in a space that has a curve */
  ND_FOR_NEGATIVE = 1 << 2,   /* a camera's raw, as a DNG for a raw developer */
  ND_FOR_ASTRONOMY = 1 << 3,  /* from or to FITS, to be stacked and measured */
  ND_FOR_JPEG = 1 << 4,       /* these three are the result's format */
  ND_FOR_DNG = 1 << 5,
  ND_FOR_FITS = 1 << 6,
  ND_FOR_PHOTOMETRY = 1 << 7, /* astronomy, as floats in a camera space */
  ND_FOR_PICTURE = 1 << 8,    /* anything but astronomy */
} NdPurpose;

/* The library owns these, and later releases may add fields at the end. Label, help and the words'
 * labels are in English, for dgettext () with the domain "neural-demosaic". */
typedef struct
{
  const char *name;
  NdSettingType type;
  int count;
  double low, high;               /* of each number; both 0 if there is no such range */
  const char *const *words;       /* NULL-terminated, or NULL */
  const char *const *word_labels; /* NULL if the words serve */
  const char *syntax;             /* "auto|SHOT,READ"; NULL if the words or the range say it all */
  const char *label, *help;
  /* What nd_settings_init () gives. A sensor's field starts unknown, and this is a neutral value.
   */
  const char *initial;
  /* The first that has one of a job's NdPurpose bits takes the place of `initial`. */
  struct
  {
    guint purposes;
    const char *text;
  } defaults[3];
  guint redo;          /* NdRedo bits */
  NdField field;       /* the bit that says whether it is known, or 0 if it is not the sensor's */
  gboolean internal;   /* stored and compared, but not for users to set */
  const char *keys[2]; /* in JSON, if not the name; two keys take one number each */
} NdSettingInfo;

/* NULL past the last, and for an unknown name. */
ND_API const NdSettingInfo *nd_setting_at (guint index);
ND_API const NdSettingInfo *nd_setting_find (const char *name);
/* The text of its default for a job with these NdPurpose bits. */
ND_API const char *nd_setting_get_default (const NdSettingInfo *setting, guint purposes);

/* For a sensor's field, "auto" or an empty text makes it unknown. The error is ND_ERROR_SETTINGS,
 * starts with the name, and leaves the settings as they were. Ranges are left to
 * nd_settings_check (). */
ND_API gboolean nd_settings_parse (NdSettings *settings, const char *name, const char *text,
                                   GError **error);
/* The text that nd_settings_parse () takes for that setting's value. Free it with g_free (). */
ND_API char *nd_settings_format (const NdSettings *settings, const char *name);
/* All settings as "name=text name=text ...", in ASCII. */
ND_API char *nd_settings_to_string (const NdSettings *settings);
/* Sets those that such a line names. Names that it does not know are skipped. */
ND_API gboolean nd_settings_from_string (NdSettings *settings, const char *line, GError **error);
/* The NdRedo bits of going from one to the other. `recorded` is the mosaic's NdSensor.known. */
ND_API guint nd_settings_compare (const NdSettings *a, const NdSettings *b, guint recorded);

/* An output space, for building its ICC profile. Light is ((v + offset) / (1 + offset)) ^ gamma
 * for a value v from `knee` up, and v / slope below. */
typedef struct
{
  const char *name;
  double red[2], green[2], blue[2], white[2]; /* CIE xy */
  double gamma, offset, slope, knee;
} NdColourimetry;

/* NULL for the camera spaces. */
ND_API const NdColourimetry *nd_space_describe (NdSpace space);

/* Analysis */

typedef enum
{
  ND_ORIGIN_GIVEN,   /* by the settings */
  ND_ORIGIN_READ,    /* from the file */
  ND_ORIGIN_GUESSED, /* measured from the picture, or assumed */
} NdOrigin;

typedef struct NdRecipe NdRecipe;

/* Looks at the whole mosaic and turns all that is unknown into numbers. The recipe keeps a
 * reference to the mosaic. */
ND_API NdRecipe *nd_analyse (NdMosaic *mosaic, const NdSettings *settings, GError **error);
/* The same analysis, developed another way. It costs next to nothing. */
ND_API NdRecipe *nd_recipe_adjust (const NdRecipe *recipe, const NdDevelop *develop,
                                   GError **error);
ND_API NdRecipe *nd_recipe_ref (NdRecipe *recipe);
ND_API void nd_recipe_unref (NdRecipe *recipe);
/* With vignetting corrected, it is another of the same samples, whose gain map does that. */
ND_API NdMosaic *nd_recipe_get_mosaic (const NdRecipe *recipe);
/* Every field is known and the white balance is ND_WB_CUSTOM, so analysing another mosaic with
 * these settings guesses nothing. */
ND_API const NdSettings *nd_recipe_get_settings (const NdRecipe *recipe);
ND_API NdOrigin nd_recipe_get_origin (const NdRecipe *recipe, NdField field);
/* Lines that the user should see, such as a guess that may be wrong. NULL-terminated. */
ND_API const char *const *nd_recipe_get_notes (const NdRecipe *recipe);
/* The place of a hot, dead or non-finite sample that rendering replaces. They are counted from 0,
 * row by row; past the last, it returns FALSE. */
ND_API gboolean nd_recipe_get_defect (const NdRecipe *recipe, guint index, int *x, int *y);

/* Which part of the mosaic is the picture, and at what size: larger where pixels are not square. */
typedef struct
{
  NdRect crop;
  int width, height;
  gint64 reserved[4];
} NdFraming;

/* The same recipe with another picture. A new recipe's is the whole mosaic. Areas to render are
 * parts of the picture; every other place is the mosaic's. */
ND_API NdRecipe *nd_recipe_frame (const NdRecipe *recipe, const NdFraming *framing, GError **error);
ND_API const NdFraming *nd_recipe_get_framing (const NdRecipe *recipe);

/* White balance. The gains that these functions write have green at 1 and suit NdDevelop.wb. */

#define ND_MIN_KELVIN 2000.0
#define ND_MAX_KELVIN 15000.0
#define ND_MAX_TINT 150.0

/* The gains that make a light white. Tint is its distance from a black body's colour, in CIE 1960
 * units times 3000; more tint stands for a greener light and gives a more magenta picture. D65 is
 * about 6500 K with tint 10. `sensor` is a recipe's. Without its daylight gains, the as-shot gains
 * count as D65, and temperatures are only relative. */
ND_API void nd_wb_from_temperature (const NdSensor *sensor, double kelvin, double tint,
                                    double wb[3]);
/* The inverse, held to the ranges above. */
ND_API void nd_wb_to_temperature (const NdSensor *sensor, const double wb[3], double *kelvin,
                                  double *tint);
/* The gains that make an area of the mosaic grey. A smaller area than 4×4 pixels is widened. Fails
 * where the area is outside the picture, clipped or black. With distortion corrected, the area
 * is where it is seen. */
ND_API gboolean nd_wb_from_area (const NdRecipe *recipe, const NdRect *area, double wb[3],
                                 GError **error);

/* Engines */

typedef struct
{
  const char *device; /* "auto" or NULL, or one of nd_list_engines (); "cuda:1" picks a card */
  const char *model;  /* "auto" or NULL, a built-in name, a file, or a folder of .cnn files */
  int tile;           /* a tile's side in pixels; 0 lets the engine choose */
  int threads;        /* 0 uses every processor that the process may */
  gint64 reserved[8];
} NdEngineOptions;

typedef struct NdEngine NdEngine;

/* With "auto", a GPU that is missing or fails later leads to the next engine. A device asked for
 * by name fails with the cause. */
ND_API NdEngine *nd_engine_new (const NdEngineOptions *options, GError **error);
ND_API void nd_engine_free (NdEngine *engine);
/* The strings that these three return live as long as the process. */
ND_API const char *nd_engine_get_device (NdEngine *engine);      /* "cuda:0" */
ND_API const char *nd_engine_get_device_name (NdEngine *engine); /* "NVIDIA GeForce RTX 4060" */
/* One line that says why "auto" is not on its first choice, or NULL. */
ND_API const char *nd_engine_get_fallback_reason (NdEngine *engine);
/* The name of the model that renders this recipe. The engine owns it. */
ND_API const char *nd_engine_get_model (NdEngine *engine, const NdRecipe *recipe);
/* FALSE if the recipe's model cannot be told of colour fringes, and leaves them. */
ND_API gboolean nd_engine_corrects_fringes (NdEngine *engine, const NdRecipe *recipe);
/* A part cut from a mosaic renders as it does in the whole, this many pixels in from the cuts, if
 * it starts at a multiple of ND_GRID and has the same resolved settings, with the lens's
 * corrections and dithering off and one softness for centre and corners. */
ND_API int nd_engine_get_margin (NdEngine *engine);
#define ND_GRID 128

typedef struct
{
  char *device;  /* for NdEngineOptions */
  char *name;    /* NULL if it cannot be used */
  char *problem; /* why not, or NULL */
} NdDeviceInfo;

/* The engines' names, in the order that "auto" tries them. NULL-terminated. */
ND_API const char *const *nd_list_engines (void);
/* An array of NdDeviceInfo *, in the order that "auto" tries them. Free it with
 * g_ptr_array_unref (). */
ND_API GPtrArray *nd_list_devices (void);
/* The names of the built-in models, NULL-terminated. */
ND_API const char *const *nd_list_models (void);
/* The paths of the models in neural-demosaic/models of the user's data folder, sorted. Free them
 * with g_strfreev (). */
ND_API char **nd_list_user_models (void);
/* The file of a built-in model, or NULL if there is none of that name. "auto" is a GPU's default.
 */
ND_API GBytes *nd_get_built_in_model (const char *name);
/* For `neural-demosaic adapt`: the table of functions that trains on a device, and the card's
 * number. The table is private, and changes from release to release. */
ND_API const struct NdTrainer *nd_get_trainer (const char *device, int *card, GError **error);

/* Rendering. `area` is NULL for the whole picture; any part equals that part of the whole. */

typedef struct
{
  void (*progress) (double fraction, gpointer data); /* may be NULL */
  gpointer data;
  GCancellable *cancellable; /* may be NULL */
} NdMonitor;

/* Receives `rows` of the picture, from top to bottom. The pixels are only lent. */
typedef gboolean (*NdSink) (const NdRect *rows, const void *pixels, gsize stride, gpointer data,
                            GError **error);

/* Renders into the caller's memory. `monitor` may be NULL. */
ND_API gboolean nd_render (NdEngine *engine, const NdRecipe *recipe, const NdRect *area,
                           void *pixels, gsize stride, const NdMonitor *monitor, GError **error);
/* Renders band by band, so that nobody holds the whole result. Work goes on while the sink runs. */
ND_API gboolean nd_render_rows (NdEngine *engine, const NdRecipe *recipe, const NdRect *area,
                                NdSink sink, gpointer sink_data, const NdMonitor *monitor,
                                GError **error);
/* Renders without the network, for comparisons and thumbnails: bilinear if `reduction` is 1, else
 * the means of squares of that (even) side. The result has width / reduction by
 * height / reduction pixels, rounded up. */
ND_API gboolean nd_render_plain (const NdRecipe *recipe, const NdRect *area, int reduction,
                                 void *pixels, gsize stride, GError **error);

/* A patch keeps the network's result for an area, so that a preview can follow white balance,
 * exposure, grain and strength up to 100 without running the network again. */
typedef struct NdPatch NdPatch;

/* Computes what this recipe needs: at most strengths, one pass of the two. */
ND_API NdPatch *nd_patch_new (NdEngine *engine, const NdRecipe *recipe, const NdRect *area,
                              const NdMonitor *monitor, GError **error);
/* A patch like this one that has both passes. */
ND_API NdPatch *nd_patch_complete (const NdPatch *patch, NdEngine *engine, const NdMonitor *monitor,
                                   GError **error);
/* Writes the pixels that nd_render () would, or returns FALSE if the recipe needs a new patch. */
ND_API gboolean nd_patch_develop (const NdPatch *patch, const NdRecipe *recipe, void *pixels,
                                  gsize stride);
ND_API void nd_patch_free (NdPatch *patch);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdMosaic, nd_mosaic_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdRecipe, nd_recipe_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdEngine, nd_engine_free)
G_DEFINE_AUTOPTR_CLEANUP_FUNC (NdPatch, nd_patch_free)

G_END_DECLS
