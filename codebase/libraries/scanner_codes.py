"""What Bandit and gosec call each fault, as a `nosec` comment names it."""

import re

CODES_BY_CWE = {
    89: re.compile(r"B6(08|10|11)|G20[12]|G701|hardcoded_sql_expressions|django_(extra|rawsql)_used"),
    78: re.compile(r"B60[1-79]|G204|G702|\w*(shell|subprocess|start_process)\w*"),
    95: re.compile(r"B102|B307|exec_used"),
    22: re.compile(r"G30[45]|G703"),
    79: re.compile(r"B308|B70[134]|G203|G705|django_mark_safe"),
    295: re.compile(r"B323|B501|G402|request_with_no_cert_validation"),
    327: re.compile(r"B30[45]|G405"),
    328: re.compile(r"B303|B324|G40[16]"),
    330: re.compile(r"B311|G404"),
    489: re.compile(r"B201|flask_debug_true"),
    502: re.compile(r"B30[12]|B506|yaml_load"),
    611: re.compile(r"B31[3-9]|B320"),
    798: re.compile(r"B10[5-7]|G101|hardcoded_password_\w+"),
    918: re.compile(r"B310|G107|G704"),
}
