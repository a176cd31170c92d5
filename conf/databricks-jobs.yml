# Each job has a quarterly schedule, which is paused. docs/cluster.md explains the jobs.
resources:
  jobs:
    from_dumps:
      name: stackcorpus from dumps
      max_concurrent_runs: 1
      schedule: {quartz_cron_expression: "0 0 3 15 1,4,7,10 ?", timezone_id: UTC, pause_status: PAUSED}
      environments: &serverless
        - environment_key: stackcorpus
          spec:
            environment_version: "4"
            dependencies:
              - ../dist/cluster/*.whl
      tasks:
        - task_key: import
          environment_key: stackcorpus
          python_wheel_task:
            package_name: stackcorpus
            entry_point: stackcorpus
            parameters: [import, --lake, "${var.lake}", "${var.volume}/dumps"]
        - task_key: build
          depends_on: [{task_key: import}]
          environment_key: stackcorpus
          python_wheel_task: &build
            package_name: stackcorpus
            entry_point: stackcorpus
            parameters:
              - build
              - --lake=${var.lake}
              - --out=${var.volume}/releases/{{job.run_id}}
              - --quality-out=${var.volume}/quality
        - &verify
          task_key: verify
          depends_on: [{task_key: build}]
          environment_key: stackcorpus
          python_wheel_task:
            package_name: stackcorpus
            entry_point: stackcorpus
            parameters: [verify, "${var.volume}/releases/{{job.run_id}}"]
        - &clean
          task_key: clean
          depends_on: [{task_key: verify}]
          environment_key: stackcorpus
          python_wheel_task:
            package_name: stackcorpus
            entry_point: stackcorpus
            parameters: [clean, "--lake=${var.lake}"]
        - &was_delivered
          task_key: was_delivered
          depends_on: [{task_key: verify}]
          condition_task: {left: "${var.delivered}", op: NOT_EQUAL, right: none}
        - &diff
          task_key: diff
          depends_on: [{task_key: was_delivered, outcome: "true"}]
          environment_key: stackcorpus
          python_wheel_task:
            package_name: stackcorpus
            entry_point: stackcorpus
            parameters:
              - diff
              - ${var.volume}/releases/${var.delivered}
              - ${var.volume}/releases/{{job.run_id}}
              - --out=${var.volume}/deliveries/{{job.run_id}}

    download:
      name: stackcorpus download, then from dumps
      max_concurrent_runs: 1
      schedule: {quartz_cron_expression: "0 0 3 15 1,4,7,10 ?", timezone_id: UTC, pause_status: PAUSED}
      environments: *serverless
      tasks:
        - task_key: download
          environment_key: stackcorpus
          python_wheel_task:
            package_name: stackcorpus
            entry_point: stackcorpus
            # The file names the sites, and may name the item on archive.org.
            parameters: [download, "--out=${var.volume}/dumps", "--config=${var.volume}/download.toml"]
        - task_key: from_dumps
          depends_on: [{task_key: download}]
          run_job_task: {job_id: "${resources.jobs.from_dumps.id}"}

    from_crawl:
      name: stackcorpus from a crawl
      max_concurrent_runs: 1
      schedule: {quartz_cron_expression: "0 0 3 15 1,4,7,10 ?", timezone_id: UTC, pause_status: PAUSED}
      environments: *serverless
      # Serverless tasks cannot reach the internet from executors, so `fetch` has a classic cluster.
      job_clusters:
        - job_cluster_key: crawler
          new_cluster:
            spark_version: 17.3.x-scala2.13
            node_type_id: ${var.node_type}
            data_security_mode: SINGLE_USER
            num_workers: 1
      tasks:
        - task_key: fetch
          job_cluster_key: crawler
          libraries:
            - whl: ../dist/cluster/*.whl
          python_wheel_task:
            package_name: stackcorpus
            entry_point: stackcorpus
            # The file names the sites, the cap on requests and the consent, and asks for a refresh.
            parameters:
              - fetch
              - --lake=${var.lake}
              - --token-secret=${var.token_secret}
              - --config=${var.volume}/crawl.toml
        - task_key: build
          depends_on: [{task_key: fetch}]
          environment_key: stackcorpus
          python_wheel_task: *build
        - *verify
        - *clean
        - *was_delivered
        - *diff
