import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest
import spacy
from toys import NAME, SGCN, TEXT, TEXT_PAIRS, VECTORS, make_pipeline

from spacy_idrr import DiscourseRelation, IdrrError, explain, render
from spacy_idrr.corpora.label_sets import CDTB_SENSES
from spacy_idrr.corpora.senses import CLASSES, KINDS, PDTB2, PDTB3

MARKUP = "<img src=x onerror=\"document.title='run'\"></template></script>"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")


def test_every_known_label_has_a_gloss():
    labels = [*KINDS, *CLASSES, *CDTB_SENSES, *PDTB2, *PDTB3]
    assert [label for label in labels if explain(label) is None] == []
    for name, subtypes in PDTB3.items():
        glosses = [explain(f"{name}.{subtype}") for subtype in subtypes]
        assert len(set(glosses)) == len(glosses)
    assert explain("Contingency.Purpose.Arg2-as-goal") == "The second is the goal of the first."
    assert explain("Contingency.Cause.Result") == explain("result") != explain("Contingency.Cause")
    assert explain("billing") is None


@pytest.fixture
def doc(english):
    doc = english(f"It rained. We left. They , if asked , stayed.\n\n{MARKUP}")
    doc._.discourse_relations = [
        DiscourseRelation(
            doc[:3], doc[3:6], labels={"class": "Contingency", "connective": "so"}, confidence=0.9
        ),
        DiscourseRelation(
            [doc[6:7], doc[11:13]],
            doc[9:10],
            doc[8:9],
            kind="Explicit",
            labels={"class": "Contingency"},
            confidence=0.6,
        ),
        DiscourseRelation(doc[6:13], doc[14:], labels={"class": MARKUP}, scores={MARKUP: {MARKUP: 1.0}}),
    ]
    doc.user_data["id"] = MARKUP
    return doc


def shown_text(page):
    paragraphs = re.findall(r"<p dir.*?</p>", page, re.S)
    return [unescape(re.sub(r"<button.*?</button>|<[^>]*>", "", each)) for each in paragraphs]


def test_the_page_holds_the_whole_text_as_text(doc):
    page = render(doc)
    assert shown_text(page) == ["It rained. We left. They , if asked , stayed.\n\n", MARKUP]
    assert "<img" not in page
    assert "//" not in page.replace("</", "")
    assert "No relations were found" in render([])
    with pytest.raises(IdrrError, match=r"render\(nlp\(text\)\)"):
        render("It rained.")


def test_stored_chinese_relations_render_without_a_model(command, tmp_path):
    doc = spacy.blank("zh")("下雨了。比赛取消。")
    relation = DiscourseRelation(doc[:4], doc[4:], labels={"class": "Causation"})
    record = {"version": 1, "id": "a", "text": doc.text, "relations": [relation.to_dict()]}
    lines = [record, {**record, "version": 2}, {**record, "relations": [{"arg1": 3}]}]
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, lines)))
    status, _, error = command("render", tmp_path / "in.jsonl", "-o", tmp_path / "out.html")
    assert 'data-roles="b0">比赛取消。<' in (tmp_path / "out.html").read_text(encoding="utf-8")
    assert status == 1
    assert "line 2: this was written by a newer" in error
    assert "line 3: this is not a record" in error


def test_why_pages(command, trained_path, tmp_path):
    assert (
        command("render", "--pair", *TEXT_PAIRS[2], "-m", trained_path, "-o", tmp_path / "why.html")[0] == 0
    )
    assert (tmp_path / "why.html").read_text(encoding="utf-8").count(">coffee</span>") == 3
    component = make_pipeline(VECTORS, SGCN).get_pipe(NAME)
    [relation] = component.classify([("It rained", "We all left")])
    cells = re.findall(r">(-?\d\.\d\d)</td>", render(relation, component=component))
    matrices = component.inspect(relation).interactions
    assert cells == [f"{cosine:.2f}" for name in ("before", "after") for cosine in matrices[name].flat]


def test_the_command_renders_text(command, trained_path, tmp_path):
    command("render", "-t", TEXT, "-m", trained_path, "-o", tmp_path / "out.html")
    assert "".join(shown_text((tmp_path / "out.html").read_text(encoding="utf-8"))) == TEXT


def test_jupyter_displays_the_page_in_a_frame(doc, monkeypatch):
    display = pytest.importorskip("IPython.display")
    displayed = []
    monkeypatch.setattr(display, "display", displayed.append)
    assert render(doc, jupyter=True) is None
    assert unescape(re.search('srcdoc="(.*)"', displayed[0].data, re.S)[1]) == render(doc, jupyter=False)


DRIVER = """<script>
const texts = (selector) => [...document.querySelectorAll(selector)].map((each) => each.textContent);
const visible = () => markers.filter((each) => each.offsetParent).map((each) => +each.dataset.number);
const seen = {first: texts("main .role-b")};
markers[1].click();
Object.assign(seen, {arg1: texts("main .role-a"), connective: texts("main .role-c")});
markers[2].click();
seen.card = texts("#details h3");
form.elements.confidence.value = 70;
form.dispatchEvent(new Event("input"));
seen.confident = visible();
form.querySelector("[value=Contingency]").click();
seen.byClass = visible();
form.querySelector("[value=Implicit]").click();
Object.assign(seen, {byKind: visible(), title: document.title, images: document.images.length});
document.body.textContent = JSON.stringify(seen);
</script>"""


@pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium")
def test_in_a_browser(doc, tmp_path):
    page = tmp_path / "page.html"
    page.write_text(render(doc).replace("</body>", f"{DRIVER}</body>"), encoding="utf-8")
    flags = [
        "--headless",
        "--disable-gpu",
        "--disable-quic",
        "--no-first-run",
        "--disable-sync",
        "--dump-dom",
    ]
    flags += [
        "--disable-background-networking",
        "--disable-component-update",
        f"--user-data-dir={tmp_path}/profile",
    ]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        flags.append("--no-sandbox")
    done = subprocess.run([CHROMIUM, *flags, page.as_uri()], capture_output=True, text=True, timeout=120)
    assert json.loads(unescape(re.search("<body>(.*)</body>", done.stdout, re.S)[1])) == {
        "first": ["We left."],
        "arg1": ["They", "stayed."],
        "connective": ["if"],
        "card": [MARKUP],
        "confident": [0, 2],
        "byClass": [2],
        "byKind": [],
        "title": "Discourse relations",
        "images": 0,
    }
