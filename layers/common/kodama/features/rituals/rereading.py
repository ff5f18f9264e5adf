"""Reading past reviews, and deciding on a proposed edit to the mission."""

import re

from kodama.aws.keys import Key
from kodama.chat import screening as guarding
from kodama.chat.context import Visit
from kodama.features.rituals.message import draft_of
from kodama.memory.missions import read_mission, save_mission
from kodama.memory.reviews import Review, latest_reviews, review_key
from kodama.messages.outgoing import Outgoing, notice
from kodama.texts import Problem
from kodama.when import dates

_A_PAGE = 8
_ID = re.compile(r"\d{14}#[a-z]{1,12}")


def list_reviews(visit: Visit, page: str) -> Outgoing:
    number = max(1, int(page)) if page.isdecimal() and len(page) < 4 else 1
    reviews = latest_reviews(visit.app, visit.scopes, number * _A_PAGE + 1)[(number - 1) * _A_PAGE :]
    if not reviews:
        return visit.tell("rituals.no_reviews", visit.button("rituals.all_button", "/rituals"))
    buttons = [
        visit.button(
            f"rituals.read_{review.kind}_button",
            f"/rituals read {review.id}",
            day=dates.day(review.time, visit.person.zone, visit.language),
        )
        for review in reviews[:_A_PAGE]
    ]
    older = [visit.button("rituals.older_button", f"/rituals reviews {number + 1}")] if reviews[_A_PAGE:] else []
    return visit.tell("rituals.which_review", *buttons, *older)


def read_review(visit: Visit, id_: str) -> Outgoing:
    _, review = _find(visit, id_)
    visit.cite(review.sources)
    back = visit.button("rituals.reviews_button", "/rituals reviews")
    shown = notice(review.text, *draft_of(visit, review).buttons, back)
    return shown.but(bubbles=shown.bubbles + guarding.care(visit).bubbles) if review.gentle else shown


def accept(visit: Visit, id_: str) -> Outgoing:
    key, review = _find(visit, id_)
    if review.proposal is None:
        raise Problem("rituals.already_decided")
    mission = read_mission(visit.app, visit.scopes)
    if (edited := review.proposal.applied_to(mission)) != mission:
        save_mission(visit.app, visit.scopes, edited)
    visit.afterwards(close_proposal, partition=key.partition, name=key.name)
    return visit.tell("rituals.accepted", visit.button("rituals.mission_button", "/mission"), new=review.proposal.new)


def decline(visit: Visit, id_: str) -> Outgoing:
    key, review = _find(visit, id_)
    if review.proposal is None:
        raise Problem("rituals.already_decided")
    visit.afterwards(close_proposal, partition=key.partition, name=key.name)
    return visit.tell("rituals.declined")


def close_proposal(visit: Visit, partition: str, name: str) -> None:
    visit.app.table.update(Key(partition, name), Review, lambda review: review and review.but(proposal=None))


def _find(visit: Visit, id_: str) -> tuple[Key, Review]:
    keys = [review_key(scope, id_) for scope in visit.scopes] if _ID.fullmatch(id_) else []
    if not (found := visit.app.table.get_many(keys, Review)):
        raise Problem("rituals.no_such_review")
    return next(iter(found.items()))
