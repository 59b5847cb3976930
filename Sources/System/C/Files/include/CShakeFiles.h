#pragma once
#include <stddef.h>

/// A file that is built into the program. Its path is counted from the package's root.
typedef struct {
    const char *_Nullable path;
    const unsigned char *_Nullable bytes;
    size_t count;
} shake_file;

/// The built-in file with this path, or NULL.
const shake_file *_Nullable shake_file_at(const char *_Nonnull path);
