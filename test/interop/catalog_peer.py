"""Answers each line of JSON on standard input with one of its own, from PyIceberg. It also runs moto, as Glue."""

import json
import logging
import sys
import traceback

import pyarrow
from moto.server import ThreadedMotoServer
from pyiceberg.catalog import load_catalog
from pyiceberg.exceptions import CommitFailedException
from pyiceberg.transforms import BucketTransform
from pyiceberg.types import StringType

catalogs = {}
SCHEMA = pyarrow.schema([("id", pyarrow.int32())])


def start_glue():
    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer(ip_address="127.0.0.1", port=0, verbose=False)
    server.start()
    return server.get_host_and_port()[1]


def connect(name, properties):
    catalogs[name] = load_catalog(name, **properties)


def call(catalog, method, *arguments):
    return getattr(catalogs[catalog], method)(*arguments)


def rows_of(ids):
    return pyarrow.table({"id": ids}, schema=SCHEMA)


def create(catalog, name, ids):
    """As a staged table, where the catalog has those."""
    with catalogs[catalog].create_table_transaction(name, SCHEMA) as transaction:
        transaction.append(rows_of(ids))


def append(catalog, name, ids):
    """One commit for each id, each tried until it lands."""
    for each in ids:
        while True:
            try:
                catalogs[catalog].load_table(name).append(rows_of([each]))
                break
            except CommitFailedException:
                pass


def evolve(catalog, name):
    table = catalogs[catalog].load_table(name)
    table.delete("id = 1")
    table.update_schema().add_column("s", StringType()).commit()
    table.update_spec().add_field("id", BucketTransform(4)).commit()
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "evolved").commit()


def scan(catalog, name):
    return sorted(list(row.values()) for row in catalogs[catalog].load_table(name).scan().to_arrow().to_pylist())


def properties(catalog, name):
    return catalogs[catalog].load_table(name).properties


def glue_table(catalog, database, name):
    return catalogs[catalog].glue.get_table(DatabaseName=database, Name=name)["Table"]


for line in sys.stdin:
    action, *arguments = json.loads(line)
    try:
        answer = {"result": globals()[action](*arguments)}
    except Exception:
        answer = {"error": traceback.format_exc()}
    print("answer", json.dumps(answer, default=str), flush=True)
