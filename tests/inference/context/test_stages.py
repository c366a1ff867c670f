import pytest

from unwrangle.core.errors import Refusal
from unwrangle.inference.context.stages import stage, stages


@pytest.mark.parametrize(
    ("code", "name"),
    [
        ("import numpy as np\nimport pandas as pd", "Environment"),
        ("library(glue)", "Environment"),
        ("set.seed(7)", "Environment"),
        ("tolls = pd.read_csv('tolls.csv')", "Data_Extraction"),
        ('tolls <- read.csv("tolls.csv")', "Data_Extraction"),
        ("tolls.describe()", "EDA"),
        ("summary(tolls)", "EDA"),
        ("tolls['net'] = tolls['gross'] - tolls['tax']", "Data_Transform"),
        ("tolls <- tolls %>% mutate(net = gross - tax)", "Data_Transform"),
        ("sns.histplot(tolls['net'])\nplt.show()", "Visualization"),
        ('plt.xlabel("Toll")', "Visualization"),
        ("ggplot(tolls, aes(lane, net)) +\n  geom_col()", "Visualization"),
        ("model = LinearRegression().fit(X_train, y_train)", "Model_Train"),
        ("fit <- lm(net ~ lane, data = tolls)", "Model_Train"),
        ("guess = model.predict(X_test)", "Model_Evaluation"),
        ("t.test(net ~ lane, tolls)", "Model_Evaluation"),
        ("tolls.to_csv('net.csv', index=False)", "Data_Export"),
        ('write_csv(tolls, "net.csv")', "Data_Export"),
    ],
)
def test_stage_of_a_statement(code, name):
    assert stage(code).name == name


@pytest.mark.parametrize(
    ("code", "label"),
    [
        ("tolls = tolls.drop(columns=['lane'])", "drop_column"),
        ("tolls.shape", "show_shape"),
        ('tolls <- left_join(tolls, lanes, by = "lane")', "merge"),
        ("# tolls.to_csv('net.csv')", "commented"),
    ],
)
def test_class_within_the_stage(code, label):
    assert stage(code).label == label


def test_a_hash_in_a_string_starts_no_comment():
    assert stage("colour = '#aa0000'; tolls.to_csv('a.csv', index=False)").name == "Data_Export"


def test_plain_code_is_surer_than_obscure_code():
    assert stage("import os").confidence > 0.9 > stage("q @ z").confidence


@pytest.mark.parametrize("code", ["", " \n"])
def test_blank_code_has_no_confidence(code):
    assert (stage(code).name, stage(code).confidence) == ("Other", 0)


@pytest.mark.parametrize(
    "code", ["((('", "%%time\n!ls", "数据 <- 1", "\ud800\0", "x + " * 50_000], ids=range(5)
)
def test_code_need_not_parse(code):
    assert 0 < stage(code).confidence <= 1


def test_a_batch_agrees_with_single_calls():
    codes = ["import os", "", "hist(x)"]
    assert stages(iter(codes)) == [stage(code) for code in codes]


def test_refuses_what_is_not_code():
    with pytest.raises(Refusal, match="Pass a string"):
        stage(None)
