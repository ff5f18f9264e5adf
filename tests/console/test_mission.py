import re
from datetime import timedelta
from html import unescape
from random import Random

import pytest

from kodama.ids import person_id
from kodama.memory.mission import LISTS, Mission, Voice
from kodama.memory.missions import history, path_of, read_mission, save_mission
from kodama.people.directory import get_person

ME, OTHER = person_id("line:U1"), person_id("line:U2")
AWKWARD = (
    *("Be the #1 dad for my kids", "yes", "1.10", "a: b", "null", "~", "- a", "? x", "# c", "&a", "*a", "!t", "|", ">"),
    *('"', "'", "\\", "\\n", "[", "{a}", "---", "...", "%", "@", "`", "=", "<<", "2025-02-30", "0x1F", "</textarea>"),
    *("&amp;", "\n", "\n\n", " ", "  ", "\t", "\u3000", "\xa0", "\x85", "\u2028", "\u2029", "\ufeff", "\x1b", ";"),
    *("家族", "ｶﾞ", "か\u3099", "：", "👨‍👩‍👧", "word " * 230),
)


def fields_on(client):
    """What a browser would send from the form as it is shown."""
    page = client.get("/mission").text
    form = re.sub(r"(?s)<template>.*?</template>", "", page[page.index('id="editor"') :].partition("</form>")[0])
    fields = {name: [unescape(value)] for name, value in re.findall(r'<input[^>]* name="(.+?)".*?value="(.*?)"', form)}
    for name, text in re.findall(r'(?s)<textarea name="(.+?)".*?>\n(.*?)</textarea>', form):
        fields.setdefault(name, []).append(unescape(text).replace("\n", "\r\n"))
    return fields


def save(client, **changes):
    return client.post("/mission", data=fields_on(client) | changes)


def versions_on(client, address="/mission"):
    return re.findall(r'name="version" value="(.+?)"', client.get(address).text)


@pytest.fixture
def me(sign_in):
    return sign_in("line:U1")


@pytest.mark.parametrize("seed", range(3))
def test_any_text_is_stored_and_shown_as_it_was_typed(me, app, seed):
    chance = Random(seed)

    def text():
        return "".join(chance.choices(AWKWARD, k=chance.choice((1, 1, 2, 5)))).strip() or "x"

    for _ in range(25):
        voice, work = (Voice(policy=text(), role=text(), template=text(), max_chars=90), Voice(policy=text()))
        lists = {name: tuple(text() for _ in range(chance.randint(1, 4))) for name in LISTS}
        mission = Mission(mission=text(), **lists, voice=voice, categories={"work": work})
        typed = {"mission": [mission.mission], **lists, "policy:work": [work.policy]}
        typed |= {f"{name}:": [str(value)] for name, value in voice}
        typed = {name: [each.replace("\n", "\r\n") for each in texts] for name, texts in typed.items()}
        assert save(me, **typed).status_code == 200
        assert read_mission(app, [ME]) == mission
        assert fields_on(me).items() >= typed.items()


def test_saving_the_form_untouched_keeps_everything(me, app):
    mission = Mission(values=("a", "a"), categories={"a:b c": Voice(role="Coach", max_chars=20)})
    save_mission(app, [ME], mission)
    save(me)
    assert (read_mission(app, [ME]), len(history(app, [ME]))) == (mission, 1)
    save(me, roles=["", "Dad", " "])
    assert read_mission(app, [ME]) == mission.but(roles=("Dad",))


def test_an_older_tab_replaces_a_newer_save_only_after_seeing_it(me, app):
    older = fields_on(me) | {"mission": "Mine"}
    save(me, mission="Newer")
    assert me.post("/mission", data=older).status_code == 422
    compared = me.post("/mission", data=older | {"compare": "1"}).json["html"]
    assert re.search("<del>.*Newer</del>", compared)
    assert read_mission(app, [ME]).mission == "Newer"
    me.post("/mission", data=older | {"over": re.search(r'name="over" value="(\w+)"', compared)[1]})
    assert read_mission(app, [ME]).mission == "Mine"


