"""The English phrases. The first that fits wins."""

from kodama.requests.table import maybe, phrase

WRAPPING = (
    r"(?:(?:hey|hi|oh|ok|okay|no|oops|sorry|wait|actually|also|and|now|just|please|pls|(?:can|could|would"
    r"|will) (?:you|u))"
    r"\b[,!. ]*)*(.+?)(?:[, ]+(?:please|pls|thanks|thank you|for me|ok|okay))*[.!? ]*"
)
"""The politeness around a phrase."""

_IT = "(?:it|that|this|that one|the last one)"
# Several things joined by "and" are left to a model.
_WORDS = r"(?:(?!\b(?:and|all|but|except|every|other)\b|[,.;]).){1,50}?"
_REMINDER = rf"(?:(?:the|my|that|this) )?(?:(?P<which>{_WORDS}) )??reminder"
_WHEN = r"(?P<when>.{1,60}?)"
_DAY = r"(?P<when>today|tonight|tomorrow|(?:this|next) week(?:end)?|(?:mon|tues|wednes|thurs|fri|satur|sun)day)"
_LENGTH = r"(?:\d+|an?|one|two|three|five|ten|half an) ?(?:min(?:ute)?s?|hours?|hrs?|days?|weeks?|[mh])"
_SILENCE = rf"(?: (?P<when>today|tonight|(?:for (?:the rest of )?the day)|for {_LENGTH}|(?:until|till) [\w: ]{{1,20}}))"
_SERVER = "(?:(?:the|this) (?:whole |entire )?server|every channel|all (?:the )?channels)"
_I_WANT = "(?:how (?:do|can) i |i want to |i'd like to |can i )?"
_SHOW = "(?:show|list)(?: me)?"
_PHOTO = "(?:photo|picture|pic)s?"
_PAGES = "(?:my (?:web )?pages?|the (?:web ?)?pages|the web (?:app|version))"
_SPOKEN = "(?:the )?(?:voice|spoken|audio) (?:replies|answers)"

