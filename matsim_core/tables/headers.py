"""What a header's words say about its column. They are evidence; its cells are more."""

import re
from functools import lru_cache

from matsim_core.tables.units import header_unit

_ID = r"id|ids|index|idx|no|nr|num|number|key|uuid|code|#|n°|serial|s/n|sl"
_THING = (
    r"sample|specimen|row|run|batch|lot|heat|melt|cast|ref|refs|reference|paper|source|entry|lit"
    r"|quelle|literatur|probe|réf|источник|образец|文献|编号|序号"
)
_LABEL = re.compile(
    rf"(?!\d+$)(?:(?:{_ID}|{_THING}|alloy|steel|test|unnamed|identifier|in the file|\d+)(?: |$))+"
    rf"|.*(?:\b(?:id|idx|no|nr|uuid|doi|year|date|ref|reference|citation|url|page)|key)"
    rf"|(?:{_THING}) (?:{_ID})\b.*"
)
_CONDITION = re.compile(
    r"anneal|process|route|treat|ag(e)?ing|quench|sinter|cooling|mill|test|measur\w* temp"
    r"|\btemper(a?ing|ed)?\b|normali[sz]\w* temp|austeniti[sz]|homogeni[sz]|rolling|condition"
    r"|anlass|glüh|^t$"
    r"|^(temperature|temp|time|pressure|load|frequency)\b"
)
# In the order in which they are suggested as the target.
_PROPERTIES = (
    r"^y$|\btarget\b|\bresponse\b",
    r"curie(?! weiss)|\bt ?c(\b|exp)",
    r"hardness|\bhv\b",
    r"yield|\bys\b",
    r"coerciv|\bh ?c\b",
    r"magneti[sz]ation|saturation|\bm ?s?\b|remanence|\bbr\b|moment",
    r"neel|néel|\bt ?n\b|strength|\buts\b|modulus|elongation|resistiv|conductiv|permeab|band ?gap"
    r"|formation|loss|anisotropy|magnetostriction|seebeck",
    r"(proof|flow|tensile|fracture|rupture|peak|ultimate) stress|reduction (of|in) area"
    r"|area reduction|toughness|impact|charpy|fatigue|ductility|(fracture|failure) strain"
    r"|strain (at|to) |creep|\bwear\b|corrosion"
    r"|^(ra|roa|el|rm|rp ?0 ?2|re[hl]|a5|hr[bc]|hbw?|hv\d+|kic|k1c|dbtt|σ ?\w{1,3})$",
)
UNKNOWN_PROPERTY = len(_PROPERTIES)
# Results of one study, and handbook or calculated descriptors in another.
_EITHER = re.compile(r"modulus|resistiv|conductiv|band ?gap|formation|moment")
_ERROR = re.compile(r"\b(err|error|std|stdev|sd|esd|uncertainty|deviation)\b|±|\+/-")
_HEADING = re.compile(r"\b(formula|composition|compound|alloy|material|name|sample|file)\b")


@lru_cache(4096)
def words(header: str) -> str:
    """In small letters, without punctuation and without a unit in brackets."""
    name = re.sub(r"(?<=\S)\s*[(\[](?!hv)[^()\[\]]*[)\]]\s*$", "", header.lower())
    return " ".join(re.sub(r"[_\-.,:()\[\]]", " ", name).split())


def property_rank(header: str) -> int:
    """Low for the best known properties; `UNKNOWN_PROPERTY` if it names none."""
    matching = (k for k, pattern in enumerate(_PROPERTIES) if re.search(pattern, words(header)))
    return next(matching, UNKNOWN_PROPERTY)


def named_role(header: str) -> str | None:
    """ "property", "condition" or "label", if its words say so."""
    if property_rank(header) < UNKNOWN_PROPERTY:
        return "property"
    if _LABEL.fullmatch(words(header)) and not header_unit(header):
        return "label"
    return "condition" if _CONDITION.search(words(header)) else None


def may_be_descriptor(header: str) -> bool:
    """A property that is often known before anything is measured."""
    return bool(_EITHER.search(words(header)))


def names_an_error(header: str) -> bool:
    return bool(_ERROR.search(header.lower().replace("_", " ")))


def is_unnamed(header: str) -> bool:
    return bool(re.fullmatch(r"Column \d+", header))


def may_be_temperature(header: str) -> bool:
    return bool(re.search(r"temp|curie|n[eé]el|melt|\bt ?[a-z]?\d?\b|\btc", words(header)))


def names_materials(header: str) -> bool:
    return bool(_HEADING.search(words(header)))


def sounds_like_a_header(cell: str) -> bool:
    return bool(named_role(cell) or header_unit(cell) or names_materials(cell))
