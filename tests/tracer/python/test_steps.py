"""What is a step and what is not. All cases run in one script, each on fresh tables."""

from collections import defaultdict

import pytest

from support.tracing import PYTHONS, trace_in
from unwrangle.core.event import OwnFunction, StepMissed, StepRepeated, Unseen, Vector

PRELUDE = """\
import functools, io, sys, threading, types, warnings
import numpy as np, pandas as pd
warnings.simplefilter("ignore")
limit, cfg = 1, {"k": 2}
def big(d): return d[d.a > limit]
def doubled(s): return s.mul(2)
def edit(d): d["z"] = 0
def down(d, n): return d if not n else down(d.head(3), n - 1)
def parts(d): yield d.head(1)
class Shop:
    def __init__(self, d): self._orders = d
    @property
    def orders(self): return self._orders
    def clean(self): self._orders = self._orders.dropna()
library = types.ModuleType("library")
exec("def strip(d): del d['c']\\ndef top(d): return d.head(2).copy()", vars(library))
"""
FRESH = """\
df = pd.DataFrame({"a": [1, 2, 3, 4], "b": list("xyxy"), "c": [1.5, None, 2, 3]})
other = pd.DataFrame({"a": [1, 2], "d": [5, 6], "e": 0})
box = {"t": df, "u": other}; shop = Shop(df)
"""
WHOLE = object()
CASES = {
    "df.dropna().sort_values('a').T": ["df.dropna()", ".sort_values('a')", ".T"],
    "x = (df  # all\n  .head(3)\n  .loc[lambda d: d.a > 1])": [
        "df  # all\n  .head(3)",
        ".loc[lambda d: d.a > 1]",
    ],
    "df.groupby('b')['a'].sum()": ["df.groupby('b')", "['a'].sum()"],
    "df.head(3).rolling(2).count()": ["df.head(3)", ".rolling(2).count()"],
    "df.set_index(pd.to_datetime(df.a)).groupby('b').resample('D').a.sum()": [
        "df.set_index(pd.to_datetime(df.a))",
        ".groupby('b')",
        ".resample('D').a.sum()",
    ],
    "x = df['b'].value_counts()": ["df['b']", "df['b'].value_counts()"],
    "x = df[df.isna().any(axis=1)]": ["df[df.isna().any(axis=1)]"],
    "x = (df.a > 1) & (df.c < 3)": ["(df.a > 1) & (df.c < 3)"],
    "x = df.merge(other[['a', 'd']])": ["df.merge(other[['a', 'd']])"],
    "pd.merge(df.dropna(), other[other.a > 1])": ["df.dropna()", "other[other.a > 1]", WHOLE],
    "pd.DataFrame({'n': df.groupby('b').a.sum()})": ["df.groupby('b')", ".a.sum()", WHOLE],
    "df.assign(m=df.groupby('b').a.transform('mean'))": [WHOLE],
    "print(df.head())": ["df.head()"],
    "x, y = df.head(1), df.tail(1)": ["df.head(1)", "df.tail(1)"],
    "x = df.head(1) if limit else df.tail(1)": ["df.head(1)"],
    "n = len(df[df.a > 1])": ["df[df.a > 1]"],
    "n = df['a'].isna().sum() + df.a.mean() + df.iloc[0]['a']": [],
    "print(df, df['a'], df.dtypes, df.shape, df.columns, box['t'].a)": [],
    "if len(df.dropna()): pass": [],
    "x = [df, other]; x.append(df); x.pop(); box.update(v=df); box.get('t')": [],
    "df['z'] = df.groupby('b')['a'].transform('sum') + df[['a', 'c']].sum(axis=1)": [WHOLE],
    "df[['p', 'q']] = df.b.str.partition('x')[[0, 1]]": [WHOLE],
    "df.loc[df.a > 1, 'c'] = df.dropna().c.mean()": [WHOLE],
    "df.loc[len(df)] = [df.a.sum(), 'all', 0]": [WHOLE],
    "df.a = df.a.astype(float)": [WHOLE],
    "df.columns = ['p', 'q', 'r']": [WHOLE],
    "df.index.name = 'row'": [WHOLE],
    "df['a'] += 1": [WHOLE],
    "other *= 2": [WHOLE],
    "del df['a']": [WHOLE],
    "del df": [],
    "df.attrs['source'] = 'survey'": [],
    "df.dropna(inplace=True)": [WHOLE],
    "df['c'].fillna(0, inplace=True)": [WHOLE],
    "df.dropna(**{'inplace': True})": [WHOLE],
    "df.insert(0, 'z', df.a.cumsum())": [WHOLE],
    "df.update(other)": [WHOLE],
    "x = df.pop('a')": ["df.pop('a')"],
    "df['z'] = df.pop('a')": [WHOLE],
    "x = df": ["df"],
    "x = box['t']": ["box['t']"],
    "box['t'] = box['t'].dropna()": ["box['t'].dropna()"],
    "box['t']['z'] = box['u'].d": [WHOLE],
    "box['T'.lower()]['z'] = 1": [WHOLE],
    "shop.orders['z'] = shop.orders.a.abs()": [WHOLE],
    "shop.clean()": ["self._orders.dropna()"],
    "big(df).head(1)": ["d[d.a > limit]", ".head(1)"],
    "df.pipe(big).pipe(lambda d: d.tail(1))": ["d[d.a > limit]", "d.tail(1)"],
    "edit(df)": ['d["z"] = 0'],
    "df['z'] = doubled(df.a)": [WHOLE],
    "down(df, 2)": ["d.head(3)", "d.head(3)"],
    "df.groupby('b').apply(big)": ["df.groupby('b')", ".apply(big)"],
    "df.apply(lambda column: column.head(2))": [WHOLE],
    "functools.reduce(lambda p, q: p.merge(q), [df, other])": ["p.merge(q)"],
    "pd.concat(d.head(1) for d in [df, other])": ["d.head(1)", "d.head(1)", WHOLE],
    "pd.concat([d.tail(1) for d in [df, other]])": ["d.tail(1)", "d.tail(1)", WHOLE],
    "pd.concat(parts(df))": ["d.head(1)", WHOLE],
    "{key: rows for key, rows in df.groupby('b')}": ["df.groupby('b')", WHOLE],
    "for key, rows in df.groupby('b'): rows.head(1)": [
        "df.groupby('b')",
        *["for key, rows in df.groupby('b')", "rows.head(1)"] * 2,
    ],
    "for part in pd.read_csv(io.StringIO('a\\n1\\n2'), chunksize=1): pass": [
        "pd.read_csv(io.StringIO('a\\n1\\n2'), chunksize=1)"
    ]
    * 2,
    "df.a.value_counts().rename('n').to_csv('counts.csv')": None,
    "for column in df: pass": [],
    "(df if limit else other).head(1)": None,
    "library.top(df)": [WHOLE],
    "library.strip(df)": [WHOLE],
    "df.head(1).to_csv(sys.stdout)": ["df.head(1)", ".to_csv(sys.stdout)"],
    "text = df.to_csv()": [],
    "np.savetxt('other.txt', other)": [WHOLE],
    "t = threading.Thread(target=big, args=[df]); t.start(); t.join()": ["d[d.a > limit]"],
    "try: df.head(2)['nothing']\nexcept KeyError: df.tail(2)": ["df.head(2)", "df.tail(2)"],
    "größe = 'é' and 1; df.head(größe)": ["df.head(größe)"],
    "df.query('a > @limit').assign(z=lambda d: d.a * cfg['k'], x=lambda d: np.size(big(d)))": None,
    "df[[c for c in df.columns if c != 'b']]": None,
    "df[df.a > df.a.mean()]": None,
    "import re; pattern = re.compile('X', re.I); df[df.b.str.contains(pattern)]": None,
    "df.sample(2); np.random.seed(1); df.sample(2); df.sample(2, random_state=1); df.head()": None,
    "df['now'] = pd.Timestamp.now()": None,
    "x = df; x.drop(columns='c', inplace=True); df.head(1)": None,
    "df.head(4); exec('df.iloc[0, 0] = 9'); df.head(4)": None,
    "for i in range(1000): df.head(i % 5)": None,
    "for d in df, other:\n  for i in range(50_000): d.at[0, 'a'] = i": None,
    "big(df); big(other)": None,
    "df.groupby([df.a % 2, 'b'], as_index=False, dropna=False)[['c']].sum()": None,
}


@pytest.fixture(scope="module", params=PYTHONS)
def events(request, tmp_path_factory):
    """The events of each case."""
    script, case_at = PRELUDE, {}
    for case in CASES:
        script += FRESH
        first = script.count("\n") + 1
        case_at |= {first + line: case for line in range(case.count("\n") + 1)}
        script += case + "\n"
    run = trace_in(tmp_path_factory.mktemp("steps"), script, python=request.param)
    assert run.end.failure is None
    found, case = defaultdict(list), None
    for event in run.events[:-1]:
        assert not isinstance(event, StepMissed), event.fault
        line = (*event.callers, event.site)[0].span.place.line
        if line > PRELUDE.count("\n"):
            case = case_at.get(line)
        else:  # a thread or a generator, which no call leads to
            case = next(c for c in CASES if c.startswith("t = threading"))
        found[case].append(event)
    return found


def starting(events, text):
    return next(events[case] for case in CASES if case.startswith(text))


@pytest.mark.parametrize("case", [case for case, steps in CASES.items() if steps is not None])
def test_the_steps_of(case, events):
    expected = [case if step is WHOLE else step for step in CASES[case]]
    assert [event.site.span.text for event in events[case]] == expected


def test_a_stage_takes_the_very_table_that_the_one_before_gave(events):
    first, second, third = starting(events, "df.dropna().sort")
    assert second.inputs[0] is first.outputs[0]
    assert third.inputs[0] is second.outputs[0] is third.values["df.dropna().sort_values('a')"]


def test_an_untouched_column_is_the_same_object(events):
    (step,) = events["df['a'] += 1"]
    before, after = step.inputs[0], step.outputs[0]
    assert before["a"].values.to_pylist() == [1, 2, 3, 4]
    assert after["a"].values.to_pylist() == [2, 3, 4, 5]
    assert all(before[name].values is after[name].values for name in "bc")
    assert step.site.target == "df"


