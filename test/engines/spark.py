"""Runs the SQL queries on stdin, a JSON object, over the Parquet files in ./TABLE/, and prints their rows as JSON."""

import json
import sys

from pyspark.sql import SparkSession

spark = (
    SparkSession.builder.master("local[2]")
    .config("spark.ui.enabled", "false")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.sql.shuffle.partitions", "4")
    .config("spark.sql.session.timeZone", "Asia/Tokyo")
    .getOrCreate()
)
for table, key in {"calls": "callId", "turns": "turnId", "tools": "toolCallId", "sessions": "sessionId"}.items():
    spark.read.parquet(table).dropDuplicates([key]).createOrReplaceTempView(table)

answers = {name: [row.asDict() for row in spark.sql(sql).collect()] for name, sql in json.load(sys.stdin).items()}
print(json.dumps({"version": spark.version, **answers}))
