#pragma once
#include <sqlite3.h>

// SQLITE_TRANSIENT is a cast that Swift can't import.
static inline int shake_bind_text(sqlite3_stmt *statement, int index, const void *bytes, int count) {
    return sqlite3_bind_text(statement, index, count ? (const char *)bytes : "", count, SQLITE_TRANSIENT);
}

static inline int shake_bind_blob(sqlite3_stmt *statement, int index, const void *bytes, int count) {
    return sqlite3_bind_blob(statement, index, count ? bytes : "", count, SQLITE_TRANSIENT);
}

// Closing normally folds the log into the file, which must not happen to a store that is being refused.
static inline void shake_close_without_checkpoint(sqlite3 *database) {
    sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, (int *)0);
}
