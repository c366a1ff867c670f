import ast

from unwrangle.emit.context import Code, literal
from unwrangle.emit.templates import is_free, quote, with_holes, without_holes

SUM = Code("a + b")


@with_holes
def doubled(x):
    return Code(f"{x} * 2")


def test_a_hole_takes_the_very_tree_and_needs_no_parentheses():
    assert doubled(SUM).node.left is SUM.node
    assert doubled(SUM).text == "(a + b) * 2"


def test_each_use_of_a_template_has_its_own_tree():
    assert [code.text for code in (doubled(Code("a")), doubled(Code("b")))] == ["a * 2", "b * 2"]


def test_data_that_looks_like_a_hole_is_left_alone():
    name = "\x000\x00 _unwrangle_hole_0"
    assert ast.literal_eval(doubled(literal(name)).node.left) == name


def test_code_that_is_called_back_formats_text():
    assert with_holes(without_holes)(str, SUM) == str(SUM) == "(a + b)"


def test_a_lambda_binds_its_parameter_but_not_in_its_defaults():
    assert not is_free("d", quote("t.pipe(lambda d: d['d'])"))
    assert is_free("d", quote("lambda d, names=list(d): d[names]"))
