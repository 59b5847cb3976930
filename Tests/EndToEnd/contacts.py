"""Fills a store directly, for tests that need more contacts, or older ones, than exchanges could give them."""

import base64
import contextlib
import json
import sqlite3

HOSTILE = {
    "userName": "=cmd|' /C calc'!A0 \x1b[2J\x9b31m\u202e<img src=x onerror=alert(1)> 愛子 👩‍👩‍👧",
    "userID": "../../etc/passwd",
    "userImage": base64.b64encode(b"<svg onload=alert(1)>").decode(),
    "emails": ["a@example.org\r\nEND:VCARD\r\nBEGIN:VCARD\r\nFN:Forged"],
    "phones": ["+1 202 555 0100"],
    "links": ["javascript:alert(1)"],
    "organisation": '@SUM(A1);"b",c\\',
    "note": "$(touch pwned)\n\x1b]0;title\x07</script>",
}


def add_contacts(device, profiles, start=1_769_851_800, step=86_400):
    """The first is met on 31 January 2026 at 09:30 UTC, and each of the others `step` seconds later."""
    with contextlib.closing(sqlite3.connect(device.folder / "contacts.sqlite")) as store, store:
        for index, profile in enumerate(profiles):
            time, name = start + index * step, (profile.get("userName") or "").lower()
            text = json.dumps(profile | {"userImage": None}, ensure_ascii=False)
            values = (f"{index + 1:064x}", profile.get("userID") or "", time, time, name, text.lower(), text)
            row = store.execute("INSERT INTO contacts VALUES (NULL, ?, ?, ?, ?, 1, ?, ?, ?)", values).lastrowid
            meeting = (values[0], row, time)
            store.execute("INSERT INTO meetings (device, exchange, contact, at) VALUES (?, 'test', ?, ?)", meeting)
            if profile.get("userImage"):
                store.execute("INSERT INTO pictures VALUES (?, ?)", (row, base64.b64decode(profile["userImage"])))
