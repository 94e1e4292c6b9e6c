"""Codes, recovery phrases, unknown scripts, covers and parts of a picture, from pixels to findings."""

import io
import re

import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter

from nbretouch import InvalidRequestError
from nbretouch._core.geometry import Box
from nbretouch._vision.secrets.words import wallet_words
from nbretouch._vision.text import reader, require_readable

from support.on_images import find_sensitive
from support.secret_pages import DARK, Invent, Page, covered_share, decoy, field, render, score, secret, table

new = Invent("scan")


def code(text, kind="QRCode", scale=4):
    drawn = zxingcpp.create_barcode(text, getattr(zxingcpp.BarcodeFormat, kind)).to_image(scale=scale)
    return Image.fromarray(np.array(drawn)).convert("RGB")


def on_page(picture, ground="white"):
    page = Image.new("RGB", (picture.width + 120, picture.height + 80), ground)
    page.paste(picture, (70, 30))
    return page


def is_hidden(page, findings):
    grey = np.array(page.convert("L"))
    for finding in findings:
        for box in finding.boxes:
            grey[box.slices] = grey[0, 0]
    return np.ptp(grey) < 40


OTP = f"otpauth://totp/Shop:ann?secret={new.chars(16, 'ABCDEFGH234567')}&issuer=Shop"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (OTP, "QRCode"),
        ("WIFI:T:WPA;S:Guests;P:sunflower;;", "QRCode"),
        (f"https://example.com/sign-in?token%3D{new.hex(32)}", "QRCode"),
        (f"[Interface]\nPrivateKey = {new.base64(43)}=\nAddress = 10.0.0.2/32", "QRCode"),
        (f"BCD\n002\n1\nSCT\n\nAnn Example\n{new.iban(joint='')}\nEUR12.50", "QRCode"),
        (f"ghp_{new.chars(36)}", "DataMatrix"),
        (OTP, "Aztec"),
        (new.aws_id(), "PDF417"),
        (new.card(joint=""), "Code128"),
    ],
)
def test_a_code_that_holds_a_secret_is_covered_whole(text, kind):
    page = on_page(code(text, kind))
    assert is_hidden(page, find_sensitive(page))


