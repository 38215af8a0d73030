"""Reading a date as people and programs write it. One that could be read in two ways is not read."""

import re
from datetime import date

_MONTHS = (
    "january jan januar jänner janvier janv enero ene janeiro "
    "gennaio januari stycznia января січня ocak ledna",
    "february feb februar février févr febrero fevereiro fev "
    "febbraio februari lutego февраля лютого şubat února",
    "march mar märz mars marzo março maart maret marts marca марта березня mart března",
    "april apr avril avr abril abr aprile kwietnia апреля квітня nisan dubna",
    "may mai mayo maio maggio mei maj maja мая травня mayıs května",
    "june jun juni juin junio junho giugno czerwca июня червня haziran června",
    "july jul juli juillet juil julio julho luglio lipca июля липня temmuz července",
    "august aug août agosto augustus augusti agustus sierpnia августа серпня ağustos srpna",
    "september sep sept septembre septiembre setembro settembre września сентября вересня eylül září",
    "october oct oktober okt octobre octubre outubro ottobre października октября жовтня ekim října",
    "november nov novembre noviembre novembro listopada ноября листопада kasım listopadu",
    "december dec dezember dez décembre déc diciembre dic dezembro "
    "dicembre desember grudnia декабря грудня aralık",
)
_MONTH = {name: number for number, listed in enumerate(_MONTHS, start=1) for name in listed.split()}
_YEAR = r"(?P<year>(?:19|20)\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|er|º|\.)?"
_NAME = r"(?P<name>[^\W\d_]{3,12})\.?"
_FORMS = [
    re.compile(rf"(?<![\d.]){form}(?!\d)", re.IGNORECASE)
    for form in (
        _YEAR + r"(?:[-/.]|\. | ?[年년] ?)(?P<month>\d\d?)(?:[-/.]|\. | ?[月월] ?)(?P<day>\d\d?)",
        rf"{_DAY}[ -](?:de |of )?{_NAME},?[ -](?:del? )?{_YEAR}",
        rf"\b{_NAME} {_DAY},? ?{_YEAR}",
        rf"{_YEAR}[ -]{_NAME}[ -]{_DAY}",
        r"(?P<day>\d\d?)\. ?(?P<month>\d\d?)\. ?" + _YEAR,
        r"(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-]" + _YEAR,
        rf"^{_YEAR}(?P<month>\d\d)(?P<day>\d\d)(?:\d{{4,6}})?",
    )
]
HAS_YEAR = re.compile(r"(?:19|20)\d\d")
_UNSET = ("1970-01-01", "1969-12-31", "1900-01-01")


def dates_in(text: str) -> list[tuple[int, int, str]]:
    """Each whole date, in order: where it starts and ends, and as YYYY-MM-DD."""
    if not HAS_YEAR.search(text):
        return []
    found = [(*match.span(), day) for form in _FORMS for match in form.finditer(text) if (day := _day(match))]
    return sorted(found)


def first_date(text: object) -> str | None:
    dates = dates_in(text[:100].strip()) if isinstance(text, str) else []
    return dates[0][2] if dates else None


def _day(match: re.Match[str]) -> str | None:
    parts = match.groupdict()
    if "first" in parts:
        month, day = sorted((int(parts["first"]), int(parts["second"])))
        if day <= 12 and day != month:
            return None
    else:
        month = _MONTH.get(parts["name"].lower(), 0) if "name" in parts else int(parts["month"])
        day = int(parts["day"])
    try:
        written = date(int(parts["year"]), month, day).isoformat()
    except ValueError:
        return None
    return None if written in _UNSET else written
