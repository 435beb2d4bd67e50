"""Finds what should not be repeated from a video's speech or screen: addresses, numbers and secrets."""

import re

_AT, _DOT = r"(?:@|at|arroba|arobase|chiocciola|собака)", r"(?:dot|punto|ponto|point|punkt|titik|точка)"
_SPOKEN_NAME = rf"[\w.+-]{{1,40}}+(?:\ (?:{_DOT}|underscore|dash)\ [\w-]++|\ \d++){{0,4}}"
_MAIL_HOST = r"(?:g\ ?mail|hotmail|outlook|yahoo|icloud|proton\ ?mail|gmx)"
_DIGIT_WORDS = """
    zero oh one two three four five six seven eight nine double triple
    cero uno dos tres cuatro cinco seis siete ocho nueve um dois três quatro sete oito nove
    zéro un deux trois quatre cinq sept huit neuf null eins zwei drei vier fünf sechs sieben acht neun
"""
_DIGIT = rf"(?:{'|'.join(_DIGIT_WORDS.split())}|\d{{1,4}})\b"
_SECRET = r"""(?:
    pass\ ?(?:word|code|phrase)|passwd|pwd|pin(?:\ code|\ number)?|cvv|ssn|iban|user\ ?name|login|secret
    |(?:api|access|secret|private|licen[cs]e|product|stream|recovery|wi-?fi)[\ _-]?(?:key|token|code)|token
    |(?:seed|recovery)\ phrase|(?:security|verification|door|gate)\ code|e-?mail(?:\ address)?|home\ address
    |(?:account|card|phone|passport|security)\ number
    |contraseña|senha|mot\ de\ passe|passwort|kennwort|kata\ sandi|пароль|密码|密碼|パスワード|비밀번호
)"""
_EVERYDAY_SECRETS = r"(?:secret|token|pin|e-?mail|login)"
_STREET = r"(?:street|st|avenue|ave|road|rd|lane|ln|drive|boulevard|blvd|terrace|court|crescent)"

_PATTERNS = {
    "an e-mail address or a handle": r"(?<![\w.+-])(?:[\w.+-]+\ ?@\ ?[\w-]+\.[\w.]+|[\w.+-]*@\w[\w.-]*)",
    "a spoken e-mail address": rf"""
        \b(?:\w++\ )?{_SPOKEN_NAME},?\ {_AT}\ (?:
            (?:[\w-]+\ ){{1,3}}{_DOT}\ (?:com|org|net|edu|gov|io|co|de|fr|es|uk|br|ru)\b
            |(?!www\.)[\w-]+(?:\.[a-z]{{2,}})+|{_MAIL_HOST}\b
        )""",
    "a telephone, card or account number": r"""
        (?<![\w.,])(?!(?:1\d|20)\d\d\ ?[-–]\ ?(?:1\d|20)\d\d\b(?![\ -]\d))  # not a range of years
        (?:[a-z]{2}(?=\d\d))?[+(]*\d(?:[\ ().–-]{0,2}\d){6,}""",
    "a number that is read out": rf"\b{_DIGIT}(?:[\ ,.-]+{_DIGIT}){{5,}}",
    "a key": r"""
        (?<![\w+/=-])(?:
            (?:sk|pk|rk|ghp|gho|glpat|xox[a-z]|hf)[-_][\w-]{8,}|(?-i:AKIA|AIza|eyJ)[\w.-]{8,}
            |(?=(?:[a-z_+/=-]*+\d++(?=[a-z_+/=-])){2})[\w+/=-]{14,}
        )""",
    "a network address": r"\b\d{1,3}(?:\.\d{1,3}){3}\b|\b(?:[\da-f]{2}:){5}[\da-f]{2}\b",
    "a link or a path": r"(?<![\w.-])(?:\w+://|[\w-]++(?:\.[a-z]{2,}){1,4}/|[a-z]:\\|~/|/(?:home|users)/)\S+",
    "a street address": rf"\b\d{{1,5}}[a-z]?,?\ (?-i:[A-Z][\w']+\ ){{1,3}}{_STREET}\b",
    "a secret after its label": rf"(?<![a-z]){_SECRET}[\"']?\ ?[:=：]\ ?\S+(?:\ [^\s.!?]+){{0,11}}",
    "a secret that is told": rf"""
        (?<![a-z])(?:(?<=my\ )|(?<=our\ )|(?!{_EVERYDAY_SECRETS}\ is))(?!secret\ is){_SECRET}
        (?:\ (?:for|to)(?:\ \w+){{1,3}})?(?:\ (?:is|was|es|é|est|ist|lautet|adalah)\b|'s|是|は)
        (?:[\ ,:]*(?:[^\s.!?。]|[.!?](?=\S))++){{1,12}}""",
}
_PRIVATE = [re.compile(pattern, re.IGNORECASE | re.VERBOSE) for pattern in _PATTERNS.values()]
_LABEL = re.compile(rf"\W*(?:\w+\ )?{_SECRET}\W*", re.IGNORECASE | re.VERBOSE)


def private_ranges(text: str) -> list[range]:
    """The places in the text that may be private. It errs towards finding too many."""
    return [range(*match.span()) for pattern in _PRIVATE for match in pattern.finditer(text)]


def is_private(text: str) -> bool:
    """Whether the text holds an e-mail or street address, a long number, a key, a link or a password."""
    return bool(private_ranges(text))


def is_secret_label(text: str) -> bool:
    """Whether the text only announces a secret, as "Wi-Fi password:" does, which then stands beside it."""
    return bool(_LABEL.fullmatch(text.replace("-", "")))
