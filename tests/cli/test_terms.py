"""Steps use no term that help does not explain.

Every word in the lessons' steps and questions must head an entry of the glossary, or be listed in
plain_words.txt as everyday English or everyday programming. A new word therefore fails until
someone has decided which it is. A plain word used in a special sense is not caught.
"""

import re
import unittest

from program import ROOT, ProgramTest, lesson_files

# Besides each lesson as it is, its code from start to end with few registers.
WHOLE_RUNS = [
    "-k 2 -a greedy --phi early --passes ssa,phi-elim,intervals,coalesce,allocate,rewrite,check",
    "-k 2 -a irc --phi early --passes ssa,phi-elim,allocate,rewrite,check",
    "-k 2 -a linear-scan --phi late --passes ssa,allocate,rewrite,phi-elim,check",
]


def words(text):
    return set(re.findall(r"[a-z]{3,}", text.lower()))


def stem(word):
    return re.sub(r"(ie|ied|y|ing|ed|e|ence|ment|or|ion)?s?$", "", word, count=1)


def wording(step):
    yield step["text"]
    yield from (detail["text"] for detail in step["details"] if detail["kind"] != "remark")
    if step["question"]:
        yield step["question"]["text"]
        yield from (answer["reason"] for answer in step["question"]["answers"])


class Terms(ProgramTest):
    def known_stems(self):
        glossary = self.output("--width", "120", "-c", "help").split("\n Terms\n")[1]
        heads = " ".join(re.findall(r"(?m)^   (\S.{,19})", glossary))
        plain = (ROOT / "tests/cli/plain_words.txt").read_text()
        return set(map(stem, words(heads) | words(plain)))

    def test_each_word_is_plain_or_in_the_glossary(self):
        known, unknown = self.known_stems(), {}
        for path in lesson_files():
            code = re.sub(r"(?m)^[#.].*", "", path.read_text(encoding="utf-8"))
            for options in ["", *WHOLE_RUNS]:
                heading, steps = self.trace(path, *options.split())
                names = words(code) | words(" ".join(row["name"] for row in heading["passes"]))
                for text in (text for step in steps for text in wording(step)):
                    unknown |= {w: text for w in words(text) - names if stem(w) not in known}
        self.assertFalse(
            sorted(unknown),
            "reword these, or add them to tui/views/shared/glossary.c or "
            "tests/cli/plain_words.txt:\n"
            + "\n".join(f"{word}: {text}" for word, text in sorted(unknown.items())),
        )


if __name__ == "__main__":
    unittest.main()
