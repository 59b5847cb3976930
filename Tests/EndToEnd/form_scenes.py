"""The guests' form, in both engines: `make test-phones`."""

import base64
import io

from phones import either_fixture, iphone_fixture, own_card, phone_fixture, url_fixture  # noqa: F401
from PIL import Image


def test_the_form_mends_asks_and_keeps_its_text_in_another_language(either, url):
    taro = either()
    taro.open(url)
    taro.fill("Name", "山田 太郎")
    taro.fill("Reading of family name", "やまだ")
    taro.fill("Email", "ｔａｒｏ＠ｅｘａｍｐｌｅ．ｊｐ")
    taro.fill("Phone", "０９０－００００－００００")
    taro.tap("Add more")
    for text in ["example.org/taro", "X: @taro", "my page"]:
        taro.tap("Website")
        taro.fill("Website", text)
    taro.tap("Continue")
    taro.wait_for("This may be mistyped: my page")
    taro.save("doubt")
    taro.choose("#language", "de")
    taro.tap("Weiter")
    taro.wait("!!window.stage")
    taro.choose("#language", "en")
    card = own_card(taro)
    assert (card["userName"], card["nameParts"]) == ("山田 太郎", {"family": "山田", "given": "太郎"})
    assert card["reading"] == {"family": "やまだ"} and card["handles"] == [{"service": "X", "name": "@taro"}]
    assert (card["emails"], card["phones"]) == (["taro@example.jp"], ["090-0000-0000"])
    assert card["links"] == ["https://example.org/taro", "my page"]
    taro.tap("Your card")
    taro.wait_for("Only your name is needed")
    taro.tap("Continue")
    taro.wait_for("mistyped")
    taro.tap("Continue")
    assert own_card(taro) == card


def test_a_file_says_what_it_will_not_give_and_a_photo_stands_upright(either, url, tmp_path):
    lines = ["FN:Mira Olsen", "N:Olsen;Mira;;;", "BDAY:1990-05-09", "ADR;TYPE=home:;;1 Lane;Oslo;;;", "X-PET:cat"]
    lines += [
        "ADR;TYPE=work:;;2 Mill\\nFloor 3;Oslo;;;",
        "TEL;TYPE=work:+1 202 555 0142,,123456789",
        "LOGO:https://example.org",
    ]
    (tmp_path / "mira.vcf").write_text("\n".join(["BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD"]))
    photo = Image.new("RGB", (900, 600), "blue")
    photo.paste("red", (0, 0, 450, 600))
    exif = photo.getexif()
    exif[0x0112] = 6  # The left of the file is the top of the picture.
    photo.save(tmp_path / "photo.jpg", exif=exif)
    mira = either()
    mira.open(url)
    mira.fill("Email", "mira@example.org")
    mira.fill("Add a photo", tmp_path / "photo.jpg")
    mira.wait_for("No photo")
    mira.fill("Use a .vcf", tmp_path / "mira.vcf")
    mira.wait_for("In your file, but not given")
    assert all(part in mira.texts("#not-given")[0] for part in ["1990", "1 Lane", "X-PET: cat", "LOGO"])
    mira.save("not-given")
    mira.tap("Give it")
    mira.wait_for("Family name")
    mira.fill("Name", "Dr Mira Olsen")
    mira.tap("Continue")
    card = own_card(mira)
    assert card["emails"] == ["mira@example.org"]
    assert card["birthday"] == "1990-05-09" and "otherProperties" not in card
    assert card["addresses"] == [{"label": "work", "street": "2 Mill\nFloor 3", "city": "Oslo"}]
    assert card["labels"] == {"+1 202 555 0142,,123456789": "work"} and card["nameParts"]["family"] == "Olsen"
    given = Image.open(io.BytesIO(base64.b64decode(card["userImage"])))
    assert given.size == (320, 320) and given.getpixel((300, 20))[0] > 200 and given.getpixel((20, 300))[2] > 200
