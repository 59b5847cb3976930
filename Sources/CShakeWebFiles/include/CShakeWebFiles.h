#pragma once
#include <stddef.h>

typedef struct {
    const char *_Nonnull name;
    const char *_Nonnull media_type;
    const unsigned char *_Nonnull bytes;
    size_t count;
} shake_web_file;

/// The file of the page that has this name, or NULL. The page itself has the empty name.
const shake_web_file *_Nullable shake_web_file_named(const char *_Nonnull name);
