"""Runs the statements given as JSON on standard input in Spark with Hive's SerDes, and prints the rows of each."""

import json
import sys

from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.master("local[1]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.sql.shuffle.partitions", "1")
    .config("spark.sql.codegen.wholeStage", "false")
    .config("spark.driver.extraJavaOptions", "-XX:TieredStopAtLevel=1")
    .enableHiveSupport()
    .getOrCreate()
)
results = [[list(row) for row in spark.sql(statement).collect()] for statement in json.load(sys.stdin)]
print(json.dumps(results, default=str))
