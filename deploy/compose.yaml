name: siltwatch

services:
  siltwatch:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [serve]
    # Sharing Caddy's network keeps the server on loopback, where only Caddy can reach it.
    network_mode: service:caddy
    restart: unless-stopped
    stop_grace_period: 40s
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    tmpfs: [/tmp]
    volumes:
      - data:/data
      - backups:/backups

  caddy:
    image: caddy:2
    restart: unless-stopped
    environment:
      SILTWATCH_HOST: ${SILTWATCH_HOST:?Set SILTWATCH_HOST to the public host name}
    ports: ["80:80", "443:443"]
    volumes:
      - ./Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data

volumes:
  data:
  backups:
  certificates:
