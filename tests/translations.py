"""The messages in the code, and the catalogues that translate them."""

import ast
from io import BytesIO

from babel.messages import Catalog, mofile, pofile
from babel.messages.extract import extract_from_dir

from netroas.support import errors
from netroas.support.page_wording import for_pages
from netroas.support.translation import LOCALES

SOURCE = LOCALES.parent
PORTUGUESE = LOCALES / "pt_BR/LC_MESSAGES"
ERRORS = [name for name in dir(errors) if name.endswith("Error")]
ERRORS += ["NoFitError", "TooBigError", "MaybeTooBigError", "ThrottledError", "UnavailableError"]
# Which arguments of which calls are messages.
KEYWORDS = {
    **dict.fromkeys(("t", "warn", *ERRORS), (1,)),
    "plural": (1, 2),
    "notice": (2,),
    "reject": (3,),
}


def in_the_code():
    found = Catalog()
    methods = [("**.py", _literal_arguments), ("**.html", "jinja2")]
    for file, _, message, _, _ in extract_from_dir(SOURCE, methods, keywords=KEYWORDS):
        found.add(message, locations=[(file, None)])
        if not file.startswith("cli/"):
            is_plural = isinstance(message, tuple)
            reworded = tuple(map(for_pages, message)) if is_plural else for_pages(message)
            found.add(reworded, locations=[(file, None)])
    return found


def _literal_arguments(file, keywords, comment_tags, options):
    """Babel's own reader of Python takes a text inside a nested call for the argument itself."""
    for node in ast.walk(ast.parse(file.read())):
        if (
            isinstance(node, ast.Call)
            and (name := ast.unparse(node.func).split(".")[-1]) in keywords
        ):
            texts = [
                getattr(arg, "value", None) if isinstance(arg, ast.Constant) else None
                for arg in node.args
            ]
            if all(len(texts) >= n and isinstance(texts[n - 1], str) for n in KEYWORDS[name]):
                yield node.lineno, name, tuple(texts), []


def read(domain):
    with (PORTUGUESE / f"{domain}.po").open("rb") as file:
        return pofile.read_po(file)


def compiled(catalogue):
    content = BytesIO()
    mofile.write_mo(content, catalogue)
    return content.getvalue()


def main():
    messages = read("messages")
    messages.update(in_the_code(), no_fuzzy_matching=True, update_creation_date=False)
    with (PORTUGUESE / "messages.po").open("wb") as file:
        pofile.write_po(file, messages, width=100, sort_by_file=True, ignore_obsolete=True)
    for path in PORTUGUESE.glob("*.po"):
        path.with_suffix(".mo").write_bytes(compiled(read(path.stem)))


if __name__ == "__main__":
    main()
