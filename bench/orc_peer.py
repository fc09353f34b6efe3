"""For orc.js: `write DIR ROWS` makes the file with PyArrow, and `time DIR QUERY COUNT` prints Spark's milliseconds."""

import json
import os
import sys
import time

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.orc as orc

BATCH_ROWS = 1_000_000


def write(directory, rows):
    os.mkdir(f"{directory}/orc")
    with orc.ORCWriter(f"{directory}/orc/items.orc", compression="zlib", dictionary_key_size_threshold=0.8) as writer:
        for start in range(0, int(rows), BATCH_ROWS):
            count = min(BATCH_ROWS, int(rows) - start)
            seeds = iter(range(start, start + 10))

            def below(limit):
                return pc.floor(pc.multiply(pc.random(count, initializer=next(seeds)), limit))

            columns = {
                "id": pa.arange(start, start + count),
                "quantity": below(50).cast(pa.int32()),
                "price": pc.divide(below(10**7), 100).cast(pa.decimal128(12, 2), safe=False),
                "discount": pc.divide(below(11), 100),
                "flag": pc.take(pa.array(["A", "N", "R"]), below(3).cast(pa.int32())),
                "shipped": pc.add(below(2500), 8036).cast(pa.int32()).cast(pa.date32()),
                "note": pc.binary_join_element_wise("order", below(10**15).cast(pa.int64()).cast(pa.string()), " "),
            }
            writer.write(pa.table(columns))


def time_spark(directory, query, count):
    from pyspark.sql import SparkSession

    spark = SparkSession.builder.master("local[*]").config("spark.ui.enabled", "false").getOrCreate()
    spark.read.orc(f"{directory}/orc").createTempView("items")
    times = []
    for _ in range(int(count)):
        start = time.perf_counter()
        spark.sql(query).collect()
        times.append((time.perf_counter() - start) * 1000)
    print(json.dumps(times))


{"write": write, "time": time_spark}[sys.argv[1]](*sys.argv[2:])
