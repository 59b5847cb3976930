#include "CShakeWebFiles.h"

#include <string.h>

#pragma clang diagnostic ignored "-Wc23-extensions"

static const unsigned char index_html[] = {
#embed "Page/index.html"
};
static const unsigned char icon_svg[] = {
#embed "Page/icon.svg"
};
static const unsigned char page_css[] = {
#embed "Page/page.css"
};
static const unsigned char cards_css[] = {
#embed "Page/cards.css"
};
static const unsigned char page_js[] = {
#embed "Page/page.js"
};
static const unsigned char device_js[] = {
#embed "Page/device.js"
};
static const unsigned char plot_js[] = {
#embed "Page/plot.js"
};
static const unsigned char cards_js[] = {
#embed "Page/cards.js"
};
static const unsigned char editor_js[] = {
#embed "Page/editor.js"
};
static const unsigned char common_js[] = {
#embed "Page/common.js"
};

#define FILE_ROW(name, type, bytes) {name, type "; charset=utf-8", bytes, sizeof bytes}

static const shake_web_file files[] = {
    FILE_ROW("", "text/html", index_html),
    FILE_ROW("icon.svg", "image/svg+xml", icon_svg),
    FILE_ROW("page.css", "text/css", page_css),
    FILE_ROW("cards.css", "text/css", cards_css),
    FILE_ROW("page.js", "text/javascript", page_js),
    FILE_ROW("device.js", "text/javascript", device_js),
    FILE_ROW("plot.js", "text/javascript", plot_js),
    FILE_ROW("cards.js", "text/javascript", cards_js),
    FILE_ROW("editor.js", "text/javascript", editor_js),
    FILE_ROW("common.js", "text/javascript", common_js),
};

const shake_web_file *shake_web_file_named(const char *name) {
    for (size_t index = 0; index < sizeof files / sizeof *files; index++) {
        if (strcmp(files[index].name, name) == 0) return &files[index];
    }
    return NULL;
}
