"""Writes two Delta tables below a directory, one of them partitioned, and deletes a row of each."""

import sys

from arro3.core import Array, DataType, Table
from deltalake import DeltaTable, write_deltalake

rows = Table.from_pydict({"id": Array([1, 2, 3], DataType.int32()), "p": Array([1, 1, 2], DataType.int32())})
for name, partition_by in [("flat", None), ("parted", ["p"])]:
    location = f"{sys.argv[1]}/{name}"
    write_deltalake(location, rows, partition_by=partition_by)
    DeltaTable(location).delete("id = 1")
