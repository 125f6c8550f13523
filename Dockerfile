FROM python:3.14.8-slim-bookworm

# LightGBM needs the first, and rasterio the second.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libgomp1 libexpat1 \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /source
ENV UV_SYSTEM_PYTHON=1 UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
COPY pyproject.toml requirements.txt ./
RUN pip install --no-cache-dir --constraint requirements.txt uv \
    && uv pip install --torch-backend cpu --constraint requirements.txt -r pyproject.toml --extra cluster
COPY . .
RUN uv pip install --no-deps .

# A volume that is mounted on one of these folders starts with its owner and contents.
RUN useradd --create-home --uid 50000 tocsin \
    && install -d -m 700 -o tocsin -g tocsin /tocsin /tocsin/logs /task-logs /encoders \
    && ln -s /config/tocsin.toml /tocsin/tocsin.toml
USER 50000
WORKDIR /tocsin
ENV TOCSIN_HOME=/tocsin
CMD ["tocsin", "--help"]
