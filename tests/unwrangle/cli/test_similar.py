import json

from support.running import command


def test_it_shows_the_other_language_with_a_before_and_after(tmp_path):
    done = command("similar", "pivot_longer(d, -id)", "--in", "python", cwd=tmp_path)
    assert "melt" in done.stdout and "Before" in done.stdout and "After" in done.stdout
    done = command("similar", "drop_duplicates", "--format", "json", cwd=tmp_path)
    first = json.loads(done.stdout)["matches"][0]
    assert (first["language"], first["type"]) == ("r", "delete_rows_deduplicate")