def test_it_goes_back_a_version_unless_it_was_saved_since(me, app, clock):
    for words in ("Bake.", "Rest."):
        stale = fields_on(me)["base"]
        save(me, mission=words)
        clock.advance(timedelta(minutes=1))
    [older] = versions_on(me)
    assert re.search("<ins>.*Bake.</ins>", me.post("/mission/compare", data={"version": older}).json["html"])
    assert me.post("/mission/back", data={"version": older, "base": stale}).status_code == 422
    assert read_mission(app, [ME]).mission == "Rest."
    me.post("/mission/back", data={"version": older, "base": fields_on(me)["base"]})
    assert read_mission(app, [ME]).mission == "Bake."


def test_a_long_list_of_versions_says_so_and_can_be_opened_or_deleted(me, app, clock):
    for number in range(25):
        save_mission(app, [ME], Mission(mission=str(number)))
        clock.advance(timedelta(seconds=1))
    assert (len(versions_on(me)), len(versions_on(me, "/mission?all=1"))) == (19, 24)
    assert "all=1" in me.get("/mission").text
    me.post("/mission/forget")
    assert (versions_on(me), read_mission(app, [ME]).mission) == ([], "24")


@pytest.mark.parametrize("broken", [b"valeus: [sleep]", b"mission: 'sleep", b"sleep \x81\x00\xff"])
def test_a_mission_broken_in_the_bucket_is_shown_and_mended(me, app, broken):
    save_mission(app, [ME], Mission(mission="Rest."))
    app.bucket.put(path_of(ME), broken)
    assert re.search("<pre.*sleep", me.get("/mission").text)
    save(me)
    assert read_mission(app, [ME]).mission == "Rest."


@pytest.mark.parametrize(
    ("typed", "named"),
    [({"max_chars:work": "5"}, "仕事"), ({"template:": "{{who}}"}, "{{who}}"), ({"mission": "x" * 20_100}, "110")],
)
def test_a_mistake_is_named_in_the_forms_own_words(me, app, typed, named):
    me.set_cookie("kodama-language", "ja", domain="pages.test")
    error = save(me, **typed).json["error"]
    assert (named in error, "yaml" in error, read_mission(app, [ME])) == (True, False, Mission())


@pytest.mark.parametrize("language", ["en", "ja"])
def test_someone_whose_first_act_is_a_save_keeps_the_pages_language(console, app, language):
    console.application.config["STACK_LANGUAGE"] = None
    console.environ_base["HTTP_ACCEPT_LANGUAGE"] = language
    save(console, mission="Rest.")
    assert get_person(app, person_id("local:me")).language == language


def test_nobody_reaches_another_persons_mission(sign_in, app):
    save_mission(app, [OTHER], Mission(mission="Secret"))
    [theirs], owner = history(app, [OTHER]), sign_in("line:U1", owner=True)
    assert "Secret" not in owner.get("/mission?as=line:U2").text
    for version in (theirs.id, theirs.path, f"../../{OTHER}/history/{theirs.id}", ""):
        for address in ("/mission/compare", "/mission/back"):
            assert owner.post(address, data=fields_on(owner) | {"version": version}).status_code == 422


def test_the_old_address_leads_to_the_form(me, console):
    assert me.get("/edit/mission.yaml").location == "/mission"
    assert console.get("/edit/mission.yaml?as=ann").location == "/mission?as=ann"


def test_only_the_owner_previews_the_prompt_and_it_saves_nothing(me, sign_in, app):
    typed = {"mission": "Sell the #1 chestnuts.", "message": "It is autumn"}
    assert me.post("/mission/preview", data=typed).status_code == 404
    html = sign_in("line:U2", owner=True).post("/mission/preview", data=typed).json["html"]
    assert all(words in html for words in typed.values())
    assert read_mission(app, [OTHER]) == Mission()
