#pragma once
#include <time.h>
#include <utf8proc.h>

// Unicode's NFKC_Casefold, left decomposed so that accents stand apart from their letters.
static const utf8proc_option_t shake_folding = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_CASEFOLD | UTF8PROC_IGNORE;
static const utf8proc_option_t shake_nfkc = UTF8PROC_COMPOSE | UTF8PROC_COMPAT;
static const utf8proc_option_t shake_nfc = UTF8PROC_COMPOSE;

// <time.h> hides this unless a feature macro is set, which a Swift module can't do.
char *strptime(const char *text, const char *format, struct tm *parts);
