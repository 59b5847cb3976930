#pragma once
#include <stddef.h>

// The files from Samples/ that `shakematch demo` needs, built into the program.
typedef struct {
    const unsigned char *bytes;
    size_t count;
} shake_sample;

extern const shake_sample shake_sample_aiko_profile, shake_sample_aiko_shake;
extern const shake_sample shake_sample_ben_profile, shake_sample_ben_shake;
