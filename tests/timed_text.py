"""Made-up speech and screens, as the text sources would give them."""

from vidtag import Line, TimedText, Transcript, VideoFacts, Word

LETTERS_A_SECOND = 14


def facts(duration):
    return VideoFacts("talk.mp4", "talk", None, duration, width=1280, height=720)


def speech(sentences, language="en", doubts=()):
    """One sentence after another. With `doubts`, which are confidences by word, a recogniser heard them."""
    lines, time = [], 0.0
    for sentence in sentences:
        start, words = time, []
        for word in sentence.split():
            end = time + (len(word) + 1) / LETTERS_A_SECOND
            words.append(Word(f" {word}", time, end, dict(doubts).get(word.strip(".,"), 0.95)))
            time = end
        lines.append(Line(sentence, start, time, words=tuple(words) if doubts else ()))
        time += 0.3
    return Transcript("captions", "said", TimedText(tuple(lines), language))


def written(text, start, end, top=0.4, height=0.05, left=0.1, confidence=0.99):
    right = min(left + 0.25 * height * len(text), 0.98)
    return Line(text, start, end, confidence, box=(left, top, right, top + height))


def heading(text, start, end):
    return written(text, start, end, top=0.05, height=0.1)


def screen(*lines):
    return Transcript("ocr", "written", TimedText(tuple(sorted(lines, key=lambda line: line.start))))