def test_an_edit_through_an_alias_is_seen_under_the_other_name(events):
    alias, drop, head = starting(events, "x = df; x.drop")
    assert alias.inputs == alias.outputs == drop.inputs
    assert head.inputs == drop.outputs


def test_an_edit_by_untraced_code_makes_a_new_table(events):
    first, second = starting(events, "df.head(4); exec")
    assert first.inputs[0].id != second.inputs[0].id
    assert second.inputs[0]["a"].values.to_pylist() == [9, 2, 3, 4]


@pytest.mark.parametrize(
    ("case", "target"),
    [
        ("box['t']['z'] = box['u'].d", "box['t']"),
        ("box['T'.lower()]['z'] = 1", "box['T'.lower()]"),
        ("shop.orders['z'] = shop.orders.a.abs()", "shop.orders"),
    ],
)
def test_a_table_in_a_dict_or_a_property_is_edited(events, case, target):
    (step,) = events[case]
    assert step.site.target == target
    assert step.values[target] is step.inputs[0]
    assert (step.inputs[0].names, step.outputs[0].names) == (tuple("abc"), tuple("abcz"))


def test_an_unknown_function_may_edit_its_table(events):
    (step,) = events["library.strip(df)"]
    assert (step.inputs[0].names, step.outputs[0].names) == (tuple("abc"), tuple("ab"))


def test_free_variables_are_captured(events):
    query, assign = starting(events, "df.query")
    assert query.values["limit"] == 1
    assert assign.values["cfg['k']"] == 2
    assert assign.values["np"] == Unseen("numpy")
    assert starting(events, "import re")[0].values["pattern"] == "(?i)X"
    assert isinstance(assign.values["big"], OwnFunction)
    assert assign.values["big"].values == {"limit": 1}


def test_computed_values_are_captured_unless_they_come_from_rows(events):
    (names,) = starting(events, "df[[c for")
    assert names.values["[c for c in df.columns if c != 'b']"] == ["a", "c"]
    assert isinstance(names.values["df.columns"], Vector)
    assert list(events["df[df.a > df.a.mean()]"][0].values) == ["df"]


def test_columns_picked_in_an_argument_say_where_they_are_from(events):
    (merge,) = starting(events, "x = df.merge(other[[")
    assert merge.inputs[1].names == ("a", "d")
    assert merge.inputs[1].picked_from == merge.values["other"].id


def test_concat_takes_the_tables_of_a_generator(events):
    first, second, concat = starting(events, "pd.concat(d.head")
    assert concat.inputs == first.outputs + second.outputs


def test_chance_and_the_clock_are_noted(events):
    drawn = [step.drew_random for step in starting(events, "df.sample")]
    assert drawn == ["unseeded", "seeded", "seeded", "no"]
    assert starting(events, "df['now']")[0].read_clock


def test_later_passes_of_a_loop_are_counted(events):
    *examined, rest = starting(events, "for i in")
    assert [step.outputs[0].rows for step in examined] == [0, 1, 2]
    assert isinstance(rest, StepRepeated)
    assert (rest.passes, rest.fewest_rows, rest.most_rows) == (997, 0, 4)


def test_a_hot_edit_is_counted_exactly(events):
    rest = starting(events, "for d in")[-1]
    assert (rest.passes, rest.fewest_rows, rest.most_rows) == (99_997, 2, 4)


def test_a_function_has_steps_for_each_place_that_calls_it(events):
    steps = events["big(df); big(other)"]
    assert steps[0].site is steps[1].site
    assert [step.callers[0].span.text for step in steps] == ["big(df)", "big(other)"]


def test_a_groupby_is_a_table_with_its_keys_and_options(events):
    grouping, total = starting(events, "df.groupby([df.a")
    grouped, picked = grouping.outputs[0], total.inputs[0]
    assert grouped.groups == ("a (key)", "b")
    assert grouped["a (key)"].values.to_pylist() == [1, 0, 1, 0]
    assert (grouped.group_by.as_index, grouped.group_by.dropna) == (False, False)
    assert (picked.id, picked.group_by.selection) == (grouped.id, ("c",))


def test_a_save_has_no_output_and_names_its_file(events):
    (step,) = starting(events, "np.savetxt")
    assert (len(step.inputs), step.outputs, step.files) == (1, (), (("other.txt", "write"),))


def test_a_loop_over_groups_leads_from_the_grouped_table_to_each(events):
    grouping, handed, head, *_ = starting(events, "for key, rows")
    assert (handed.inputs, handed.outputs) == (grouping.outputs, head.inputs)
    assert handed.values["key"] == "x"


def test_the_table_that_a_branch_chose_is_the_only_input(events):
    (step,) = starting(events, "(df if limit")
    assert [table.rows for table in step.inputs] == [4]


def test_a_file_belongs_to_the_stage_that_wrote_it(events):
    *before, save = starting(events, "df.a.value_counts().rename")
    assert before and not any(step.files for step in before)
    assert save.files == (("counts.csv", "write"),)
