"""The words in dates, in English, Greek and Turkish. Each pattern is for one whole, folded word."""

import re
from functools import lru_cache

MONTHS = (
    r"jan(?:uary)?|ιαν\w*|γενν?αρ\w*|ocak|oca|i",
    r"feb(?:ruary)?|φεβ\w*|φλεβαρ\w*|subat|sub|ii",
    r"mar(?:ch)?|μαρ|μαρτ(?:ιο\w*|ησ?)?|mart|iii",
    r"apr(?:il)?|απρ\w*|nisan|nis|iv",
    r"may|μαι|μαιο\w*|μαησ?|mayis|v",
    r"june?|ιουν\w*|haziran|haz|vi",
    r"july?|ιουλ\w*|temmuz|tem|vii",
    r"aug(?:ust)?|αυγ\w*|agustos|agu|viii",
    r"sep(?:t|tember)?|σεπ\w*|eylul|eyl|ix",
    r"oct(?:ober)?|ο[κχ]τ\w*|ekim|eki|x",
    r"nov(?:ember)?|νοε\w*|νιοβρ\w*|kasim|kas|xi",
    r"dec(?:ember)?|δεκ|δεκεμ\w*|aralik|ara|xii",
)
DECADES = {
    20: r"twenties|εικοσι|yirmil[ie]\w*",
    30: r"thirties|τριαντα|otuzl[ua]\w*",
    40: r"forties|σαραντα|kirkl[ia]\w*",
    50: r"fifties|πενηντα|ellil[ie]\w*",
    60: r"sixties|εξηντα|altmisl[ia]\w*",
    70: r"seventies|εβδομηντα|yetmisl[ie]\w*",
    80: r"eighties|ογδοντα|seksenl[ie]\w*",
    90: r"nineties|ενενηντα|doksanl[ia]\w*",
}
UNDATED = re.compile(
    r"[\W_]*(?:n\W*[da]|s\W*d|no date|undated|(?:date )?unknown|χ\W*[χη]|αχρονολογητ\w+|αγνωστ\w+"
    r"|χωρισ (?:ημερομηνια|χρονολογια)|t\W*y|tarihsiz|(?:tarih )?yok|bilinmiyor|belirsiz)?[\W_]*"
)
_MEANINGS = {
    "before": r"<|before|pre|prior|earlier|πριν|προ|προτου|νωριτερα|once\w*|evvel\w*",
    "after": r">|after|post|later|μετα|υστερα|αργοτερα|επειτα|sonra\w*",
    "until": r"<=|≤|until|till|by|up|to|latest|μεχρι|εωσ|ωσ|ισαμε|αργοτερο|kadar|dek|gec",
    "since": r">=|≥|since|from|onwards?|earliest|απο|εξησ|νωριτερο|itibaren|beri|erken",
    "about": r"~|≈|c|ca|circa|about|around|approx\w*|περιπου|περι?|γυρω|κοντα|civar\w*|dolay\w*"
    r"|yaklasik|takriben|tahmin\w*|sular\w+|siralar\w*",
    "perhaps": r"[?;]|probably|possibly|perhaps|maybe|μαλλον|ισωσ|πιθαν\w*|muhtemel\w*|belki"
    r"|galiba|olasi\w*",
    "early": r"early|beginning|αρχ(?:η|εσ)|bas(?:i|lar)\w*",
    "mid": r"mid|middle|μεσα|orta\w*",
    "late": r"late|end|τελ(?:η|οσ)|son(?:u|lar)\w*",
    "decade": r"decades?|δεκαετ\w*",
    "not": r"not?|οχι|degil",
    "or": r"and|or|και|η|ve|veya|ya",
    # They name a part of the year, so what is before them may lie in the same year.
    "season": r"spring|summer|autumn|fall|winter|easter|christmas|carnival|ανοιξη\w*|καλοκαιρ\w*"
    r"|φθινοπωρ\w*|χειμων\w*|πασχα|χριστουγενν\w*|αποκρι\w*|(?:ilk|son)?bahar\w*|yaz(?:i\w*)?"
    r"|guz\w*|kis(?:i\w*)?|ramazan\w*|kurban|bayram\w*",
    "nothing": r"the|of|in|on|at|than|between|years?|recorded|το|του|τον|τη[νσ]?|τα|τισ|των"
    r"|στ(?:ο|ον|α|η|ην|ισ)|μεταξυ|αναμεσα|ετοσ|ετουσ|με|ile|ila|arasi\w*|yil\w*|sene\w*|ay\w{0,4}"
    r"|en|[dt][ae]n?|y?[aeiu]|n?[iu]n",
}


@lru_cache(4096)
def meaning_of(word: str) -> str | None:
    return next((name for name, words in _MEANINGS.items() if re.fullmatch(words, word)), None)


@lru_cache(4096)
def month_of(word: str) -> int:
    return next(number for number, names in enumerate(MONTHS, 1) if re.fullmatch(names, word))
