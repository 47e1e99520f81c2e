package dev.bobbin.spring.example;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.scheduling.annotation.Async;
import org.springframework.stereotype.Service;

@Service
class Mailer implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Mailer.class);

  /** Runs on the pool that application.yml declares. */
  @Async("mail")
  public void confirm(String item) {
    LOG.info("Confirmed {}", item);
  }

  @Override
  public void close() {
    LOG.info("Mailer closed");
  }
}
