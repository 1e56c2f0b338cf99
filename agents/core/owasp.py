"""The category of the OWASP Top 10 (2025) in which a weakness is counted."""

SUPPLY_CHAIN = "A03:2025 Software Supply Chain Failures"
# The weaknesses whose line holds a secret's value.
SECRETS = frozenset({259, 321, 798})

_WEAKNESSES = {
    "A01:2025 Broken Access Control": (22, 23, 36, 59, 200, 276, 284, 285, 352, 377, 601, 639, 732, 862, 863, 918),
    "A02:2025 Security Misconfiguration": (16, 489, 611, 614, 776, 942, 1004),
    SUPPLY_CHAIN: (1035, 1104, 1357, 1395),
    "A04:2025 Cryptographic Failures": (319, 321, 326, 327, 328, 330, 338, 347, 759, 760, 916),
    "A05:2025 Injection": (20, 74, 77, 78, 79, 80, 88, 89, 90, 91, 94, 95, 96, 98, 113, 116, 643, 917, 943, 1336),
    "A06:2025 Insecure Design": (73, 256, 312, 434, 501, 522),
    "A07:2025 Authentication Failures": (259, 287, 295, 306, 307, 384, 521, 613, 798),
    "A08:2025 Software or Data Integrity Failures": (345, 353, 494, 502, 829, 915),
    "A09:2025 Security Logging and Alerting Failures": (117, 223, 532, 778),
    "A10:2025 Mishandling of Exceptional Conditions": (209, 248, 252, 390, 476, 636, 703, 754, 755),
}
_CATEGORIES = {cwe: category for category, weaknesses in _WEAKNESSES.items() for cwe in weaknesses}


def category_of(cwe: int | None) -> str | None:
    return _CATEGORIES.get(cwe or 0)
