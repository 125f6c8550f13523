# Start it with `make cluster`, which first writes .env and config/tocsin.toml. See docs/cluster.md.
name: tocsin

x-service: &service
  restart: unless-stopped
  logging: {driver: local}  # It rotates the logs.

x-health: &health
  interval: 30s
  timeout: 60s
  retries: 5
  start_period: 5m

x-tocsin: &tocsin
  <<: *service
  build: .
  init: true
  cap_drop: [ALL]
  env_file: .env
  environment: &environment
    AIRFLOW__LOGGING__BASE_LOG_FOLDER: /task-logs
    AWS_ENDPOINT_URL: http://s3:8333
    AWS_ACCESS_KEY_ID: tocsin
    AWS_SECRET_ACCESS_KEY: ${TOCSIN_S3_SECRET:?run make cluster}
    AWS_DEFAULT_REGION: us-east-1
    AWS_EC2_METADATA_DISABLED: "true"
    HF_HOME: /encoders
    MLFLOW_TRACKING_USERNAME: admin
    MLFLOW_TRACKING_PASSWORD: ${TOCSIN_PASSWORD:?run make cluster}
    PYTHONPATH: /config
  # With no volume at /tocsin, a service has a home of its own that holds nothing of value.
  volumes:
    - &config ./config:/config:ro
    - &logs task-logs:/task-logs
    - &encoders encoders:/encoders
  depends_on: &migrated
    migrate: {condition: service_completed_successfully}

x-in-main-home: &in-main-home
  <<: *tocsin
  volumes: [*config, *logs, *encoders, "home:/tocsin"]

x-worker: &worker
  stop_grace_period: 5m
  depends_on:
    airflow: {condition: service_healthy}
    mlflow: {condition: service_healthy}
  healthcheck:
    <<: *health
    interval: 2m
    test: [CMD-SHELL, 'tocsin airflow celery list-workers --output plain | grep -q "$$(hostname)"']

services:
  postgres:
    <<: *service
    image: postgres:18.6-trixie
    user: postgres
    # Without keepalives, a worker whose machine is lost would hold its locks for two hours.
    command: [postgres, -c, tcp_keepalives_idle=60, -c, tcp_keepalives_interval=10, -c, max_connections=200]
    environment:
      POSTGRES_USER: tocsin
      POSTGRES_PASSWORD: ${TOCSIN_POSTGRES_PASSWORD:?run make cluster}
      POSTGRES_DB: warehouse
    configs: [{source: databases, target: /docker-entrypoint-initdb.d/databases.sql}]
    ports: ["127.0.0.1:${POSTGRES_PORT:-5432}:5432"]
    shm_size: 256m
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      <<: *health
      test: [CMD, pg_isready, --host, 127.0.0.1, --port, "5432", --username, tocsin, --dbname, warehouse]

  redis:
    <<: *service
    image: redis:8.8.0
    user: redis
    command: [sh, -c, 'echo "requirepass $$REDISCLI_AUTH" | redis-server - --bind 0.0.0.0 --port 6379']
    environment:
      REDISCLI_AUTH: ${TOCSIN_REDIS_PASSWORD:?run make cluster}
    healthcheck:
      <<: *health
      test: [CMD-SHELL, redis-cli -p 6379 ping | grep -q PONG]

  s3:
    <<: *service
    image: chrislusf/seaweedfs:4.18
    # Only the S3 port asks for a key, so the others stay inside the container.
    command:
      - server
      - -dir=/data
      - -ip=127.0.0.1
      - -master.volumeSizeLimitMB=1024
      - -master.volumePreallocate=false
      - -volume.max=0
      - -s3
      - -s3.ip.bind=0.0.0.0
      - -s3.port=8333
      - -s3.port.iceberg=0
    environment:
      AWS_ACCESS_KEY_ID: tocsin
      AWS_SECRET_ACCESS_KEY: ${TOCSIN_S3_SECRET:?run make cluster}
    volumes: ["archive:/data"]
    healthcheck:
      <<: *health
      test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8333/healthz"]

  migrate:
    <<: *in-main-home
    restart: "no"
    command: [tocsin, migrate]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
      s3: {condition: service_healthy}

  mlflow:
    <<: *tocsin
    command: [tocsin, serve, mlflow, --host, 0.0.0.0]
    ports: ["127.0.0.1:5000:5000"]
    volumes: [*config, "mlflow:/tocsin"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:5000/health').raise_for_status()"]

  airflow:
    <<: *in-main-home
    command: [tocsin, airflow, api-server, --host, 0.0.0.0, --proxy-headers]
    environment:
      <<: *environment
      FORWARDED_ALLOW_IPS: "*"  # A proxy on the host arrives from Docker's gateway.
    ports: ["127.0.0.1:8080:8080"]
    healthcheck:
      <<: *health
      test: [CMD, python, -c, "import httpx; httpx.get('http://127.0.0.1:8080/api/v2/version').raise_for_status()"]

  scheduler:
    <<: *tocsin
    command: [tocsin, airflow, scheduler, --skip-serve-logs]
    healthcheck:
      <<: *health
      test: [CMD, tocsin, airflow, jobs, check, --job-type, SchedulerJob, --local]

  dag-processor:
    <<: *tocsin
    command: [tocsin, airflow, dag-processor]
    healthcheck:
      <<: *health
      test: [CMD, tocsin, airflow, jobs, check, --job-type, DagProcessorJob, --local]

  # It alone takes the tasks that need the inbox, or write the Data Docs or the bulletin.
  home-worker:
    <<: [*worker, *in-main-home]
    command: [tocsin, airflow, celery, worker, --skip-serve-logs, --queues, "default,home", --celery-hostname, "home@%h"]

  worker:
    <<: [*worker, *tocsin]
    command: [tocsin, airflow, celery, worker, --skip-serve-logs, --queues, default]

  watcher:
    <<: *in-main-home
    command: [tocsin, serve, watcher]
    healthcheck:
      <<: *health
      test: [CMD-SHELL, 'find "$$TOCSIN_HOME/watcher.alive" -mmin -15 | grep -q .']

configs:
  databases:
    content: |
      CREATE DATABASE airflow;
      CREATE DATABASE mlflow;

volumes:
  postgres:
  archive:
  mlflow:
  home:
  task-logs:
  encoders:
