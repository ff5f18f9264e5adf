"""The scenes. Only the model's words are scripted; everything else on the screen is what the handlers did."""

from dataclasses import replace
from datetime import timedelta

from kodama.memory import store
from kodama.people import codes
from kodama_cli.demo.theatre import Theatre
from kodama_cli.standins.model import Answer, ModelRequest


def closed(theatre: Theatre) -> None:
    line, aki = theatre.line.standin, theatre.on_line
    signed = line.say(aki.id, theatre.text("hello"))
    forged = replace(signed, body=signed.body + b" ")
    theatre.aside("forged", status=line.deliver(forged, theatre.stack.request).status)
    theatre.say(aki, theatre.text("hello"))
    theatre.say(aki, codes.issue(theatre.stack.app, "pair", lifetime=timedelta(hours=1)))


def past_self(theatre: Theatre) -> None:
    aki = theatre.on_line
    theatre.script("noted")
    theatre.say(aki, theatre.text("note"))
    theatre.clock.advance(timedelta(days=90))
    theatre.stack.advance(timedelta(hours=1))  # The note is read in the background, before a line is scripted.
    theatre.aside("months_pass")
    theatre.script("answer", used=[1])
    theatre.say(aki, theatre.text("question"))
    theatre.clock.advance(timedelta(minutes=6))
    assert aki.last_request is not None
    theatre.aside("redelivered", count=len(aki.send(aki.last_request).messages))
    theatre.ask(aki, "why", "why")


def reminder(theatre: Theatre) -> None:
    aki = theatre.on_discord
    for request in ("remind", "sooner", "agenda"):
        theatre.say(aki, theatre.text(request))
    theatre.script("reminding")
    theatre.wait(timedelta(hours=1, minutes=1), aki)


def trio(theatre: Theatre) -> None:
    aki, room = theatre.on_discord, theatre.discord.room()
    theatre.ask(aki, "everyone", "cast", room, which="all")

    def respond(request: ModelRequest) -> Answer:
        names = {who: theatre.text(f"name_{who}") for who in ("gonroku", "lenora", "nimbo")}
        persona = request.text.partition("- help:")[2].split("## ")[0]  # It follows the list of requests.
        return {"reply": theatre.text(max(names, key=lambda who: persona.count(names[who])))}

    theatre.model.respond = respond
    theatre.say(aki, theatre.text("dinner"), room)


def inner_life(theatre: Theatre) -> None:
    aki = theatre.on_discord
    answers: dict[str, Answer] = {
        "Wanting": {"topic": theatre.text("topic"), "outcome": theatre.text("outcome")},
        "Planning": {"steps": [theatre.text("step")]},
        "Finding": {"summary": theatre.text("finding"), "opinion": theatre.text("opinion"), "links": []},
    }
    theatre.model.respond = lambda request: answers.get(request.schema_name, {"reply": theatre.text("curious")})
    theatre.say(aki, theatre.text("cast"))
    theatre.say(aki, theatre.text("stimulus"))
    theatre.ask(aki, "research", "research", text="on")
    theatre.wait(timedelta(hours=4), aki)
    theatre.ask(aki, "notes", "notes")


def your_data(theatre: Theatre) -> None:
    aki, app = theatre.on_line, theatre.stack.app
    theatre.aside("kept", count=len(store.everything(app, aki.scope)))
    theatre.press(aki, theatre.ask(aki, "erase", "erase"))
    theatre.aside("kept", count=len(store.everything(app, aki.scope)))


SCENES = (closed, past_self, reminder, trio, inner_life, your_data)
