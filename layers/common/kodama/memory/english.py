"""English words as search terms."""

import unicodedata
from functools import lru_cache

from kodama.lazy_packages import put_off_index

# The package itself would load the stemmers of over thirty languages.
put_off_index("snowballstemmer")
from snowballstemmer.english_stemmer import EnglishStemmer  # noqa: E402

_STOP_WORDS = """
a about above after again against all almost also am among an and another any anybody anyone anything are aren't
around as at be because been before being below between both but by can can't cannot could couldn't did didn't do does
doesn't doing don't done down during each either else even ever every for from further had hadn't has hasn't have
haven't having he her here hers herself him himself his how however i if in into is isn't it its itself just let may
me might mine more most much must my myself neither no nor not now of off oh ok okay on once only onto or other others
our ours ourselves out over own per please quite rather really same shall she should shouldn't so some somebody
someone something still such than that the their theirs them themselves then there these they this those though
through to too toward towards under until up upon us very was wasn't we were weren't what whatever when where whether
which while who whom whose why will with within without won't would wouldn't yeah yep yes yet you your yours yourself
dont didnt im ive gonna wanna
"""

# Forms that no stemmer can trace to their base. Those that are also other words (rose, ground, bit) are left out.
_IRREGULAR = """
become:became begin:began,begun bend:bent bite:bitten blow:blew,blown break:broke,broken bring:brought
build:built burn:burnt buy:bought catch:caught child:children,kid,kids choose:chose,chosen come:came deal:dealt dig:dug
draw:drew,drawn dream:dreamt drink:drank,drunk drive:drove,driven eat:ate,eaten fall:fell,fallen feed:fed feel:felt
fight:fought find:found fly:flew,flown foot:feet forget:forgot,forgotten forgive:forgave,forgiven freeze:froze,frozen
get:got,gotten give:gave,given go:went,gone,goes grow:grew,grown hang:hung hear:heard hide:hid,hidden hold:held
keep:kept knife:knives know:knew,known lead:led learn:learnt leave:left lend:lent lose:lost make:made man:men mean:meant
meet:met mouse:mice pay:paid ride:rode,ridden ring:rang run:ran say:said see:saw,seen seek:sought sell:sold send:sent
shake:shook shoot:shot show:shown sing:sang,sung sit:sat sleep:slept speak:spoke,spoken spend:spent stand:stood
steal:stole,stolen stick:stuck swim:swam,swum take:took,taken teach:taught tell:told think:thought throw:threw,thrown
tooth:teeth understand:understood wake:woke,woken wear:wore,worn wife:wives win:won woman:women write:wrote,written
mother:mom,mum,moms,mommy,mummy,mama father:dad,dads,daddy,papa grandmother:grandma,granny grandfather:grandpa
favorite:favourite,favourites,fave,fav color:colour,colours neighbor:neighbour,neighbours theater:theatre
center:centre photo:photograph,photographs,picture,pictures,pic,pics movie:film,films bike:bicycle,bicycles
"""

# Words that frame a question without being its subject.
_LIGHT_WORDS = """
ago ask back come day favorite feel get give go good happen kind know last like likely look lot make many mean mention
need one put recall remember remind say see sort stuff take talk tell thing think time try type use usually want way
well
"""

# What is done with a thing, and often goes unsaid: "Ramen for lunch" is eating it.
_EVERYDAY_VERBS = "attend buy call cook drink eat finish meet order play read start visit watch"

_STOP = frozenset(_STOP_WORDS.split())
_BASE = {form: base for base, forms in (item.split(":") for item in _IRREGULAR.split()) for form in forms.split(",")}


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """The term for a lower-case word, or nothing for a stop word."""
    bare = word.partition("'")[0] if word.endswith(("'s", "'m", "'re", "'ve", "'d", "'ll")) else word
    if bare in _STOP:
        return ""
    if bare < "\u0250":  # Only Latin letters lose their accents; in other scripts a mark can make another word.
        bare = "".join(c for c in unicodedata.normalize("NFD", bare) if not unicodedata.combining(c))
    # A stemmer keeps the word that it is working on, so threads cannot share one.
    return str(EnglishStemmer().stemWord(_BASE.get(bare, bare)))


LIGHT = frozenset(map(stem, _LIGHT_WORDS.split()))
EVERYDAY_VERBS = frozenset(map(stem, _EVERYDAY_VERBS.split()))
