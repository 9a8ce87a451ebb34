# Copies the database within seconds of each change. It does not copy the photos.
dbs:
  - path: /var/lib/siltwatch/siltwatch.db
    replica:
      # A folder on another machine, or a bucket such as s3://village-records/siltwatch.
      url: file:///mnt/offsite/siltwatch-db
