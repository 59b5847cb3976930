"""Light stand-ins for phones and the people who hold them. Each does what the guests' page does, with no browser.

    guests.py URL PLAN

PLAN is a JSON list of {"name", "recording", "start", "card", "partner"}, of which only the name is needed. `start` is
in Unix seconds, and `card` has further fields. A guest whose `partner` is in the list reads that phone's screen to pick
and to compare, and takes as long as a person would. Any other says yes to each code at once. SIGUSR1 makes all press
the button that stands in for a shake.

It prints a line of JSON for each thing that happens, until it is ended.
"""

import asyncio
import bisect
import contextlib
import hashlib
import json
import math
import random
import signal
import ssl
import struct
import sys
import time
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

RATE = 60
# The page's seconds between requests: while motion or a card is on its way, while people decide, and at rest.
FAST, MEDIUM, SLOW = 0.07, 0.25, 1.0
# The least and most seconds that a person takes.
READING, TYPING = (1.5, 4.0), (2.0, 5.0)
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


class RefusalError(Exception):
    pass


class Connection:
    """It stays open, and takes one request at a time."""

    slowest_reply = 0.0

    def __init__(self, url: str, context: ssl.SSLContext) -> None:
        self.url = urlsplit(url)
        self.context = context
        self.turn = asyncio.Lock()
        self.streams: tuple[asyncio.StreamReader, asyncio.StreamWriter] | None = None

    async def ask(self, path: str, body: bytes = b"") -> Any:
        head = f"POST {self.url.path}{path} HTTP/1.1\r\nHost: {self.url.netloc}\r\nContent-Length: {len(body)}\r\n\r\n"
        async with self.turn:
            began = time.monotonic()
            if not self.streams:
                self.streams = await asyncio.open_connection(self.url.hostname, self.url.port, ssl=self.context)
            reader, writer = self.streams
            writer.write(head.encode() + body)
            answer = await reader.readuntil(b"\r\n\r\n")
            content = await reader.readexactly(int(answer.split(b"Content-Length: ")[1].split(b"\r")[0]))
        if (seconds := time.monotonic() - began) > Connection.slowest_reply:
            Connection.slowest_reply = seconds
            say("slowestReply", seconds=seconds)
        if not answer.startswith(b"HTTP/1.1 200"):
            raise (RefusalError if answer.startswith(b"HTTP/1.1 409") else RuntimeError)(f"{path}: {content.decode()}")
        return json.loads(content) if content.startswith(b"{") else None


class Phone:
    def __init__(self, plan: dict[str, Any], connection: Connection) -> None:
        self.name = plan["name"]
        self.profile = {"userName": self.name, "userID": self.name, **plan.get("card", {})}
        self.connection = connection
        self.visit = ""
        self.wants_to_press = False
        self.status: dict[str, Any] = {"phase": None, "prompts": []}
        self.points = resampled(plan["recording"]) if "recording" in plan else [(0.0, 0.0, 1.0)]
        self.start: float = plan.get("start", 0.0)
        # Each page has a clock of its own.
        self.clock_offset = random.uniform(0, 1000) - time.time()
        self.next_sample = self.index_now()
        lively = [n for n, point in enumerate(self.points) if math.dist(point, self.points[0]) > 0.25]
        self.moving = (self.start + lively[0] / RATE, self.start + lively[-1] / RATE) if lively else (0.0, 0.0)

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

    def pause(self) -> float:
        now = time.time()
        if self.status.get("choice", {}).get("candidates") == []:
            return MEDIUM
        if self.moving[0] <= now < self.moving[1] + 1 or "card" in self.status:
            return FAST
        if self.status["prompts"] or "choice" in self.status:
            return MEDIUM
        if self.status["phase"] in ("seeking", "matched"):
            return FAST
        return min(SLOW, self.moving[0] - now) if now < self.moving[0] else SLOW

    async def tap(self, action: str, **body: object) -> None:
        # As on a real screen, what was tapped may just have gone.
        with contextlib.suppress(RefusalError):
            await self.connection.ask(f"{self.visit}/{action}", json.dumps(body).encode())
        say(action, name=self.name, **body)

    async def run(self, delay: float) -> None:
        await asyncio.sleep(delay)
        joining = {"secret": hashlib.sha256(self.name.encode()).hexdigest(), "profile": self.profile}
        self.visit = "visits/" + (await self.connection.ask("join", json.dumps(joining).encode()))["pass"]
        while True:
            before = self.status
            self.status = await self.connection.ask(f"{self.visit}/motion", self.batch())
            if self.status["phase"] != before["phase"]:
                event = self.status["phase"] if before["phase"] else "joined"
                say(event, name=self.name, detail=self.status["detail"], **self.status.get("choice", {}))
            if self.status["prompts"] and not before["prompts"]:
                say("code", name=self.name, code=self.status["prompts"][0]["code"])
            if number := self.status.get("card"):
                card = await self.connection.ask(f"{self.visit}/cards/{number}")
                say("received", name=self.name, userName=card["name"])
                await self.connection.ask(f"{self.visit}/cards/{number}/kept")
            if self.wants_to_press:
                self.wants_to_press = False
                await self.connection.ask(f"{self.visit}/press")
            await asyncio.sleep(self.pause())


def open_codes(phone: Phone) -> list[str]:
    return [prompt["code"] for prompt in phone.status["prompts"] if prompt["needsAnswer"]]


def can_pick(phone: Phone) -> bool:
    return "choice" in phone.status and "picked" not in phone.status["choice"] and not phone.status["prompts"]


async def agree_to_all(phone: Phone) -> None:
    while True:
        for code in open_codes(phone):
            await phone.tap("answer", code=code, accept=True)
        await asyncio.sleep(MEDIUM)


async def pick_and_compare(phone: Phone, partner: Phone) -> None:
    # Nobody reads a screen while it is being shaken.
    await asyncio.sleep(max(phone.moving[1], partner.moving[1]) - time.time())
    while True:
        if codes := open_codes(phone):
            await asyncio.sleep(random.uniform(*READING))
            for code in set(codes) & set(open_codes(phone)):
                is_same = any(prompt["code"] == code for prompt in partner.status["prompts"])
                await phone.tap("answer", code=code, accept=is_same)
        elif can_pick(phone) and "choice" in partner.status:
            number = partner.status["choice"]["number"]
            await asyncio.sleep(random.uniform(*READING) + random.uniform(*TYPING))
            if can_pick(phone):
                await phone.tap("pick", number=number)
        await asyncio.sleep(MEDIUM)


async def main() -> None:
    # As a person who taps through the warning.
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.verify_mode = ssl.CERT_NONE
    plans = json.loads(Path(sys.argv[2]).read_text())
    phones = {plan["name"]: Phone(plan, Connection(sys.argv[1], context)) for plan in plans}

    def press() -> None:
        for phone in phones.values():
            phone.wants_to_press = True

    asyncio.get_running_loop().add_signal_handler(signal.SIGUSR1, press)
    people = [
        pick_and_compare(phone, phones[plan["partner"]]) if "partner" in plan else agree_to_all(phone)
        for plan, phone in zip(plans, phones.values(), strict=True)
    ]
    await asyncio.gather(*people, *(phone.run(index * 0.015) for index, phone in enumerate(phones.values())))


if __name__ == "__main__":
    asyncio.run(main())
