"""How sure it is that an unsafe call or setting is a fault where it stands."""

import re

from ...codebase.dataflow.policy import CallSite
from ...codebase.libraries.format.security import UnsafeCall
from ...codebase.syntax import ir
from . import rules
from .conditions import given, is_off
from .rules import UNSURE

SURE, _LIKELY = 0.8, 0.6
_SESSION_NAME = re.compile(r"(?i)sess|token|auth|jwt|remember|\bsid\b")
_KEPT_AS_PASSWORD = re.compile(r"(?i)passw(or)?d(_?(hash|digest))?$|(hash|hashed|encrypted)_?pass\w*$")
_HASHES_FOR_SECURITY = re.compile(r"(?i)(hash|set|check|verify|encrypt|make)_?(passw|sig)|password_?hash")


def confidence(call: UnsafeCall, site: CallSite) -> float:
    """0 when it is no fault."""
    fault = rules.FAULTS[call.rule]
    if call.flag:
        return _without_flag(call, site)
    if fault is rules.WEAK_HASH:
        return _hashes_secrets(site)
    # In a branch, these are mostly options that the user has turned on.
    return UNSURE if site.frame.conditions and fault in (rules.TLS_CHECK_OFF, rules.DEBUG_ON) else SURE


def is_set(root: ir.Node, name: str) -> bool:
    """Whether a file gives a variable some other value than false."""
    values = (node.value for node in ir.everything(root) if type(node) is ir.Assign and ir.dotted(node.target) == name)
    return any(type(value) is not ir.Constant or value.text.lower() != "false" for value in values)


def _hashes_secrets(site: CallSite) -> float:
    """The same functions make checksums and cache keys, and tokens that another party prescribes."""
    name = site.frame.function.name if site.frame.function else ""
    is_of_password = any(taint.kind == rules.SECRET and "pass" in taint.origin.lower() for taint in site.taints)
    is_kept = _KEPT_AS_PASSWORD.search(site.frame.within) is not None
    return (
        0.7 if _HASHES_FOR_SECURITY.search(name) or is_kept or (is_of_password and not _has_other_use(site)) else UNSURE
    )


def _has_other_use(site: CallSite) -> bool:
    """A password that is joined to other text, or hashed for another call, is mostly a key or a protocol's token."""
    return bool(site.argument(0).text) or site.frame.within.endswith("()")


def _without_flag(call: UnsafeCall, site: CallSite) -> float:
    named = site.option(*(place for place in call.flag if isinstance(place, str)))
    if is_off(named) and rules.FAULTS[call.rule] is rules.INSECURE_COOKIE:
        return SURE
    flags, options = given(site, call.flag), given(site, [] if call.options is None else [call.options])
    is_spelled_out = not site.spread and all(option.shape == "record" for option in options)
    return _LIKELY if (is_off(flags[0]) if flags else is_spelled_out) and _is_session_cookie(site) else 0.0


def _is_session_cookie(site: CallSite) -> bool:
    """One that is emptied or has expired holds nothing to steal."""
    name = site.option("key", "name", "Name") or site.argument(0)
    value, age = site.option("value", "Value") or site.argument(1), site.option("max_age", "maxAge", "MaxAge")
    if value.constant == "" or (age and age.constant == -1):
        return False
    written = name.text or name.chain
    return _SESSION_NAME.search(written) is not None and "srf" not in written.lower()
