import numpy as np
import pytest
import torch

from corpus import scoring
from corpus.evaluate import held_out
from corpus.examples import trace_examples
from corpus.idioms import read_idioms
from corpus.network import Network
from corpus.tables import TINY
from corpus.training import encode, train
from corpus.views import Views, views_of
from corpus.words import encoder_arrays
from unwrangle.inference.ranking.model import shipped

TYPES = ("delete_rows_dropna", "transform_tables_sort", "transform_tables_fold")


@pytest.fixture(scope="module")
def cases():
    torch.set_num_threads(1)
    idioms = [i for i in read_idioms() if i.dialect == "pandas" and i.type in TYPES]
    examples = trace_examples((idiom, variant) for idiom in idioms for variant in (1, TINY))
    return [scoring.Case(example, views_of(example)) for example in examples]


def test_the_shipped_model_gives_what_torch_gives(cases):
    model = shipped()
    given = {name: torch.tensor(array) for name, array in model.arrays.items()}
    state, network = {}, Network().eval()
    for at, layer in enumerate(network.convolutions):
        kernel = given[f"kernel{at}"].view(layer.weight.shape[::-1]).permute(2, 1, 0)
        state |= {
            f"convolutions.{at}.weight": kernel,
            f"convolutions.{at}.bias": given[f"bias{at}"],
        }
    network.load_state_dict(state)
    assert all(
        np.array_equal(array, model.arrays[name]) for name, array in network.arrays().items()
    )

    steps = [getattr(case.views, view) for case in cases for view in Views._fields[1:]]
    expected = network(encode(model.encoder, steps)).detach().numpy()
    np.testing.assert_allclose([model.embed(step) for step in steps], expected, atol=1e-4)


def test_training_learns_idioms_that_it_has_not_seen(cases):
    unseen = held_out(case.example.idiom for case in cases)
    taught = [case.views for case in cases if case.example.idiom not in unseen]
    tested = [case for case in cases if case.example.idiom in unseen]
    model = train(taught, encoder_arrays(taught), steps=60)
    assert scoring.accuracy(tested, (model.rank(case.views.whole) for case in tested)).first > 0.7
    assert not any(map(model.encoder.vectors.knows, ("Weight", "orders")))


def test_hidden_names_are_gone_from_every_input(cases):
    for case in cases:
        hidden = case.views.nameless
        words = {*hidden.name, *hidden.arguments}
        assert not words & {"dropna", "notna", "sort_values", "melt"}


def test_parameters_must_hold_the_columns_that_the_step_names(cases):
    case = next(c for c in cases if c.example.idiom.text == 'OUT = DF.sort_values("NUM")')
    (reading,) = scoring.whole_pipeline([case], shipped())
    assert scoring.has_right_parameters(case, reading)
    assert not scoring.has_right_parameters(case, reading._replace(parameters={"by": ["Ward"]}))
