"""Spark's properties for a session on one machine. A cluster's are in conf/spark-cluster.conf."""

import os

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

DELTA = {
    "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension",
    "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
}

# Hadoop's own keys first. Then the sources that Arrow asks for a release, ~/.aws and web identity included.
S3_CREDENTIALS = {
    "spark.hadoop.fs.s3a.aws.credentials.provider": (
        "org.apache.hadoop.fs.s3a.TemporaryAWSCredentialsProvider,"
        "org.apache.hadoop.fs.s3a.SimpleAWSCredentialsProvider,"
        "software.amazon.awssdk.auth.credentials.DefaultCredentialsProvider"
    )
}

# For any local master, also one that spark-submit started.
LOCAL = S3_CREDENTIALS | {
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.hadoop.fs.s3.impl": "org.apache.hadoop.fs.s3a.S3AFileSystem",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.sql.shuffle.partitions": str(2 * CORES),
    "spark.sql.adaptive.coalescePartitions.initialPartitionNum": str(16 * CORES),
    "spark.sql.sources.parallelPartitionDiscovery.parallelism": str(CORES),  # VACUUM would run 10,000 tasks.
    "spark.sql.files.maxPartitionBytes": "64m",
    # Raw pages are large, so batches of them must be short.
    "spark.sql.parquet.columnarReaderBatchSize": "256",
    "spark.sql.execution.arrow.maxBytesPerBatch": "4m",
    "spark.sql.execution.arrow.maxRecordsPerBatch": "4096",
    # Nearly every value and every group is distinct, so these hash tables are built only to be dropped.
    "spark.hadoop.parquet.enable.dictionary": "false",
    "spark.sql.execution.useObjectHashAggregateExec": "false",
    # Smaller row groups leave the heap before the collector has to move them.
    "spark.hadoop.parquet.block.size": str(16 << 20),
    "spark.hadoop.parquet.size.statistics.enabled": "false",
    "spark.hadoop.file.bytes-per-checksum": "16384",
    # With isolation, generated code is compiled once for the driver and again for its own tasks.
    "spark.sql.artifact.isolation.enabled": "false",
    "spark.sql.codegen.cache.maxEntries": "1000",
    # Java never compiles a longer method, so Spark must split such code up.
    "spark.sql.codegen.hugeMethodLimit": "8000",
    # It walks Python's stack and calls the JVM three times for every column expression.
    "spark.python.sql.dataFrameDebugging.enabled": "false",
    "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    # Otherwise each large buffer goes back to the system, and the next one faults in page by page.
    "spark.executorEnv.MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "spark.executorEnv.MALLOC_TRIM_THRESHOLD_": str(128 << 20),
    "spark.executorEnv.ARROW_DEFAULT_MEMORY_POOL": "system",
}

# Each group saves processor time in a build on two cores. docs/performance.md has the figures.
_JAVA_OPTIONS = (
    # Python keeps half the cores busy, so more collector threads would only wait for each other.
    f"+UseParallelGC ParallelGCThreads={max(1, CORES // 2)}",
    # The optimising compiler keeps to the hottest code, and gives up on the huge loops that Spark generates.
    "Tier4InvocationThreshold=80000 Tier4MinInvocationThreshold=10000 Tier4CompileThreshold=240000",
    "Tier4BackEdgeThreshold=300000 FreqInlineSize=100 InlineSmallCode=1000 MaxInlineLevel=9",
    "MaxNodeLimit=12000 NodeLimitFudgeFactor=1000",
)

# Only when we start the JVM too.
OWN_JVM = {
    "spark.master": f"local[{CORES}]",
    "spark.hadoop.fs.defaultFS": "file:///",  # Even on a machine that is set up for a Hadoop cluster.
    "spark.driver.memory": f"{max(2, CORES)}g",
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.extraJavaOptions": " ".join(f"-XX:{flag}" for flag in " ".join(_JAVA_OPTIONS).split()),
    "spark.python.daemon.module": "stackcorpus.spark.daemon",
}
