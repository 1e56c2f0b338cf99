"""Holds the resolver against `means` comments, which docs/development.md describes."""

import pytest


def spelled(resolution):
    targets = sorted(
        f"{path}:{symbol.qualified}" + ("" if certainty == "exact" else f" {certainty}")
        for (path, symbol), certainty in resolution.targets
    )
    return ", ".join(targets) or (f"library {resolution.library}" if resolution.library else "unknown")


@pytest.mark.cases("resolver")
def test_names_mean_what_the_comments_say(case, codebase_of):
    codebase, wrong = codebase_of(case), []
    assert case.expected("means"), f"{case.where('', 0)}: the case expects nothing"
    for path, line, _, text in case.expected("means"):
        chain, _, expected = text.partition(" -> ")
        written = [at.chain for at in codebase.resolver.sources.scopes(path).occurrences if at.line == line]
        fitting = [whole for whole in written if whole == chain or whole.endswith(f".{chain}")]
        assert fitting, f"{case.where(path, line)}: the line has no {chain}, only {written}"
        resolution = codebase.resolver.resolve(path, line, fitting[0])
        if spelled(resolution) != expected:
            wrong.append(f"{case.where(path, line)}: {chain} means {spelled(resolution)}, not {expected}")
        for definition in resolution.known:
            uses = [(use.path, use.use.line) for use in codebase.uses.of(definition).sure]
            if definition.symbol.name == chain.rpartition(".")[2] and (path, line) not in uses:
                wrong.append(f"{case.where(path, line)}: it is not among the uses of {definition.symbol.name}")
    assert not wrong, "\n".join(wrong)
