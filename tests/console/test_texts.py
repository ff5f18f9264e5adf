import re
from collections import Counter
from pathlib import Path

from kodama.pages import site
from kodama.pages.requests import texts_of_the_pages
from kodama.texts import catalogue, subjects


def test_every_text_that_a_page_names_is_in_the_catalogue():
    files = (path for path in Path(site.__file__).parent.rglob("*") if path.suffix in (".py", ".html"))
    sources = "".join(path.read_text("utf-8") for path in files)
    named = set(re.findall(r"""(?:\bt\(|\bdone\(|viewer\(\)\.say\()["'](\w*[^\W_])["']""", sources))
    assert len(named) > 100
    assert named <= texts_of_the_pages("en").keys()


def test_no_two_pages_give_a_text_the_same_name():
    ours = [subject for subject in subjects() if subject == "console" or subject.startswith("page_")]
    names = Counter(name for subject in ours for name in catalogue("en", subject))
    assert [name for name, count in names.items() if count > 1] == []
