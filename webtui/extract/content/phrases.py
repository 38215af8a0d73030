"""What sites write around a text. Each pattern is matched against lower case."""

import re


def _any(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives))


OTHER_PAGES = _any(
    r"(?:related|similar|recommended|popular|trending|latest|recent|more|other|top|featured|most \w+)"
    r"(?: \w+)? (?:stories|articles?|posts?|news|content|reads?|reading|coverage|threads|topics|products"
    r"|items|videos|headlines|blogs?)\b.*",
    r"more (?:from|on|in|like this|to \w+)\b.*|related|recommended(?: for you)?|trending(?: now)?",
    r"most (?:read|popular|viewed)|(?:read|up) next|(?:read|explore) more|keep reading|don.t miss.*",
    r"(?:you|you.ll) (?:may|might|could|will)? ?(?:also )?(?:like|love|enjoy|be interested).*",
    r"(?:customers|people) (?:who|also) .*|frequently bought.*|recently viewed.*|complete the look",
    r"pairs well.*|editor.s.? picks|what to read next|also (?:read|on .*)|read also|sponsored.*",
    r"around the web|mehr (?:zum thema|aus|von).*|(?:ähnliche|weitere) (?:artikel|beiträge).*",
    r"das könnte .* interessieren|[àa] lire (?:aussi|également)|lire aussi|sur le même \w+",
    r"articles (?:similaires|liés)|(?:también )?te puede interesar|\w+ relacionad[ao]s|leggi anche",
    r"(?:leia|veja) (?:também|mais)|articoli correlati|lees ook|читайте также",
    r"相关(?:文章|阅读|新闻|推荐)|関連記事|관련 ?기사",
)
ENTRIES = _any(r"latest|recent|featured|top|popular|trending")
REVIEWS = _any(
    r"(?:[\w ]{0,30} )?(?:reviews|ratings)(?: (?:&|and) \w+)?(?: \(?[\d,]+\)?)?",
    r"what .{0,30} (?:are )?say(?:ing)?.*",
)
AFTER_THE_END = _any(
    r"about (?:the )?(?:authors?|writer|us)|written by .*|(?:meet the|author) (?:author|bio)",
    r"more from .*|(?:related|recommended|similar)(?: (?:stories|articles|posts|news|content))?",
    r"read next|you m\w+ also like.*|share (?:this|the) (?:article|story|post)|\d+ comments",
    r"leave a (?:comment|reply)|join the conversation",
)
LABEL = _any(
    r"advertisement|sponsored|anzeige|werbung|publicit[ée]|publicidade?|pubblicità|реклама",
    r"(?:story|article) continues (?:below|after).*|scroll to continue.*|continue reading.*",
    r"(?:show|hide|toggle|view) caption|(?:enlarge|expand)(?: this)? image|image \d+ of \d+",
    r"click to (?:expand|enlarge|share|print|email).*|tweet|pin it|like this|copy link|link copied",
    r"share(?: (?:on|via|to) \w+| (?:this|it)(?: \w+)?(?: with \w+)?| (?:the )?(?:article|story))?",
    r"\d+ (?:min(?:ute)?s? read|shares?|comments?)|reading time.*|listen to (?:this|the) \w+",
    r"(?:leave|add|post) a (?:comment|reply)|back to top|loading|(?:table of )?contents",
    r"(?:posted in|filed under|tags|tagged|topics|categories)(?::.*)?",
    r"(?:previous|next) (?:post|article|story).*",
)
NETWORK = _any(r"facebook|twitter|linkedin|pinterest|whatsapp|reddit|flipboard|email|print")
# The rest of a credit is names: it has no full stop but after an initial or in an address.
_NAMES = r"(?:[^.]|\.\S|(?<=\b\w)\.){0,80}\.?\)?"
CREDIT = _any(
    r"\(?(?:(?:top|main|featured?|header|lead|file) )?(?:photo(?:graph)?|image|picture|illustration|foto"
    r"|bild)s?(?: credits?| source| courtesy(?: of)?)?(?::| by | via | courtesy | ©)(?! ?[`\d]|.*\d\.\d)"
    + _NAMES,
    r"\(?(?:credit:(?! ?\W?\d)|courtesy(?: of|:)|©|image (?:copyright|source))" + _NAMES,
)
AGENCY = _any(r"(?:[/|(] ?|via )(?:getty images|reuters|shutterstock|unsplash|afp|ap photo|istock|alamy)\b")
BYLINE = _any(
    r"(?:(?:written |story |words |posted )?by|author:|von|par|por) (?!\d)(?:[^.!?]|(?<=\b\w)\.){0,100}$",
    r"(?:first |last )?(?:published|updated|posted|modified)\b[^.]{0,20}\d.{0,50}$",
)
POINTER = _any(
    r"\W*(?:related(?: \w+)?|read(?: more| also| next| this)?|also(?: read| see)?|see (?:also|more)"
    r"|more(?: \w+)?|watch|recommended|don.t miss|must read|up next|next|previous|lire aussi"
    r"|lesen sie auch|leia também) ?[:|>»–-]"
)
INVITATION = _any(
    r"\W*(?:(?:learn|read|see|find out|discover) (?:more|about|how|why)|check out|click here)\b"
)
APPEAL = _any(
    r"s(?:ign(?:ing)? up|ubscribe)\b.{0,60}\b(?:newsletters?|inbox|our)\b|your inbox",
    r"s(?:ign up|ubscribe) (?:here|now|today)|like us on facebook",
    r"follow (?:us|me|him|her|@?\w+(?: \w+){0,2}) on (?:twitter|facebook|instagram|x|social)\b",
    r"(?:may|might|will) (?:earn|receive|get) (?:an? )?(?:\w+ )?commission|affiliate links?",
    r"all rights reserved|may not be published, broadcast|please share|share this (?:article|story|post)",
    r"download our \w* ?app|become a (?:paid )?(?:member|subscriber)|support (?:our|independent) journalism",
    r"click here to|can be reached at|(?:contact|email) (?:him|her|the (?:author|reporter)) at",
    r"(?:us|me) know .{0,40}in the comments|in the comments below",
)
