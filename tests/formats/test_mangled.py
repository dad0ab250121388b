"""The fuzzer's cases under seeded changes: a file works, or it gets an `InputError`."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from coterie import InputError
from fuzz.cases import TOKENS
from fuzz.targets import TARGETS, cases

CASES = {
    f"{target} {k} {case.name}": case for target in TARGETS for k, case in enumerate(cases(target))
}


@st.composite
def mangled(draw, content):
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.integers(0, len(content)))
        end = start + draw(st.sampled_from([0, 1, 2, 6, len(content)]))
        patch = draw(st.sampled_from([b"", b"9" * 400, *TOKENS]) | st.binary(max_size=2))
        content = content[:start] + patch + content[end:]
    return content


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_changed_file_works_or_is_refused_by_name(tmp_path, case):
    case.use(case.write(tmp_path, case.sample))

    @settings(max_examples=20)
    @given(mangled(case.sample))
    def check(content):
        case.check(tmp_path, content)

    check()


@pytest.mark.parametrize(
    ("name", "old", "new"),
    [
        ("spread.json", b'"max_size":2', b'"max_size":1'),
        ("a.mps", b" L c\n", b" L \x073 2\n0 1c\n"),
    ],
)
def test_what_the_fuzzer_found_is_refused_by_name(tmp_path, name, old, new):
    case = next(case for case in CASES.values() if case.name == name)
    with pytest.raises(InputError, match=name):
        case.use(case.write(tmp_path, case.sample.replace(old, new)))
