#!/usr/bin/python3
"""Look-ups, exports and imports among 100,000 made-up contacts, beside Python writing the same rows as JSON."""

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
    INSERT INTO contacts (id, device, user_id, received_at, first_met_at, times_met, folded_name, folded_text, json)
    SELECT n, printf('%064x', n), 'p' || n, 1.7e9 + n, 1.7e9 + n, 1, 'zoe person ' || n, lower(card), card
    FROM cards;
    INSERT INTO meetings (device, exchange, contact, at) SELECT device, 'made-up', id, received_at FROM contacts;
    INSERT INTO pictures (contact, bytes)
    SELECT id, CAST(x'ffd8ff' || randomblob(20000) AS BLOB) FROM contacts WHERE id % 10 = 0;
"""
ONE_KEY = "BEGIN:VCARD\nFN:Person {number}\nUID:{key}\nREV:2026-01-31T09:30:00Z\nEND:VCARD\n"


def measure(*command: object, runs: int = 3) -> tuple[float, float]:
    """The best of some runs: seconds of processor time, and the peak memory in MB."""
    results = []
    for _ in range(runs):
        child = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = status
        assert status == 0, command[:5]
        results.append((usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024))
    return min(results)


def python_seconds(store: sqlite3.Connection) -> float:
    """It leaves out the pictures and the meetings."""
    with open(os.devnull, "w") as sink:
        began = time.process_time()
        for number, device, card in store.execute("SELECT id, device, json FROM contacts ORDER BY received_at"):
            print(json.dumps({"id": number, "device": device, "profile": json.loads(card)}), file=sink)
        return time.process_time() - began


def compare_imports(program: Path, kind: str, few: Path, many: Path) -> None:
    """Imports each file into a new store. `many` has ten times the cards."""
    results = []
    for file in [few, many]:
        with tempfile.TemporaryDirectory() as folder:
            results.append(measure(program, "received", "import", file, "--data-dir", folder, runs=1))
        file.unlink()
    (short, _), (long, megabytes) = results
    report(f"received import, 10,000 in {kind}", f"{short:.1f} s", "at most 5 s", short <= 5)
    figure = f"{long:.1f} s, {long / short:.1f} times as long, {megabytes:.0f} MB"
    report(f"received import, 100,000 in {kind}", figure, "12 times, 150 MB", long <= 12 * short and megabytes <= 150)


def main() -> None:
    program = isolate()
    with tempfile.TemporaryDirectory() as folder:
        measure(program, "profile", "set", "--name", "Me", "--data-dir", folder, runs=1)
        with contextlib.closing(sqlite3.connect(Path(folder) / "contacts.sqlite")) as store:
            store.executescript(FILL)
            reference = min(python_seconds(store) for _ in range(3))
        received = [program, "received", "--data-dir", folder]
        for words in ["show 54321", "--search p54321@", "--since 2023-11-16T01:59Z"]:
            seconds, _ = measure(*received, *words.split())
            report(f"received {words}", f"{seconds * 1000:.0f} ms", "at most 100 ms", seconds <= 0.1)
        formats = [f"export --format {name}" for name in ["json", "vcard", "csv", "outlook"]]
        for words in ["list", "export --no-images", *formats]:
            seconds, megabytes = measure(*received, *words.split())
            figure = f"{seconds:.2f} s, {seconds / reference:.1f} times Python's {reference:.2f} s, {megabytes:.0f} MB"
            report(f"received {words}", figure, "1.5 times, 50 MB", seconds <= 1.5 * reference and megabytes < 50)
        seconds, megabytes = measure(*received, "export", *range(1, 50_001), runs=1)
        report("received export, 50,000 ids", f"{seconds:.2f} s, {megabytes:.0f} MB", "under 50 MB", megabytes < 50)
        for ending in ["json", "vcf", "csv"]:
            few, many = Path(folder) / f"few.{ending}", Path(folder) / f"many.{ending}"
            measure(*received, "export", *range(1, COUNT // 10 + 1), "--output", few, runs=1)
            measure(*received, "export", "--output", many, runs=1)
            compare_imports(program, f".{ending}", few, many)
        few, many = Path(folder) / "few-one-key.vcf", Path(folder) / "many-one-key.vcf"
        for file, count in [(few, COUNT // 10), (many, COUNT)]:
            with file.open("w") as cards:
                cards.writelines(ONE_KEY.format(number=number, key="a" * 64) for number in range(count))
        compare_imports(program, "vCards under one key", few, many)


if __name__ == "__main__":
    main()
