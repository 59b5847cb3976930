#pragma once
#include <png.h>

// These two are macros, or a C array, that Swift can't import.
static const png_uint_32 shake_png_format_rgb = PNG_FORMAT_RGB;
static inline const char *shake_png_message(const png_image *image) { return image->message; }
