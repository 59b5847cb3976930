#pragma once
#include <stddef.h>

/// A file that is built into the program. Its path is counted from the package's root.
typedef struct {
    const char *_Nullable path;
    const unsigned char *_Nullable bytes;
    size_t count;
} shake_file;

/// The entry after the last file has no path, and ends the table.
shake_file shake_file_at(long index);
