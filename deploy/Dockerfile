# One image for the Prefect server, the Dask scheduler, the workers and the schedule.
# From the repository's root: docker build -f deploy/Dockerfile -t forensics .
FROM python:3.12-slim
RUN pip install --no-cache-dir uv
WORKDIR /app
COPY pyproject.toml uv.lock README.md ./
RUN uv sync --locked --no-dev --no-install-project --no-cache
COPY forensics forensics
COPY flows flows
RUN uv sync --locked --no-dev --no-editable --no-cache \
    && useradd --create-home forensics \
    && install -d -o forensics /data
USER forensics
WORKDIR /data
ENV PATH="/app/.venv/bin:$PATH" DO_NOT_TRACK=1 PREFECT_SERVER_ANALYTICS_ENABLED=false
CMD ["forensics", "--help"]
