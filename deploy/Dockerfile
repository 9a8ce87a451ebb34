FROM python:3.11-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.txt /src \
    && useradd --system --uid 990 siltwatch \
    && install -d -o siltwatch -m 700 /data /backups

USER siltwatch
ENV SILTWATCH_DATA=/data
VOLUME /data
HEALTHCHECK CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["siltwatch"]
CMD ["serve", "--host", "0.0.0.0"]
