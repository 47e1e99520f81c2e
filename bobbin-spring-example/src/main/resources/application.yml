bobbin:
  propagate-mdc: true
  server:
    enabled: true
  pools:
    mail:
      max-threads: 4
      queue-capacity: 500
      overflow: caller-runs

server.address: 127.0.0.1
management.endpoints.web.exposure.include: bobbin, metrics
logging.pattern.console: "%level [%thread] [%X{order}] %msg%n"
