FROM python:3.11-slim

# RDKit draws with these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 libxext6 libxrender1 \
    && rm -rf /var/lib/apt/lists/*

# torch brings its own CUDA libraries, so one image serves the web, the CPU and the GPU.
COPY . /src
RUN pip install --no-cache-dir --constraint /src/constraints.txt /src && rm -rf /src

RUN useradd --uid 1000 --create-home falcon \
    && install --directory --owner falcon /var/lib/falcon /srv/files
USER 1000
WORKDIR /home/falcon
ENV FALCON_HOME=/var/lib/falcon \
    NUMBA_CACHE_DIR=/var/lib/falcon/numba \
    HF_HOME=/var/lib/falcon/huggingface \
    PYTHONUNBUFFERED=1

EXPOSE 8000
CMD ["falcon-automl", "serve", "--host", "0.0.0.0"]
