import numpy as np
import pyarrow as pa

from unwrangle.core.table import Column, Table
from unwrangle.tables import store
from unwrangle.tables.equality import table_difference
from unwrangle.tables.lineage import Link, take_rows


def test_filtered_columns_are_kept_as_row_numbers(tmp_path, monkeypatch):
    monkeypatch.setattr(store, "IN_MEMORY", 0)
    numbers = np.random.default_rng(1).random((8, 20_000))
    columns = tuple(Column(f"c{n}", pa.array(row), "number") for n, row in enumerate(numbers))
    tables, kept = [Table(columns, 20_000, "t0")], store.TableStore(tmp_path)
    kept.put(tables[0])
    for step in range(1, 6):
        before, rows = tables[-1], np.arange(tables[-1].rows)[:0:-1]
        tables.append(Table(take_rows(before, rows).columns, len(rows), f"t{step}"))
        kept.put(tables[-1], before, Link.from_origins(before, rows))
    assert all(table_difference(table, kept.table(table.id)) is None for table in tables)
    assert sum(file.stat().st_size for file in tmp_path.iterdir()) < 1.5 * numbers.nbytes
