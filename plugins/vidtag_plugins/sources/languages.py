"""Comparing the language codes of sites, containers and file names."""

import re

_NO_SINGLE_LANGUAGE = {"und", "mul", "mis", "zxx"}
# Regions whose codes are languages too: "en-ca" is Canadian English, and not translated from Catalan.
_REGIONS = {"ar", "be", "ca", "ch", "co", "ie", "in", "sg", "tw", "uk", "za"}


def base_language(code: str | None) -> str | None:
    """The language alone, in one spelling: "en" for "eng", "en-US" and "en-orig". None if it is none."""
    first = re.split(r"[-_]", (code or "").strip().lower())[0]
    if not re.fullmatch(r"[a-z]{2,3}", first) or first in _NO_SINGLE_LANGUAGE:
        return None
    import langcodes

    if not langcodes.tag_is_valid(first):
        return None
    language = langcodes.Language.get(first).prefer_macrolanguage().language
    # Sound is tagged as Norwegian, and subtitles as one of its two written forms.
    return "no" if language in ("nb", "nn") else language


def is_translation_code(code: str) -> bool:
    """Whether it is a code such as "en-de", which yt-dlp gives to English translated from German.

    A region is in capitals, as in "en-DE", unless it is a usual one for the language.
    """
    first, *subtags = code.split("-")
    language = base_language(first)
    if language is None or not subtags:
        return False
    import langcodes

    main_region = langcodes.Language.get(language).maximize().territory or ""
    regions = {main_region.lower(), *_REGIONS}
    sources = [subtag for subtag in subtags if re.fullmatch(r"[a-z]{2}", subtag) and subtag not in regions]
    return any(base_language(source) not in (None, language) for source in sources)