@pytest.mark.parametrize(
    "change",
    [
        lambda page: page.point(lambda grey: 255 - grey),
        lambda page: page.rotate(25, Image.Resampling.BICUBIC, expand=True, fillcolor="white"),
        lambda page: page.transpose(Image.Transpose.FLIP_LEFT_RIGHT),
        lambda page: page.resize((page.width * 5 // 8, page.height * 5 // 8)),
        lambda page: page.resize((page.width * 4, page.height * 4)).filter(ImageFilter.GaussianBlur(3)),
        lambda page: ImageDraw.Draw(page).rectangle((130, 90, 172, 132), "white") or page,
    ],
    ids=["inverted", "turned", "mirrored", "small", "blurred", "damaged"],
)
def test_a_code_is_found_however_it_is_shown(change):
    page = change(on_page(code(OTP)))
    assert is_hidden(page, find_sensitive(page))


@pytest.mark.parametrize(
    "text", ["https://example.com/menu?table=12", "WIFI:T:nopass;S:Guests;P:;;", "Shelf 14, box 2"]
)
def test_a_harmless_code_is_left_alone(text):
    assert find_sensitive(on_page(code(text)), personal=True) == []


def test_a_code_is_personal_or_matched_only_on_request():
    page = on_page(code("MECARD:N:Ann Example;NOTE:ACME-17;;"))
    assert find_sensitive(page) == []
    assert is_hidden(page, find_sensitive(page, personal=True))
    assert is_hidden(page, find_sensitive(page, patterns=[re.compile(r"ACME-\d+")]))


def words(new, count):
    return [secret(word) for word in new.sample(sorted(wallet_words("english")), count)]


def wallet_chips(new):
    chip = '<div><span class="muted">{}</span><span class="field" style="margin:0 .6em">{}</span></div>'
    chips = "".join(chip.format(number, word) for number, word in enumerate(words(new, 12), 1))
    return f"""<h2>{decoy("Keep these safe")}</h2><p>{decoy("Write them down and never share them.")}</p>
    <div style="display:grid;grid-template-columns:repeat(4,1fr);gap:2em 0">{chips}</div>
    <p style="margin-top:2em"><span class="button">{decoy("Continue")}</span></p>"""


def wallet_text(new):
    unlisted = "Acorn Ember Lantern Otter Pebble Quill Raisin Saffron Thistle Walrus Yarrow Zephyr"
    items = "".join(f"<li>{secret(word)}</li>" for word in unlisted.split())
    return f"""<p>{decoy("Restore it on the new phone with")} {" ".join(words(new, 24))}</p><br><br>
    <h3>Seed phrase</h3><ol style="columns:2">{items}</ol>"""


def other_scripts(new):
    rows = [
        ("Пароль", secret(new.password())),
        ("Заказ", decoy("A-1234567")),
        ("Версия", decoy("v2.14.1-rc3")),
    ]
    return f"""<p>Пароль от почты: {secret("Hx4!pRw72mq")}</p><p>Лозинка: {secret(new.chars(9) + "7a")}</p>
    <p>Ключ доступа {secret("sk-proj-" + new.chars(24))}</p><p>Почта: {decoy("Ann2@example.org")}</p>
    <p dir="rtl">كلمة المرور: {secret(new.password())}</p>{table(rows)}<br>
    {field("סיסמה חדשה", secret(new.password()))}"""


def centred_token(new):
    return f"""<p style="text-align:center">Your token<br>
    <span class="wrap">{secret("ya29." + new.chars(68))}</span></p><p>{decoy("Done")}</p>"""


@pytest.mark.parametrize(
    "page",
    [
        Page(wallet_chips, "15px Inter", DARK, width=640),
        Page(wallet_text, "14px/1.5 Roboto", width=480, scale=2, jpeg=80),
        Page(other_scripts, "16px 'DejaVu Sans'", width=560),
        Page(other_scripts, "14px Arimo", DARK, width=560, scale=2),
        Page(centred_token, "16px STIXGeneral", width=360, scale=3),
    ],
    ids=lambda page: f"{page.name} {page.font}",
)
def test_rendered_page(browser, page):
    image, marks = render(browser, page)
    assert score(image, marks, find_sensitive(image)) == ([], [])


@pytest.mark.parametrize("text", ["Пароль", "ACME-شيء", "비밀", "Κωδικός", re.compile(r"[\u0410-\u044f]+")])
def test_text_in_an_unknown_script_is_refused(text):
    with pytest.raises(InvalidRequestError, match=r"cannot read \w+ script"):
        require_readable(text)


def test_a_pattern_in_an_unknown_script_is_refused_and_known_scripts_are_not():
    blank = Image.new("RGB", (40, 40))
    with pytest.raises(InvalidRequestError, match="Cyrillic"):
        find_sensitive(blank, patterns=[re.compile(r"Заказ \d+")])
    assert find_sensitive(blank, patterns=[re.compile("Größe 5 µm Δt nº パスワード ｶﾅ 密码 々 ✓")]) == []


def terminal(new):
    return f"""<pre>$ cat .env
DB_PASSWORD={secret(new.password())}
{decoy("$ ./deploy.sh --stage2")}
{decoy("uploading")}

PGPASSWORD={secret("swordfish")} {decoy("psql")} -h db
password: {secret(new.password())}
{decoy("eu-west-1a")}</pre><br>
Password<div style="margin:8px 0">{secret(new.password())}</div>{decoy("forgotten")}"""


@pytest.mark.parametrize(
    ("theme", "cover"), [(DARK, (64, 64, 64)), (DARK, (148, 155, 168)), ("color:#222", (24, 24, 27))]
)
def test_what_follows_a_covered_value_is_left_alone(browser, theme, cover):
    image, marks = render(browser, Page(terminal, "14px/1.4 monospace", theme, width=420))
    for mark in marks:
        if mark.role == "secret":
            ImageDraw.Draw(image).rectangle(mark.boxes[0].grown(1, 0), cover)
    redrawn = io.BytesIO()
    image.filter(ImageFilter.GaussianBlur(0.4)).save(redrawn, "JPEG", quality=80)
    assert find_sensitive(image) == find_sensitive(Image.open(redrawn)) == []


@pytest.mark.parametrize("alpha", [9, 60])
@pytest.mark.parametrize("ground", [(0, 0, 0, 0), "white"])
def test_faint_ink_is_read_as_if_its_alpha_were_dropped(browser, alpha, ground):
    image, [mark] = render(
        browser, Page(lambda new: f"Password: {secret(new.password())}", "18px Inter", width=320)
    )
    faint = Image.new("RGBA", image.size, ground)
    faint.paste("black", mask=image.convert("L").point(lambda grey: 255 - grey))
    faint.putalpha(faint.getchannel("A").point(lambda opacity: opacity * alpha // 255))
    assert covered_share(image, mark.boxes, find_sensitive(faint)) == 1


def accounts(new):
    names = [
        "Oslo depot",
        "North office",
        "Main store",
        "Harbour",
        "Old mill",
        "East wing",
        "Airport",
        "Annex",
    ]
    rows = [(name, "Open on weekdays", secret(new.hex(20))) for name in names]
    return f"""{table(rows, ("Place", "Hours", "API key"))}
    <p style="display:flex;justify-content:space-between"><span>Password</span>{secret("maple-otter")}</p>
    <p class="wrap" style="width:14em">{secret("sk-proj-" + new.hex(90))}</p>
    <p style="margin-top:8em">{decoy("Thank you for your visit")}</p>"""


def test_a_part_is_judged_by_labels_and_lines_outside_it(browser):
    image, marks = render(browser, Page(accounts, "13px Inter", width=620))
    everything = find_sensitive(image)
    for mark in marks[-4:-1]:
        reader.forget()
        part = mark.boxes[-1]._replace(left=mark.boxes[-1].right - 30)
        touching = [each for each in everything if any(box.clipped(part).area for box in each.boxes)]
        assert find_sensitive(image, within=part) == touching != []

    reader.forget()
    assert find_sensitive(image, within=marks[-1].boxes[0]) == []
    assert [line.text for line in reader.Reader(np.asarray(image)).lines] == [marks[-1].text]
    assert find_sensitive(image, within=Box(-50, -50, -10, -10)) == []
    assert find_sensitive(image) == everything


def far_labels(new):
    lock = '<svg width="14" height="14"><rect y="4" width="14" height="10" rx="3"/></svg>'
    rows = [("Password", lock, secret("maple-otter")), ("DB_PASSWORD", "=", secret("harbour"))]
    return "".join(
        f'<p style="display:flex;gap:7em;margin:3em"><span>{"</span><span>".join(row)}</span></p>'
        for row in rows
    )


def test_a_label_is_read_past_an_icon_or_a_sign(browser):
    image, marks = render(browser, Page(far_labels, "14px Inter", width=620))
    for mark in marks:
        reader.forget()
        assert covered_share(image, mark.boxes, find_sensitive(image, within=mark.boxes[0])) == 1


def figures(new):
    rows = [[str(1950 + row), *(f"{row * column + 100}.375" for column in range(1, 8))] for row in range(20)]
    rows[-1][5] = secret(rows[-1][5])
    return table(rows, ("year", "income", "outlay", "credit", "debit", "password", "stock", "price"))


def test_a_part_of_a_table_is_judged_by_its_column_alone(browser):
    image, (mark,) = render(browser, Page(figures, "13px Inter", width=1100))
    reader.forget()
    assert covered_share(image, mark.boxes, find_sensitive(image, within=mark.boxes[0])) == 1
    reader.forget()
    find_sensitive(image, within=mark.boxes[0].moved(-270, 0))
    assert 20 < len(reader.Reader(np.asarray(image)).lines) < 40
