import numpy as np

from corpus.words import quantised, train_fasttext, word_table
from unwrangle.inference.ranking.vectors import WordVectors, unit


def test_numpy_gives_the_vectors_of_fasttext():
    trained = train_fasttext([["drop_na", "rows", "größe", "filter"]] * 200, epochs=1)
    vectors = WordVectors(trained.words, **quantised(word_table(trained)))
    for word in ("drop_na", "größe", "drop_nulls", "größer", "列", "x"):
        assert vectors.word(word) @ unit(trained.get_word_vector(word)) > 0.999
    assert not np.any(vectors.text([]))
