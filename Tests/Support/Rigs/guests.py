"""Light stand-ins for phones: each does what the guests' page does, at the same pace, with no browser.

    guests.py URL PLAN [--hurried]

PLAN is a JSON list of {"name", "recording", "start"}; the last two are optional, and `start` is in Unix seconds. It
prints a line of JSON for each thing that happens, until it is ended. With --hurried no phone is ever at rest.
"""

import asyncio
import bisect
import hashlib
import json
import math
import random
import ssl
import struct
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

RATE = 60
HURRIED = 0.07
CALM = 1.0
Vector = tuple[float, ...]


def say(event: str, **more: object) -> None:
    print(json.dumps({"event": event, "time": time.time(), **more}), flush=True)


def resampled(path: str) -> list[Vector]:
    lines = Path(path).read_text().splitlines()
    rows = [[float(cell) for cell in line.split(",")[:4]] for line in lines if line[:1].isdigit()]
    times = [row[0] for row in rows]
    points = []
    for index in range(int(times[-1] * RATE)):
        after = max(1, bisect.bisect_left(times, index / RATE))
        share = (index / RATE - times[after - 1]) / (times[after] - times[after - 1])
        points.append(tuple(a + (b - a) * share for a, b in zip(rows[after - 1][1:], rows[after][1:], strict=True)))
    return points


class Line:
    """One connection, which stays open."""

    def __init__(self, url: str, context: ssl.SSLContext) -> None:
        self.url = urlsplit(url)
        self.context = context
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, body: bytes = b"") -> Any:
        self.streams = self.streams or await asyncio.open_connection(self.url.hostname, self.url.port, ssl=self.context)
        reader, writer = self.streams
        head = f"POST {self.url.path}{path} HTTP/1.1\r\nHost: {self.url.netloc}\r\nContent-Length: {len(body)}\r\n\r\n"
        writer.write(head.encode() + body)
        answer = await reader.readuntil(b"\r\n\r\n")
        content = await reader.readexactly(int(answer.split(b"Content-Length: ")[1].split(b"\r")[0]))
        if not answer.startswith(b"HTTP/1.1 200"):
            raise RuntimeError(f"{path}: {content.decode()}")
        return json.loads(content) if content.startswith(b"{") else None


class Guest:
    def __init__(self, plan: dict[str, Any], line: Line, is_hurried: bool) -> None:
        self.name = plan["name"]
        self.profile = {"userName": self.name, "userID": self.name, "userImage": plan.get("picture")}
        self.line = line
        self.is_hurried = is_hurried
        self.points = resampled(plan["recording"]) if "recording" in plan else [(0.0, 0.0, 1.0)]
        self.start: float = plan.get("start", 0.0)
        # Each page has a clock of its own.
        self.clock_offset = random.uniform(0, 1000) - time.time()
        self.next_sample = self.index_now()
        lively = [n for n, point in enumerate(self.points) if math.dist(point, self.points[0]) > 0.25]
        self.lively = (self.start + lively[0] / RATE, self.start + lively[-1] / RATE + 1) if lively else (0.0, 0.0)

    def index_now(self) -> int:
        return math.floor((time.time() - self.start) * RATE)

    def batch(self) -> bytes:
        end = self.index_now() + 1
        numbers = [time.time() + self.clock_offset]
        for index in range(max(self.next_sample, end - 128), end):
            x, y, z = self.points[min(max(index, 0), len(self.points) - 1)]
            numbers += [self.start + index / RATE + self.clock_offset, x + random.random() / 100, y, z, 0, 0, 0]
        self.next_sample = end
        return struct.pack(f"<{len(numbers)}d", *numbers)

    def rest(self, is_busy: bool) -> float:
        now = time.time()
        if is_busy or self.is_hurried or self.lively[0] <= now < self.lively[1]:
            return HURRIED
        return min(CALM, self.lively[0] - now) if now < self.lively[0] else CALM

    async def run(self, delay: float) -> None:
        await asyncio.sleep(delay)
        joining = {"secret": hashlib.sha256(self.name.encode()).hexdigest(), "profile": self.profile}
        visit = "visits/" + (await self.line.ask("join", json.dumps(joining).encode()))["pass"]
        phase = None
        while True:
            news = await self.line.ask(f"{visit}/motion", self.batch())
            if news["phase"] != phase:
                say("joined" if phase is None else news["phase"], name=self.name)
                phase = news["phase"]
            if "card" in news:
                card = await self.line.ask(f"{visit}/cards/{news['card']}")
                say("received", name=self.name, userName=card["name"])
                await self.line.ask(f"{visit}/cards/{news['card']}/kept")
            await asyncio.sleep(self.rest(news["isBusy"]))


async def main() -> None:
    # As a person who taps through the warning.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    plans = json.loads(Path(sys.argv[2]).read_text())
    guests = [Guest(plan, Line(sys.argv[1], context), "--hurried" in sys.argv) for plan in plans]
    await asyncio.gather(*(guest.run(index * 0.015) for index, guest in enumerate(guests)))


if __name__ == "__main__":
    asyncio.run(main())
