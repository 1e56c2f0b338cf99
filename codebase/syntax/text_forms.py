"""How each language writes some things, for those who read a file as text. None of this is a library's."""

from typing import NamedTuple

NEVER = r"(?!)"
_BRACED_CATCH = r"catch\b\s*(?:\([^)]*\))?\s*\{"
_BRACED_NOTHING = r"\s*(?:(?:continue|return);\s*)?\}"
# Without the space, it may be a pattern of paths in a string.
_BLOCK_COMMENT = r"/\*\*?\s(?s:.*?)\*/"


class TextForms(NamedTuple):
    """The texts are regular expressions."""

    # Strings and comments that span lines, and so may hold what looks like code.
    long_text: tuple[str, ...] = (_BLOCK_COMMENT,)
    type_import: str = NEVER
    # Catches everything and does nothing, without a comment that says why.
    swallow: str = NEVER
    # Catches one kind of error and has an empty body.
    empty_catch: str = NEVER
    # Reports success in place of an error, if its function returns errors.
    hides_error: str = NEVER
    # The first line of a function whose last result is an error.
    returns_error: str = NEVER
    # A method without arguments that is called NAME, with its body, and a call of its base's. The group is the name.
    method: str = NEVER
    base_call: str = NEVER
    print_statement: str = NEVER
    assert_statement: str = NEVER
    # Groups: the name, and the base if there is one.
    test_class: str = NEVER
    # The group is the name.
    test_function: str = NEVER
    # Pairs of a label and its pattern.
    test_forms: tuple[tuple[str, str], ...] = ()
    # The suffixes of files that hold a component of a user interface.
    components: tuple[str, ...] = ()
    # Whether the language itself says what test files are called and where they go.
    places_tests: bool = False
    # Whether the case of a constant tells plain values from objects, so that two cases are at home.
    mixes_constants: bool = False
    # Whether a function's name may begin with a capital.
    capitalises_functions: bool = False


_FORMS = {
    "python": TextForms(
        long_text=(r'"""(?s:.*?)"""', r"'''(?s:.*?)'''"),
        type_import=r"if (?:\w+\.)?TYPE_CHECKING:(?:\n+[ \t]+.*)+",
        swallow=r"except(?: (?:Base)?Exception(?: as \w+)?)?:\s*"
        r"(?:pass|continue|\.\.\.|return(?: None| False)?)[ \t]*(?:\n|$)|except:\s*(?:return|\w+ = )",
        empty_catch=r"except\b[^\n#]*:\s*pass[ \t]*(?:\n|$)",
        method=r"def (NAME)\(self\).*(?:\n+ {5}.*)*",
        base_call=r"\.NAME\(",
        # One without a comparison is often there for the type checker.
        assert_statement=r"assert (?<=  assert )[^\n]*(?:[=!]=| in )",
        test_class=r"\nclass (\w+)(?:\(\s*(?:[\w.]+,\s*)*([\w.]+),?\s*\))?:",
        test_function=r"def (test[_A-Z]\w*)\((?!request)",
        test_forms=(
            ("methods of a class", r"def test\w+\(self"),
            ("plain functions", r"\ndef test_\w+\((?!request|\w+=)"),
        ),
    ),
    "javascript": TextForms(
        long_text=(rf"`[^`]*`|{_BLOCK_COMMENT}",),
        type_import=r"(?:import|export) type\b",
        swallow=r"catch\b\s*(?:\((?!_|ignore)[^)]*\))?\s*\{" + _BRACED_NOTHING,
        components=(".jsx", ".tsx", ".vue"),
        mixes_constants=True,
    ),
    "go": TextForms(
        long_text=(rf"`[^`]*`|{_BLOCK_COMMENT}",),
        swallow=r"err != nil \{\s*(?:_ = err\s*)?\}",
        hides_error=r"err != nil \{\s*return (?:\w+, )?nil\s*\}",
        returns_error=r"\) (?:error|\([^()]*\berror\)) \{$",
        test_function=r"\nfunc (Test\w+)\(",
        test_forms=(
            ("part of the package", r"\npackage (?!\w+_test\b)"),
            ("a `_test` package", r"\npackage \w+_test\b"),
        ),
        places_tests=True,
        capitalises_functions=True,
    ),
    "php": TextForms(
        long_text=(r"<<<'?(\w+)'?\n(?s:.*?)\n\s*\1\b", r"/\*\*?\s(?![\s*]*@test\b)(?s:.*?)\*/"),
        swallow=r"catch\s*\(\\?(?:Exception|Throwable)\b[^)]*\)\s*\{(?:\s*return null;)?" + _BRACED_NOTHING,
        empty_catch=_BRACED_CATCH + r"\s*\}",
        method=r"function (NAME)\((?s:.*?)\n    \}",
        base_call=r"::NAME\(",
        print_statement=r"\n[ \t]+(?:echo|print)\s",
        test_class=r"\n(?:final |abstract )?class (\w+)(?: extends ([\w\\]+))?",
        test_function=r"function (test\w+)\(",
    ),
    "java": TextForms(
        swallow=r"catch\s*\((?:Exception|Throwable) (?!ignored)[^)]*\)\s*\{" + _BRACED_NOTHING,
        empty_catch=r"catch\s*\((?![^)]*ignored)[^)]*\)\s*\{\s*\}",
        test_class=r"\n(?:public )?(?:abstract )?class (\w+)(?: extends ([\w.]+))?",
    ),
}


def text_forms(family: str) -> TextForms:
    return _FORMS.get(family, TextForms())
