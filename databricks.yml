# databricks bundle deploy --var lake=CATALOG.SCHEMA,volume=/Volumes/CATALOG/SCHEMA/VOLUME
# docs/cluster.md explains the jobs, and says what has not been run on Databricks itself.
bundle:
  name: stackcorpus

include:
  - conf/databricks-jobs.yml

artifacts:
  stackcorpus:
    type: whl
    build: make cluster-wheel
    # Databricks does not install a wheel again while its version is the same.
    dynamic_version: true
    files:
      - source: dist/cluster/*.whl

variables:
  lake:
    description: The lake, as catalog.schema.
  volume:
    description: The path of a Volume, for dumps, releases, deliveries and quality reports.
  delivered:
    description: The id of the run whose release the customer has. Each run then writes a delivery from it.
    default: none
  token_secret:
    description: SCOPE/KEY of the secret that holds the Crawlbase token.
    default: stackcorpus/crawlbase-token
  node_type:
    description: The machine type of the cluster that crawls.
    default: m5d.xlarge

targets:
  default:
    default: true
