#pragma once
#include <libexif/exif-data.h>

// The orientation tag, from 1 to 8, of a block that starts with "Exif\0\0"; 0 if it has none.
static inline int shake_exif_orientation(const unsigned char *block, unsigned int count) {
    ExifData *data = exif_data_new_from_data(block, count);
    if (!data) return 0;
    ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    int found = entry && entry->format == EXIF_FORMAT_SHORT && entry->data && entry->size >= 2;
    int orientation = found ? exif_get_short(entry->data, exif_data_get_byte_order(data)) : 0;
    exif_data_unref(data);
    return orientation;
}
