"""Clashing rules in one sentence: what they demand, "but" what they forbid."""

from collections.abc import Sequence

from coterie._base.errors import Rule, RuleKind
from coterie.problem.names import Names, listing, quoted
from coterie.problem.rules.linear import as_typed, exact_sum

_SPELT_OUT = 5
_ONE_OF_TWO = ("at_most_one", "exactly_one", "conflict", "clique")


def sentence(rules: Sequence[Rule], names: Names, *, minimal: bool) -> str:
    def of(kind: RuleKind) -> list[Rule]:
        return [rule for rule in rules if rule.kind == kind]

    def members(rule: Rule) -> str:
        return listing(rule.items, names)

    included, excluded = ([rule.items[0] for rule in of(kind)] for kind in ("include", "exclude"))
    if minimal and len(included) == 1 and included == excluded:
        return _refusal(f"{listing(included, names)} must be both included and excluded")
    if minimal and len(rules) == 3 and len(included) == 2 and rules[2].kind in _ONE_OF_TWO:
        reason = f"{rules[2].label} allows only one" if rules[2].label else "they conflict"
        return _refusal(f"{_must(included, names, 'included')}, but {reason}")

    needs = [
        f"{rule.label} needs exactly one of {members(rule)}"
        if len(rule.items) > 1
        else f"{rule.label} needs {members(rule) or 'one item and is empty'}"
        for rule in of("exactly_one")
    ]
    demands = [_must(included, names, "included")] * bool(included)
    demands += _shortened(needs, "exactly-one sets")
    demands += [f"the size must be at least {rule.size}" for rule in of("min_size")]
    demands += _shortened(
        [f"{quoted(a)} requires {quoted(b)}" for a, b in (r.names for r in of("requires"))],
        "requirements",
    )
    sums = of("quota") + of("budget")
    demands += _shortened([_limit(rule) for rule in sums if rule.at_least is not None], "limits")

    allowances = [f"{rule.label} allows only one of {members(rule)}" for rule in of("at_most_one")]
    limits = [_must(excluded, names, "excluded")] * bool(excluded)
    limits += _shortened(allowances, "sets that allow one item")
    limits += _shortened([f"{members(rule)} conflict" for rule in of("conflict")], "conflicts")
    limits += ["items without an edge conflict" for _ in of("clique")]
    limits += [f"the size must be at most {rule.size}" for rule in of("max_size")]
    upper = [rule for rule in sums if rule.at_least is None]
    limits += _shortened(
        [_cheapest(rule, rules, len(names)) + _limit(rule) for rule in upper], "limits"
    )
    if len(sums) == 1 and not upper and not excluded and len(rules) == 1 + len(of("max_size")):
        limits += _reach(sums[0], rules)
    if of("min_size") and not (of("max_size") or of("clique") or sums):
        limits.append(_lack_of_room(of("min_size")[0].size or 0, len(names)))
    joint = "; but " if max(len(demands), len(limits)) > 1 else ", but "
    return _refusal(joint.join(_joined(clauses) for clauses in (demands, limits) if clauses))


def team_sentence(rules: Sequence[Rule], names: Names, teams: int | None) -> str:
    def clauses(kind: RuleKind, plural: str) -> list[str]:
        return _shortened([_team_clause(r, names) for r in rules if r.kind == kind], plural)

    demands = clauses("together", "sets") + clauses("min_size", "sizes")
    limits = clauses("apart", "sets") + clauses("quota", "quotas") + clauses("max_size", "sizes")
    joint = "; but " if max(len(demands), len(limits)) > 1 else ", but "
    reason = joint.join(_joined(each) for each in (demands, limits) if each)
    number = "teams" if teams is None else _counted(teams, "team")
    return f"No split of {_counted(len(names), 'item')} into {number} is possible: {reason}."


def _team_clause(rule: Rule, names: Names) -> str:
    if rule.kind == "quota":
        return f"{_limit(rule)} in every team, of {len(rule.items):,} in all"
    if rule.size is None:
        return f"{listing(rule.items, names)} must be {rule.kind}"
    verb = "needs at least" if rule.kind == "min_size" else "holds at most"
    return f"{rule.label or 'a team'} {verb} {rule.size:,}"


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _limit(rule: Rule) -> str:
    least, most = (None if k is None else as_typed(k) for k in (rule.at_least, rule.at_most))
    if least is None or most is None:
        return (
            f"{rule.label} is at most {most}" if most else f"{rule.label} must be at least {least}"
        )
    return f"{rule.label} must be {least if least == most else f'from {least} to {most}'}"


def _cheapest(budget: Rule, rules: Sequence[Rule], count: int) -> str:
    """What the forced items or the least size would cost, where that alone is over the budget."""
    if budget.kind != "budget" or budget.at_most is None:
        return ""
    costs = dict.fromkeys(range(count), 0.0) | dict(zip(budget.items, budget.costs, strict=True))
    forced = [costs[rule.items[0]] for rule in rules if rule.kind == "include"]
    options = [
        (f"the {r.size} cheapest cost", sorted(costs.values())[: r.size])
        for r in rules
        if r.kind == "min_size"
    ]
    options += [("they cost" if len(forced) > 1 else "it costs", forced)] * bool(forced)
    over = (
        f"{who} {as_typed(exact_sum(own))}, and "
        for who, own in options
        if exact_sum(own) > budget.at_most
    )
    return next(over, "")


def _reach(rule: Rule, rules: Sequence[Rule]) -> list[str]:
    """The most that a sum can be, where that is under its lower limit."""
    size = min((r.size for r in rules if r.size is not None), default=None)
    costs = sorted(
        (cost for cost in rule.costs or [1.0] * len(rule.items) if cost > 0), reverse=True
    )
    most = exact_sum(costs[:size])
    return [f"it can reach only {as_typed(most)}"] if most < (rule.at_least or 0) else []


def _lack_of_room(size: int, count: int) -> str:
    if size <= count:
        return f"that leaves room for fewer than {size} of the {count} items"
    return "there is only 1 item" if count == 1 else f"there are only {count} items"


def _must(items: list[int], names: Names, verb: str) -> str:
    how_many = {1: "", 2: "both "}.get(len(items), "all ")
    return f"{listing(items, names)} must {how_many}be {verb}"


def _shortened(clauses: list[str], plural: str) -> list[str]:
    if len(clauses) <= _SPELT_OUT + 1:
        return clauses
    return [*clauses[:_SPELT_OUT], f"{len(clauses) - _SPELT_OUT:,} more {plural} play a part"]


def _joined(clauses: list[str]) -> str:
    return "; and ".join(filter(None, ["; ".join(clauses[:-1]), clauses[-1]]))


def _refusal(reason: str) -> str:
    return f"No selection is possible: {reason}."
