#!/usr/bin/python3
"""Draws the sample people, who are made up, and writes their profiles beside this script. Needs Pillow."""

import base64
import json
from pathlib import Path

from PIL import Image, ImageDraw

HERE = Path(__file__).parent
CANVAS = 1024
SIDE = 256
INK = "#2b2430"


def shoulders_and_face(pen: ImageDraw.ImageDraw, skin: str, shade: str, shirt: str) -> None:
    pen.ellipse((170, 780, 854, 1400), fill=shirt)
    pen.rounded_rectangle((436, 620, 588, 870), radius=76, fill=shade)
    pen.ellipse((276, 450, 356, 560), fill=shade)
    pen.ellipse((668, 450, 748, 560), fill=shade)
    pen.rounded_rectangle((312, 240, 712, 730), radius=198, fill=skin)
    for x in (428, 596):
        pen.ellipse((x - 19, 472, x + 19, 520), fill=INK)
    pen.arc((484, 520, 540, 580), 30, 150, fill=shade, width=12)


def draw_aiko() -> Image.Image:
    image = Image.new("RGB", (CANVAS, CANVAS), "#ffd9c7")
    pen = ImageDraw.Draw(image)
    pen.rounded_rectangle((240, 170, 784, 760), radius=260, fill=INK)
    pen.rounded_rectangle((240, 480, 784, 760), radius=80, fill=INK)
    shoulders_and_face(pen, skin="#f7c9a5", shade="#e8ad86", shirt="#e4572e")
    pen.pieslice((290, 190, 734, 660), 180, 360, fill=INK)
    for x in (382, 642):
        pen.ellipse((x - 36, 545, x + 36, 595), fill="#f4a88f")
    pen.chord((452, 566, 572, 664), 0, 180, fill="#b5372a")
    pen.line((630, 310, 706, 366), fill="#ffc145", width=26)
    return image


def draw_ben() -> Image.Image:
    image = Image.new("RGB", (CANVAS, CANVAS), "#c9e7f2")
    pen = ImageDraw.Draw(image)
    shoulders_and_face(pen, skin="#b97a56", shade="#9c6142", shirt="#1b7f8c")
    for x, y in ((330, 370), (350, 290), (420, 245), (512, 230), (604, 245), (674, 290), (694, 370)):
        radius = 46 if y > 300 else 82
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), fill=INK)
    for x in (428, 596):
        pen.ellipse((x - 68, 428, x + 68, 564), outline=INK, width=14)
    pen.line((492, 490, 532, 490), fill=INK, width=14)
    pen.chord((444, 566, 580, 672), 0, 180, fill="#ffffff")
    return image


def draw_chloe() -> Image.Image:
    image = Image.new("RGB", (CANVAS, CANVAS), "#dcf2cf")
    pen = ImageDraw.Draw(image)
    pen.ellipse((402, 70, 622, 290), fill="#c8622b")
    shoulders_and_face(pen, skin="#fbd8bd", shade="#eebb98", shirt="#4f46d6")
    pen.pieslice((296, 200, 728, 640), 180, 360, fill="#c8622b")
    pen.arc((440, 540, 584, 660), 25, 155, fill="#b5372a", width=18)
    return image


def draw_dev() -> Image.Image:
    image = Image.new("RGB", (CANVAS, CANVAS), "#fdeab0")
    pen = ImageDraw.Draw(image)
    shoulders_and_face(pen, skin="#d09a6e", shade="#b67f55", shirt="#0c7a4b")
    pen.pieslice((296, 190, 728, 600), 180, 360, fill=INK)
    pen.chord((312, 400, 712, 760), 0, 180, fill=INK)
    pen.chord((452, 580, 572, 668), 0, 180, fill="#ffffff")
    return image


def write(name: str, image: Image.Image, fields: dict[str, str | list[str]]) -> None:
    picture = HERE / f"{name}.png"
    image.resize((SIDE, SIDE), Image.Resampling.LANCZOS).quantize(64).save(picture, optimize=True)
    profile = {**fields, "userID": name, "userImage": base64.b64encode(picture.read_bytes()).decode()}
    (HERE / f"{name}.json").write_text(json.dumps(profile, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def main() -> None:
    write(
        "aiko",
        draw_aiko(),
        {
            "userName": "Aiko Tanaka",
            "emails": ["aiko@example.org"],
            "phones": ["+1 202 555 0142"],
            "links": ["https://example.org/aiko"],
            "organisation": "Paper Crane Robotics",
            "title": "Firmware engineer",
            "note": "はじめまして! Ask me about tiny robots.",
        },
    )
    write(
        "ben",
        draw_ben(),
        {
            "userName": "Ben Okafor",
            "emails": ["ben@example.org"],
            "phones": ["+44 20 7946 0958"],
            "links": ["https://example.org/ben"],
            "organisation": "Tidewater Maps",
            "title": "Cartographer",
            "note": "Happy to talk about maps over coffee.",
        },
    )
    write("chloe", draw_chloe(), {"userName": "Chloé Martin", "emails": ["chloe@example.org"], "title": "Beekeeper"})
    write("dev", draw_dev(), {"userName": "Dev Rao", "emails": ["dev@example.org"], "title": "Sound designer"})


if __name__ == "__main__":
    main()
