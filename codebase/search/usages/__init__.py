"""Every line that uses a name, in any language and under any of its spellings.

The resolver follows a name within one language. A field goes further: `Order.paid_at` is also the column `paid_at`,
the JSON key `paidAt`, the getter `getPaidAt` and the input `name="paid-at"`. These are its *spellings*.

The class that has the field is its *owner*. Classes that carry the owner's data under a longer name, such as `OrderDto`
and `IOrder`, are its *kin*. Another class with a field of that name, such as `Invoice`, is a *rival*. Each line that
has a spelling gets a *grade*:

    resolved   The resolver leads from it to the definition, or to that of a kin.
    named      Nothing else has that name, or the code around it speaks of the owner.
    possible   Nothing says whose it is, or it is only a part of a longer name.
    namesake   It belongs to a rival.
"""

from .declarations import declarations, members_of
from .finder import Grade, Usage, Usages, find_usages
from .literals import lines_with, url_usages
from .owners import core_of

__all__ = [
    "Grade",
    "Usage",
    "Usages",
    "core_of",
    "declarations",
    "find_usages",
    "lines_with",
    "members_of",
    "url_usages",
]