PHRASES = [
    phrase("help", r"help|help me use this|what (?:else )?can (?:you do|i (?:ask|say)(?: you)?)|how does this work"),
    phrase("undo", rf"undo(?: {_IT})?"),
    phrase("forget", r"(?:forget|delete) (?:that|this|my last message|what i just (?:said|wrote|told you))"),
    phrase("agenda", rf"{_SHOW} (?:all )?(?:my |the )?reminders|(?:what are )?my reminders"),
    phrase(
        "agenda",
        rf"(?:(?:what|which) reminders (?:do i have|are set)|(?:do i have )?any reminders)(?: (?:for |on )?{_DAY})?",
    ),
    phrase("agenda", rf"what(?:'?s| is) (?:coming up|(?:on )?(?:my|the) (?:agenda|schedule))(?: (?:for |on )?{_DAY})?"),
    phrase("agenda", rf"what(?:(?:'?s| is) on| do i have(?: on)?| have i got(?: on)?) (?:for )?{_DAY}"),
    phrase("agenda", rf"(?:{_SHOW} |what(?:'?s| is) )?{_DAY}'?s (?:agenda|schedule|reminders)"),
    phrase("cancel", r"(?:cancel|delete|remove) all(?: of)?(?: my| the)? reminders", which="all"),
    phrase("cancel", rf"(?:cancel|delete|remove|stop|turn off) {_REMINDER}"),
    phrase(
        "cancel",
        rf"(?:(?:cancel|delete|remove) (?:the|my) reminder|stop reminding me) (?:to|about) (?P<which>{_WORDS})",
    ),
    maybe("cancel", rf"cancel {_IT}"),
    phrase("snooze", rf"snooze(?: {_IT}| (?:the|that) (?:last )?reminder)?(?: (?P<when>(?:for )?{_LENGTH}|\d+))?"),
    maybe("snooze", rf"(?:(?:say|tell me)(?: {_IT})? )?again (?P<when>(?:in|at) .{{1,30}})"),
    maybe("skip", rf"skip (?:{_IT}|the next one)"),
    maybe("done", r"done"),
    maybe("move", rf"(?:make|change|move|reschedule) {_IT}(?: to| for)? {_WHEN}(?: instead)?"),
    maybe("move", rf"(?:push|put|bring) {_IT} {_WHEN}"),
    maybe("move", rf"(?:change|move|reschedule) {_REMINDER} (?:to|for) {_WHEN}(?: instead)?"),
    maybe("move", rf"(?:(?:remind|tell) me )?{_WHEN} instead"),
    phrase("mute", rf"(?:(?:be|keep|stay) quiet|mute(?: yourself)?){_SILENCE}?"),
    maybe("mute", rf"(?:leave me alone|(?:don'?t|do not) (?:message|disturb|bother) me){_SILENCE}"),
    phrase("unmute", r"unmute(?: yourself)?"),
    phrase("language", r"(?:speak|talk|reply|answer|switch)(?: to me)?(?: in| to)? (?P<text>english|japanese)"),
    phrase("voice", rf"(?:turn|switch) (?P<text>on|off) {_SPOKEN}"),
    phrase("voice", rf"(?:(?:turn|switch) )?{_SPOKEN} (?P<text>on|off)"),
    phrase("voice", r"(?:answer|reply)(?: to)?(?: me)? (?:aloud|out loud|by voice|with (?:your )?voice)", text="on"),
    phrase("voice", rf"(?:stop|no more) {_SPOKEN}|(?:answer|reply) (?:in|with) text only", text="off"),
    phrase("keep_photos", rf"(?:start keeping|keep|save) my (?:journal )?{_PHOTO}(?: too| from now on)?", text="on"),
    phrase("keep_photos", rf"(?:stop (?:keeping|saving)|(?:don'?t|do not) (?:keep|save))(?: my)? {_PHOTO}", text="off"),
    phrase("keep_photos", r"(?:delete|remove) (?:all )?(?:my|the) (?:kept |saved )?photos", text="remove"),
    phrase(
        "photos",
        rf"(?:show me|let me see|can i see) (?P<which>(?:(?:the|my|that|those)(?: {_WORDS})?|{_WORDS}'s) {_PHOTO}"
        rf"(?: (?:of|from|with|at|i took|i sent)(?: {_WORDS})?)?|{_PHOTO} from {_WORDS})",
    ),
    phrase("mode", r"(?:stop|end|leave|exit|turn off) journal mode", text="reply"),
    maybe(
        "mode",
        r"(?:you can )?(?:start (?:answering|replying|responding|talking)|answer|reply|respond|talk)(?: to)?(?: me)?"
        r" again(?: now)?",
        text="reply",
    ),
    phrase("mode", r"(?:(?:switch|go back|back) to )?(?P<text>journal|reply) mode"),
    phrase(
        "cast", r"(?:(?:i want to|i'd like to|can i|let me) )?(?:talk|speak|chat) (?:to|with) (?:someone|somebody) else"
    ),
    maybe(
        "cast",
        r"(?:(?:(?:i want to|i wanna|i'd like to|can i|let me) )?(?:talk|speak|chat) (?:to|with)"
        r"|switch to) (?P<which>.{1,40})",
    ),
    maybe("redo", r"(?:say|put) (?:that|it) (?:again,? differently|differently|another way)|rephrase that|try again"),
    maybe("redo", r"(?:(?:say|make) (?:that|it) )?shorter|too long", text="shorter"),
    maybe("redo", r"(?:(?:say|make) (?:that|it) )?longer|go long", text="longer"),
    phrase("errands", rf"{_SHOW} (?:my |the )?errands|what are you (?:looking into|researching) for me"),
    phrase("errand_cancel", r"(?:cancel|stop) all(?: of)?(?: my| the)? errands", which="all"),
    phrase("errand_cancel", rf"(?:cancel|stop) (?:the|my|that) (?:(?P<which>{_WORDS}) )??errand"),
    maybe("errand_cancel", rf"stop (?:looking into|researching) (?P<which>{_WORDS})"),
    maybe("errand", r"(?:look into|do some research (?:on|into|about)) (?P<text>[^.!?;]+)"),
    maybe(
        "errand", r"(?:research|look up|find out(?: about)?) (?P<text>[^.!?;]+?),? and (?:get back to me|let me know)"
    ),
    maybe(
        "catch_up",
        r"(?:(?:so|i'?m back|back)[,!. ]+)*(?:what(?:(?: did| have|'?d|'?ve)? i| did we) miss(?:ed)?"
        r"|(?:did i miss|have i missed) (?:anything|much)|catch me up|fill me in|bring me up to speed"
        r"|(?:give me a )?recap|what (?:were|have) (?:you|we|people|they|y'?all)(?: all| guys)? (?:been )?talking about"
        r"|what(?:'?s| has)? happened(?= while))(?: here)?(?: while i was (?:away|gone|out|asleep))?",
    ),
    phrase("join_server", rf"(?:join|(?:talk|answer) (?:in|on)) {_SERVER}"),
    phrase("leave", rf"leave {_SERVER}", which="server"),
    maybe("cast_server", rf"(?:use|put|cast) (?P<which>.{{1,40}}) (?:in|on|for) {_SERVER}"),
    phrase("memories", rf"{_SHOW} my (?:latest |recent )?memories"),
    phrase("mission", rf"{_SHOW} my mission"),
    phrase("settings", rf"{_SHOW} (?:my |the )?settings"),
    phrase("web", rf"{_I_WANT}(?:open|(?:sign|log) (?:me )?in to|(?:give|send) me a link to) {_PAGES}"),
    phrase("web", rf"(?:show me|{_I_WANT}see) my pages"),
    phrase("web", rf"{_I_WANT}(?:open|see|read) my (?:journal|diary) (?:in (?:a|the|my) browser|on the web)"),
    phrase("web_off", rf"(?:sign|log)(?: me)? ?out(?: (?:of|from) {_PAGES}| everywhere)|(?:sign|log) me out"),
    phrase("usage", rf"{_SHOW} my usage"),
    phrase("import", r"(?:how (?:do|can) i |i want to |can i )?import (?:my |a )?(?:diary|journal|chats?|files?)"),
    phrase("import_undo", r"undo (?:the|that|my) (?:last )?import"),
    phrase("character", rf"{_I_WANT}(?:make|create|add|import) a (?:new )?character(?: card)?"),
    phrase("character", r"(?:make|create) (?:me )?a (?:new )?character(?:: ?| (?=who |called |named ))(?P<text>.+)"),
    phrase("character_remove", rf"{_I_WANT}(?:remove|delete) (?:a character|the character (?P<which>{_WORDS}))"),
    phrase("invite", rf"{_I_WANT}invite (?:someone|somebody|a friend) to (?:kodama|(?:talk to|use) (?:you|kodama))"),
    phrase("invite", r"(?:how (?:do|can) i )?invite (?:someone|somebody)|(?:make|give me) an? (?:invite|pairing) code"),
    phrase("export", r"export (?:all )?my data"),
]
