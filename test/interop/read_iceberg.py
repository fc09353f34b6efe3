"""Prints, for each filter, the rows and the number of files that PyIceberg finds from a table's metadata file."""

import json
import sys

from pyiceberg.table import StaticTable

table = StaticTable.from_metadata(sys.argv[1])
scans = [table.scan(row_filter=row_filter) for row_filter in sys.argv[2:]]
found = [{"files": len(list(scan.plan_files())), "rows": scan.to_arrow().to_pylist()} for scan in scans]
print(json.dumps(found, default=str))
