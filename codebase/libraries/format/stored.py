"""How a library stores what a request sends, and shows it again. docs/stored-data.md is the reference."""

from typing import Literal

# Each is given chains as they are written.
StoredRole = Literal[
    "saves",  # A call that stores its receiver or its arguments.
    "commits",  # A call that stores all the rows that were changed.
    "record_option",  # An option of such a call that holds the fields.
    "assignable",  # A model's list of the fields that may be set all at once.
    "form",  # A class, or its base, that fills a model from a request.
    "form_model",  # In such a class: what names the model,
    "form_fields",  # the lists of the fields that it fills,
    "form_excludes",  # those of the fields that it does not,
    "form_text",  # and the type of a text field that a call adds by its name.
    "link_rule",  # A field's type or rule that allows a link only the usual schemes.
    "strict_rule",  # A field's type or rule that allows no free text.
    "helper",  # A call or a decorator that makes a function a template's filter or tag.
    "helper_table",  # A map of such functions, by their names.
    "raw_helper",  # An option of such a call with which the function's result is not escaped.
    "flashes",  # A call that keeps a message for the next page, perhaps under a key.
    "flashed",  # In a template, the variable that holds such messages, or the call that gives them.
    "translates",  # A call that puts its other arguments into a translated text, unescaped.
    "markdown",  # A call that turns Markdown into HTML, and lets through the markup and the links that it holds.
    "safe_markdown",  # A method or an option that stops that.
    "passes",  # A call whose result holds the text that it is given.
    "escapes",  # A filter that escapes its input before it adds markup, unless that was marked as safe.
    "fetches",  # A call with which a page asks its API.
    "signs",  # A call that makes a token of a record.
    "opens",  # A call that gives that record back.
    "dependency",  # A parameter's default, which fills it with the result of the function that it is given.
    "profile",  # The type and the field of something that users set at an identity provider.
]
