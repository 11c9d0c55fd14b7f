"""Print the processor time to import 5,000 questions in each format: `python -m tests.content.importers.measure`."""

import time

from app.content.packs import MAX_ITEMS
from tests.content.importers.samples import QUESTIONS, TEXT_FORMATS, ZIP_FORMATS, read

if __name__ == "__main__":
    text, options, right = QUESTIONS[0]
    questions = [(f"{text} ({n})", [f"{each} {n}" for each in options], right) for n in range(MAX_ITEMS)]
    for name, write in [*TEXT_FORMATS.items(), *ZIP_FORMATS.items()]:
        data = write(questions)
        start = time.process_time()
        count = len(read(data).content.questions)
        print(f"{name:14} {count} questions {len(data) / 1e6:5.1f} MB {time.process_time() - start:5.2f} s")
