"""Print how often the encoding is detected: `python -m tests.content.importers.measure_decoding`.

Each language's built-in questions are cut into files of 5 and of 30 lines, and saved in each encoding. A file that
is plain ASCII, or that a code page cannot hold, is not counted for that code page.
"""

from collections import Counter

from app.content.importers.decoding import decode
from app.content.importers.lexicon import lexicons
from app.content.importers.report import Report
from app.content.languages import DATA

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"]


def files(language, locale):
    lines = (DATA / language / "questions.txt").read_text(encoding="utf-8").splitlines()
    lines = [line for line in lines if line and not line.startswith("#")]
    as_typed = str.maketrans({letter: stand_in for stand_in, letter in locale.stand_ins.items()})
    for size in (5, 30):
        for start in range(0, len(lines), size):
            text = "\n".join(lines[start : start + size])
            for encoding in UNICODE:
                yield "Unicode", text, text.encode(encoding)
            typed = text.translate(as_typed)
            for page in locale.encodings:
                data = typed.encode(page, "replace")
                if not data.isascii() and data.decode(page) == typed:
                    yield "Windows" if page.startswith("windows") else "Mac or DOS", text, data


if __name__ == "__main__":
    tried, right = Counter(), Counter()
    for language, lexicon in lexicons().items():
        for group, text, data in files(language, lexicon.writing):
            tried[group] += 1
            right[group] += decode(data, Report(language)) == text
    for group, count in tried.items():
        print(f"{group:10} {right[group]} of {count}")
