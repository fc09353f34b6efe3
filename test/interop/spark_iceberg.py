"""Answers each line of JSON on standard input with one of its own, from Spark with Iceberg or from PyIceberg."""

import json
import sys
import traceback

import pyarrow
import pyarrow.parquet
from pyiceberg.table import StaticTable
from pyspark.sql import SparkSession

runtime, warehouse = sys.argv[1:]
spark = (
    SparkSession.builder.master("local[1]")
    .config(
        map={
            "spark.driver.extraClassPath": runtime,
            "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
            "spark.driver.bindAddress": "127.0.0.1",
            "spark.driver.host": "127.0.0.1",
            "spark.ui.enabled": "false",
            "spark.ui.showConsoleProgress": "false",
            "spark.sql.shuffle.partitions": "1",
            "spark.sql.codegen.wholeStage": "false",
            "spark.sql.session.timeZone": "UTC",
            "spark.sql.warehouse.dir": warehouse,
            "spark.sql.extensions": "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
            "spark.sql.defaultCatalog": "lake",
            "spark.sql.catalog.lake": "org.apache.iceberg.spark.SparkCatalog",
            "spark.sql.catalog.lake.type": "hadoop",
            "spark.sql.catalog.lake.warehouse": warehouse,
            "spark.sql.catalog.lake.cache-enabled": "false",
        }
    )
    .getOrCreate()
)
spark.sparkContext.setLogLevel("ERROR")
iceberg = spark._jvm.org.apache.iceberg


def sql(statement):
    return spark.sql(statement).collect()


def read(pointer, condition):
    return spark.read.format("iceberg").load(pointer).where(condition).collect()


def pyiceberg(pointer, condition):
    return [list(row.values()) for row in StaticTable.from_metadata(pointer).scan(row_filter=condition).to_arrow().to_pylist()]


def load(name):
    return iceberg.spark.Spark3Util.loadIcebergTable(spark._jsparkSession, name)


def pointer(name):
    return load(name).operations().current().metadataFileLocation()


def delete_equal(name, path, partition, keys):
    """Spark never writes equality deletes, so this commits a file of them through Iceberg's own library."""
    table = load(name)
    ids = [table.schema().findField(column).fieldId() for column in keys]
    columns = [pyarrow.array(values) for values in keys.values()]
    fields = [
        pyarrow.field(column, values.type, metadata={"PARQUET:field_id": str(field_id)})
        for column, values, field_id in zip(keys, columns, ids)
    ]
    pyarrow.parquet.write_table(pyarrow.table(columns, schema=pyarrow.schema(fields)), path)
    java_ids = spark.sparkContext._gateway.new_array(spark._jvm.int, len(ids))
    for i, field_id in enumerate(ids):
        java_ids[i] = field_id
    builder = iceberg.FileMetadata.deleteFileBuilder(table.spec()).ofEqualityDeletes(java_ids)
    builder = builder.withInputFile(table.io().newInputFile(path)).withRecordCount(len(columns[0]))
    table.newRowDelta().addDeletes((builder.withPartitionPath(partition) if partition else builder).build()).commit()


for line in sys.stdin:
    action, *arguments = json.loads(line)
    try:
        answer = {"result": globals()[action](*arguments)}
    except Exception:
        answer = {"error": "\n".join(line for line in traceback.format_exc().splitlines() if not line.startswith("\t"))}
    print("answer", json.dumps(answer, default=str), flush=True)
