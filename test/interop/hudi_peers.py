"""Answers each line of JSON on standard input with one of its own, from hudi-rs or from Spark with Hudi."""

import functools
import json
import sys
import traceback

from hudi import HudiReadOptions, HudiTable
from pyspark.sql import SparkSession

bundle, warehouse = sys.argv[1:]


@functools.cache
def spark():
    settings = {
        "spark.driver.extraClassPath": bundle,
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.host": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.serializer": "org.apache.spark.serializer.KryoSerializer",
        "spark.sql.shuffle.partitions": "1",
        "spark.sql.codegen.wholeStage": "false",
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.warehouse.dir": warehouse,
        "spark.sql.extensions": "org.apache.spark.sql.hudi.HoodieSparkSessionExtension",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.hudi.catalog.HoodieCatalog",
    }
    session = SparkSession.builder.master("local[1]").config(map=settings).getOrCreate()
    session.sparkContext.setLogLevel("ERROR")
    # Its timeline server would listen on every interface.
    session.sql("SET hoodie.embed.timeline.server=false")
    return session


def sql(*statements):
    """A metadata table would make the table read-only for Skep."""
    spark().sql("SET hoodie.metadata.enable=false")
    results = [spark().sql(statement).collect() for statement in statements]
    spark().sql("RESET hoodie.metadata.enable")
    return results[-1]


def move_to(zone):
    """As if Spark were started anew on a machine in that zone."""
    jvm = spark()._jvm
    jvm.java.util.TimeZone.setDefault(jvm.java.util.TimeZone.getTimeZone(zone))
    # Hudi would wait for the clock to pass the last time that it gave out.
    generator = jvm.java.lang.Class.forName("org.apache.hudi.common.table.timeline.HoodieInstantTimeGenerator")
    last = generator.getDeclaredField("LAST_INSTANT_TIME")
    last.setAccessible(True)
    last.get(None).set("0")


def append(path, query):
    options = {"hoodie.metadata.enable": "false", "hoodie.embed.timeline.server": "false"}
    spark().sql(query).write.format("hudi").options(**options).mode("append").save(path)


def read(path, expressions, options):
    return spark().read.format("hudi").options(**options).load(path).selectExpr(*expressions).collect()


def read_rust(path, columns):
    batches = HudiTable(path).read(HudiReadOptions())
    return [[row[column] for column in columns] for batch in batches for row in batch.to_pylist()]


for line in sys.stdin:
    action, *arguments = json.loads(line)
    try:
        answer = {"result": globals()[action](*arguments)}
    except Exception:
        answer = {"error": "\n".join(line for line in traceback.format_exc().splitlines() if not line.startswith("\t"))}
    print("answer", json.dumps(answer, default=str), flush=True)
