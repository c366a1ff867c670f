"""A rough cut of Python text into strings, comments, brackets, line ends and what lies between.

It takes any text, where Python's tokenizer stops at the first magic or mistake.
"""

import re

TOKEN = re.compile(
    r"""\#[^\r\n]* | \\\r?\n | \r\n | [^\#"'\\()\[\]{},\r\n]+
      | (\"\"\"|''')(?:\\.|[^\\])*?(?:\1|\Z) | (["'])(?:\\.|[^\\\r\n])*?(?:\2|$) | .""",
    re.VERBOSE | re.DOTALL | re.MULTILINE,
)
BRACKETS = dict.fromkeys("([{", 1) | dict.fromkeys(")]}", -1)
LINE_ENDS = ("\n", "\r\n", "\r")
_LINK = re.compile(r"[-+*/%@&|^~.<>=]+?|\b(?:and|or|not|if|lambda|await|for)\b")


def extent(text: str) -> tuple[int, int]:
    """The most brackets that are open at once, and the most links in one expression."""
    links, deepest, longest = [0], 0, 0
    for token in (found[0] for found in TOKEN.finditer(text)):
        if token == "," or (token in LINE_ENDS and len(links) == 1):
            links[-1] = 0
        elif BRACKETS.get(token) == -1:
            links = links[:-1] or [0]
        elif token in BRACKETS:
            links[-1] += 1
            links.append(links[-1])
            deepest = max(deepest, len(links) - 1)
        elif token[0] != "#":
            links[-1] += 1 if token[0] in "'\"" else len(_LINK.findall(token))
        longest = max(longest, links[-1])
    return deepest, longest
