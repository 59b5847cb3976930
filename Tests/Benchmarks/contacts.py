#!/usr/bin/python3
"""Look-ups and exports among 100,000 made-up contacts, beside Python reading the same rows and writing them as JSON."""

import contextlib
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

from bench import isolate, report

COUNT = 100_000
FILL = f"""
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {COUNT}),
    cards AS (SELECT n, json_object(
        'userName', 'Zoë Person ' || n, 'userID', 'p' || n, 'emails', json_array('p' || n || '@example.org'),
        'phones', json_array('+1 202 555 ' || n), 'organisation', 'Company ' || (n % 500), 'title', 'Engineer'
    ) AS card FROM numbers)
    INSERT INTO contacts
    SELECT n, printf('%064x', n), 'p' || n, 1.7e9 + n, 1.7e9 + n, 1, 'zoe person ' || n, lower(card), card
    FROM cards;
    INSERT INTO pictures SELECT id, CAST(x'ffd8ff' || randomblob(20000) AS BLOB) FROM contacts WHERE id % 10 = 0;
"""


def measure(*command: object) -> tuple[float, float]:
    """The best of three runs: seconds of processor time, and the peak memory in MB."""
    runs = []
    for _ in range(3):
        child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        assert status == 0, command
        runs.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(runs)


def main() -> None:
    program = isolate()
    with tempfile.TemporaryDirectory() as folder, open(os.devnull, "w") as sink:
        subprocess.run([program, "profile", "set", "--name", "Me", "--data-dir", folder], check=True, stdout=sink)
        with contextlib.closing(sqlite3.connect(Path(folder) / "contacts.sqlite")) as store:
            store.executescript(FILL)
            began = time.process_time()
            for number, device, card in store.execute("SELECT id, device, json FROM contacts ORDER BY received_at"):
                print(json.dumps({"id": number, "device": device, "profile": json.loads(card)}), file=sink)
            reference = time.process_time() - began
        for words in ["show 54321", "--search p54321@", "--since 2023-11-16T01:59Z"]:
            seconds, _ = measure(program, "received", *words.split(), "--data-dir", folder)
            report(f"received {words}", f"{seconds * 1000:.0f} ms", "at most 100 ms", seconds <= 0.1)
        for words in ["list", "export --no-images", "export", "export --format vcard", "export --format csv"]:
            seconds, megabytes = measure(program, "received", *words.split(), "--data-dir", folder)
            figure = f"{seconds:.1f} s, {seconds / reference:.1f} times Python's {reference:.1f} s, {megabytes:.0f} MB"
            report(f"received {words}", figure, "under 50 MB", megabytes < 50)


if __name__ == "__main__":
    main()
