// The files that are built into the program. The assembler takes them in far faster than SwiftPM's embedInCode.
#include "CShakeFiles.h"

#define IN_TABLE(directives) __asm__(".pushsection .data.rel.ro, \"aw\"\n" directives "\n.popsection");
#define EMBED(path) \
    __asm__(".pushsection .rodata\n1: .asciz \"" path "\"\n2: .incbin \"" path "\"\n3: .popsection"); \
    IN_TABLE(".dc.a 1b, 2b, 3b - 2b")

IN_TABLE(".balign 8\nshake_files:")

// __has_include is what makes the build notice that a file has changed.
#if __has_include("Samples/Profiles/aiko.json")
EMBED("Samples/Profiles/aiko.json")
#endif
#if __has_include("Samples/Profiles/ben.json")
EMBED("Samples/Profiles/ben.json")
#endif
#if __has_include("Samples/Profiles/chloe.json")
EMBED("Samples/Profiles/chloe.json")
#endif
#if __has_include("Samples/Profiles/dev.json")
EMBED("Samples/Profiles/dev.json")
#endif
#if __has_include("Samples/Recordings/together-a.csv")
EMBED("Samples/Recordings/together-a.csv")
#endif
#if __has_include("Samples/Recordings/together-b.csv")
EMBED("Samples/Recordings/together-b.csv")
#endif
#if __has_include("Samples/Recordings/together-c.csv")
EMBED("Samples/Recordings/together-c.csv")
#endif
#if __has_include("Samples/Recordings/together-d.csv")
EMBED("Samples/Recordings/together-d.csv")
#endif
#if __has_include("Samples/Recordings/shake-aiko.csv")
EMBED("Samples/Recordings/shake-aiko.csv")
#endif
#if __has_include("Samples/Recordings/shake-ben.csv")
EMBED("Samples/Recordings/shake-ben.csv")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/ask.js")
EMBED("Sources/Apps/Web/Pages/Common/ask.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/common.css")
EMBED("Sources/Apps/Web/Pages/Common/common.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/dark.css")
EMBED("Sources/Apps/Web/Pages/Common/dark.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/dom.js")
EMBED("Sources/Apps/Web/Pages/Common/dom.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/entry.js")
EMBED("Sources/Apps/Web/Pages/Common/entry.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/icon.svg")
EMBED("Sources/Apps/Web/Pages/Common/icon.svg")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/keypad.js")
EMBED("Sources/Apps/Web/Pages/Common/keypad.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/language.js")
EMBED("Sources/Apps/Web/Pages/Common/language.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/question.css")
EMBED("Sources/Apps/Web/Pages/Common/question.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/question.js")
EMBED("Sources/Apps/Web/Pages/Common/question.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/settings.js")
EMBED("Sources/Apps/Web/Pages/Common/settings.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Common/status.js")
EMBED("Sources/Apps/Web/Pages/Common/status.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/basic.html")
EMBED("Sources/Apps/Web/Pages/Guest/basic.html")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/basic.js")
EMBED("Sources/Apps/Web/Pages/Guest/basic.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/boxes.js")
EMBED("Sources/Apps/Web/Pages/Guest/boxes.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/card.js")
EMBED("Sources/Apps/Web/Pages/Guest/card.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/cues.js")
EMBED("Sources/Apps/Web/Pages/Guest/cues.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/draft.js")
EMBED("Sources/Apps/Web/Pages/Guest/draft.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/fields.js")
EMBED("Sources/Apps/Web/Pages/Guest/fields.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/files.js")
EMBED("Sources/Apps/Web/Pages/Guest/files.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/form.css")
EMBED("Sources/Apps/Web/Pages/Guest/form.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/form.js")
EMBED("Sources/Apps/Web/Pages/Guest/form.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/guest.css")
EMBED("Sources/Apps/Web/Pages/Guest/guest.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/host.js")
EMBED("Sources/Apps/Web/Pages/Guest/host.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/index.html")
EMBED("Sources/Apps/Web/Pages/Guest/index.html")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/leaving.js")
EMBED("Sources/Apps/Web/Pages/Guest/leaving.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/motion.js")
EMBED("Sources/Apps/Web/Pages/Guest/motion.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/name.js")
EMBED("Sources/Apps/Web/Pages/Guest/name.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/old.js")
EMBED("Sources/Apps/Web/Pages/Guest/old.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/people.js")
EMBED("Sources/Apps/Web/Pages/Guest/people.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/phone.js")
EMBED("Sources/Apps/Web/Pages/Guest/phone.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/photo.js")
EMBED("Sources/Apps/Web/Pages/Guest/photo.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/portrait.js")
EMBED("Sources/Apps/Web/Pages/Guest/portrait.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/saving.js")
EMBED("Sources/Apps/Web/Pages/Guest/saving.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/search.js")
EMBED("Sources/Apps/Web/Pages/Guest/search.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/shake.css")
EMBED("Sources/Apps/Web/Pages/Guest/shake.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/shake.html")
EMBED("Sources/Apps/Web/Pages/Guest/shake.html")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/shake.js")
EMBED("Sources/Apps/Web/Pages/Guest/shake.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/storage.js")
EMBED("Sources/Apps/Web/Pages/Guest/storage.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Guest/visit.js")
EMBED("Sources/Apps/Web/Pages/Guest/visit.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/ar.json")
EMBED("Sources/Apps/Web/Pages/Languages/ar.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/de.json")
EMBED("Sources/Apps/Web/Pages/Languages/de.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/en.json")
EMBED("Sources/Apps/Web/Pages/Languages/en.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/es.json")
EMBED("Sources/Apps/Web/Pages/Languages/es.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/fr.json")
EMBED("Sources/Apps/Web/Pages/Languages/fr.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/ja.json")
EMBED("Sources/Apps/Web/Pages/Languages/ja.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/ko.json")
EMBED("Sources/Apps/Web/Pages/Languages/ko.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/pt.json")
EMBED("Sources/Apps/Web/Pages/Languages/pt.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Languages/zh.json")
EMBED("Sources/Apps/Web/Pages/Languages/zh.json")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/cards.css")
EMBED("Sources/Apps/Web/Pages/Owner/cards.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/cards.js")
EMBED("Sources/Apps/Web/Pages/Owner/cards.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/codes.css")
EMBED("Sources/Apps/Web/Pages/Owner/codes.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/device.js")
EMBED("Sources/Apps/Web/Pages/Owner/device.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/editor.js")
EMBED("Sources/Apps/Web/Pages/Owner/editor.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/fields.js")
EMBED("Sources/Apps/Web/Pages/Owner/fields.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/gift.js")
EMBED("Sources/Apps/Web/Pages/Owner/gift.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/index.html")
EMBED("Sources/Apps/Web/Pages/Owner/index.html")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/own-code.js")
EMBED("Sources/Apps/Web/Pages/Owner/own-code.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/page.css")
EMBED("Sources/Apps/Web/Pages/Owner/page.css")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/page.js")
EMBED("Sources/Apps/Web/Pages/Owner/page.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/plot.js")
EMBED("Sources/Apps/Web/Pages/Owner/plot.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/poster.js")
EMBED("Sources/Apps/Web/Pages/Owner/poster.js")
#endif
#if __has_include("Sources/Apps/Web/Pages/Owner/sheet.css")
EMBED("Sources/Apps/Web/Pages/Owner/sheet.css")
#endif

IN_TABLE(".dc.a 0, 0, 0")

extern const shake_file shake_files[] __attribute__((visibility("hidden")));

shake_file shake_file_at(long index) { return shake_files[index]; }
